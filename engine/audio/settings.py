"""Settings for training transitions and for making a flow, declared once for forms and commands."""

from dataclasses import dataclass

from engine.options import Validated, choice, number
from engine.settings import DEVICES

MEASURES = {
    "dcg": "The predicted tags that are strongest count most.",
    "cosine": "The angle between the two sets of tags.",
    "l2": "The distance between them.",
}
PREDICTORS = {
    "auto": "The LSTM if training found it better, or else the blend.",
    "lstm": "The trained network.",
    "blend": "A fixed blend of the segments so far. It needs no training.",
    "last": "The last segment as it is.",
}
WHITENINGS = {
    "on": "Tags count by how unusual they are in your music.",
    "off": "Plain probabilities, as in the paper.",
}
ORDERS = {
    "tracks": "Transitions within tracks alone, as in the paper.",
    "playlists": "Also from track to track, in your albums and ordered playlists.",
}
MAX_TRACKS = 500


@dataclass(frozen=True)
class TransitionSettings(Validated):
    learn_from: str = choice("Learn from", ORDERS, "tracks")
    device: str = choice("Device", DEVICES, "auto")
    epochs: int = number("Epochs", "The most passes over your music.", 1, 1000, default=30)
    patience: int = number("Patience", "Passes with no gain, after which it stops.", 1, 100, 3)
    seed: int = number("Seed", "Decides all that is left to chance.", 0, 2**31 - 1, default=0)


@dataclass(frozen=True)
class FlowSettings(Validated):
    length: int = number("Length", "Tracks, the seed included.", 1, MAX_TRACKS, default=12)
    measure: str = choice("Measure", MEASURES, "cosine")
    pull: float = number("Pull", "Toward the seed's sound, from 0 to 1.", 0.0, 1, default=0.3)
    predictor: str = choice("Predictor", PREDICTORS, "auto")
    whitening: str = choice("Whitening", WHITENINGS, "on")
