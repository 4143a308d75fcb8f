"""Settings for training transitions and for making a flow, declared once for forms and commands."""

from dataclasses import dataclass, field, fields
from typing import Any

from engine.errors import PlayscapeError
from engine.settings import BASIC, DEVICES, Option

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


def _choice(label: str, default: str, choices: dict[str, str]) -> Any:
    meaning = " ".join(f"{choice}: {text}" for choice, text in choices.items())
    return field(default=default, metadata={"option": Option(label, meaning, str, BASIC, choices)})


def _number(label: str, meaning: str, default: float, low: float, high: float) -> Any:
    option = Option(label, meaning, type(default), BASIC, None, (low, high))
    return field(default=default, metadata={"option": option})


@dataclass(frozen=True)
class _Checked:
    @classmethod
    def options(cls) -> dict[str, Option]:
        return {each.name: each.metadata["option"] for each in fields(cls)}

    def __post_init__(self) -> None:
        for name, option in self.options().items():
            value, (low, high) = getattr(self, name), option.limits or (0, 0)
            if value not in option.choices if option.choices else not low <= value <= high:
                allowed = ", ".join(option.choices or ()) or f"from {low:,} to {high:,}"
                raise PlayscapeError(f"{option.label} cannot be {value!r}: it is {allowed}")


@dataclass(frozen=True)
class TransitionSettings(_Checked):
    learn_from: str = _choice("Learn from", "tracks", ORDERS)
    device: str = _choice("Device", "auto", DEVICES)
    epochs: int = _number("Epochs", "The most passes over your music.", 30, 1, 1000)
    patience: int = _number("Patience", "Passes with no gain, after which it stops.", 3, 1, 100)
    seed: int = _number("Seed", "Decides all that is left to chance.", 0, 0, 2**31 - 1)


@dataclass(frozen=True)
class FlowSettings(_Checked):
    length: int = _number("Length", "Tracks, the seed included.", 12, 1, MAX_TRACKS)
    measure: str = _choice("Measure", "cosine", MEASURES)
    pull: float = _number("Pull", "Toward the seed's sound, from 0 to 1.", 0.3, 0, 1)
    predictor: str = _choice("Predictor", "auto", PREDICTORS)
    whitening: str = _choice("Whitening", "on", WHITENINGS)
