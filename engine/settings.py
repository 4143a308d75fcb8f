"""Training settings, declared once. The dialog's form and the command's options come from here."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

from engine.encoders import ENCODERS, GIVEN, encoder_module, encoder_spec
from engine.options import Option, Validated, choice, number

DEVICES = {
    "auto": "A GPU if one works and has room, or else the processor.",
    "cpu": "The processor.",
    "cuda": "An NVIDIA GPU.",
    "mps": "Uses the processor, since torch has known faults on Apple GPUs.",
}
PRESETS = {
    "quick": "Smaller vectors and fewer passes, for a first look.",
    "balanced": "Right for most libraries.",
    "best": "Larger vectors and more passes. Takes several times as long.",
    "thesis": "The thesis's filters and sizes. Its sequence models need a GPU.",
}
FILTERS, ADVANCED = "What to train on", "Advanced"

# fmt: off
_NO_FILTERS = {
    "min_playlists": 1, "min_share_left": 0.0, "repeats": "keep", "min_length": 1,
    "max_length": 1_000_000,
}
_COMMON_PRESETS: dict[str, dict[str, Any]] = {
    "quick": _NO_FILTERS | {"dimensions": 64, "layout_steps": 160},
    "balanced": _NO_FILTERS | {"dimensions": 128, "layout_steps": 250},
    "best": _NO_FILTERS | {"dimensions": 256, "layout_steps": 500},
    "thesis": {
        "min_playlists": 3, "min_share_left": 0.3, "repeats": "drop", "min_length": 10,
        "max_length": 5000, "dimensions": 300, "layout_steps": 250,
    },
}
_COMMON = ("name", "encoder", "preset", "device", "seed", *_COMMON_PRESETS["balanced"])
RENAMED = {
    "most_examples": "max_examples", "most_tracks": "max_tracks", "least_plays": "min_count",
    "negatives": "negative", "exponent": "ns_exponent", "start": "init",
    "blindness": "attention_dropout", "read_out": "pooling", "least_playlists": "min_playlists",
    "least_left": "min_share_left", "shortest": "min_length", "longest": "max_length",
}
"""The migration of settings that 0.2.0 stored: each old name, and today's."""
# fmt: on

_number, _choice = partial(number, group=ADVANCED), partial(choice, group=ADVANCED)


@dataclass(frozen=True)
class Settings(Validated):
    """What is left unset takes the preset's value, and so does a 0 where 0 is out of range."""

    # fmt: off
    name: str = Option("Name", "What the list of models calls it.", str).as_field("")
    encoder: str = Option(
        "Encoder", "How a playlist becomes a vector.", str, choices=ENCODERS, unlisted=(GIVEN,)
    ).as_field("contrastive")
    preset: str = Option(
        "Preset", "Speed against quality.", str, choices=PRESETS).as_field("balanced")
    device: str = Option(
        "Device", "Where the encoder trains.", str, choices=DEVICES).as_field("auto")

    dimensions: int = _number("Dimensions", "Numbers in a vector. More hold finer detail.", 8, 4096)
    epochs: int = _number("Epochs", "Passes over the library while learning.", 1, 1000)
    max_examples: int = _number(
        "Max examples", "Learning stops after this many playlists.", 1000, 10**9)
    batch_size: int = _number("Batch size", "Playlists that are told apart in one step.", 2, 8192)
    temperature: float = _number(
        "Temperature", "Lower separates close playlists; higher favours styles.", 0.01, 2)
    learning_rate: float = _number("Learning rate", "How far one step moves.", 0.00001, 10)
    layout_steps: int = _number("Layout steps", "How long the map settles.", 50, 5000)
    seed: int = _number("Seed", "Decides all that is left to chance.", 0, 2**31 - 1, 0)

    max_tracks: int = _number("Max tracks", "Learning stops after reading so many.", 1000, 10**10)
    min_count: int = _number("Min count", "A track with fewer entries gets no vector.", 1, 1000)
    window: int = _number("Window", "Tracks on each side that are context.", 1, 100)
    negative: int = _number("Negative", "Random tracks set against each pair.", 1, 100)
    ns_exponent: float = _number(
        "NS exponent", "Of counts, in negative sampling. Below 0 favours rare tracks.", -1.0, 1)
    sif_a: float = _number("SIF's a", "Lower weighs popular tracks less.", 0.00001, 1)
    workers: int = _number(
        "Workers", "Threads, or 0 for one on each core. Only 1 is repeatable.", 0, 1024)

    layers: int = _number("Layers", "In the encoder, and again in the decoder.", 1, 8)
    cell: str = _choice("Cell", {"lstm": "Long short-term memory.", "gru": "Gated recurrent unit."})
    optimiser: str = _choice(
        "Optimiser", {"adam": "Adam.", "sgd": "Plain descent. Give it a rate near 1."})
    init: str = _choice("Init", {
        "contrastive": "From the default encoder's track vectors.",
        "random": "From random track vectors."})
    attention_dropout: float = _number(
        "Attention dropout",
        "The share of steps with no attention; for vae, with no earlier tracks.", 0.0, 1)
    pooling: str = _choice(
        "Pooling", {"final": "The encoder's last state.", "mean": "The mean of its outputs."})
    patience: int = _number(
        "Patience", "Checks in a row with no gain, after which it stops.", 1, 100)

    min_playlists: int = number(
        "Min playlists", "Tracks in fewer are left out.", 1, 1000, group=FILTERS)
    min_share_left: float = number(
        "Min share left", "Playlists with a smaller share left go too.", 0.0, 1, group=FILTERS)
    repeats: str = choice("Repeats", {
        "keep": "A track may come twice.", "drop": "Only its first counts."}, group=FILTERS)
    min_length: int = number(
        "Min length", "Playlists with fewer tracks are left out.", 1, 10**6, group=FILTERS)
    max_length: int = number("Max length", "And those with more.", 1, 10**6, group=FILTERS)
    # fmt: on

    @classmethod
    def from_stored(cls, stored: dict[str, Any]) -> Self:
        """Reads settings that this version or an earlier one saved as JSON."""
        return cls(**{RENAMED.get(name, name): value for name, value in stored.items()})

    def resolved(self) -> Self:
        """A copy with the preset's values filled in."""
        values = _COMMON_PRESETS[self.preset] | encoder_module(self.encoder).preset(self)
        return replace(self, **{n: v for n, v in values.items() if getattr(self, n) is None})

    def in_use(self) -> dict[str, Any]:
        """The resolved values of the settings that its encoder reads."""
        values = vars(self.resolved()).items()
        return {name: value for name, value in values if applies_to(self.encoder, name)}


OPTIONS = Settings.options()


def applies_to(encoder: str, setting: str) -> bool:
    return setting in _COMMON or setting in encoder_spec(encoder).settings
