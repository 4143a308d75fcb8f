"""Training settings, declared once. The dialog's form and the command's options come from here."""

from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

from engine.errors import PlayscapeError
from engine.presets import AVERAGES, BAGS, SEQUENCES, values_of

ENCODERS = {
    "contrastive": "Learns which tracks, artists and words of names belong together.",
    "weave": "The same, and also knows a playlist's length, variety and order.",
    "bow": "From the thesis: the mean of skip-gram track vectors.",
    "sif": "From the thesis: their weighted mean, less what all playlists share.",
    "nmt": "From the thesis: a sequence autoencoder that reads forwards.",
    "gnmt": "From the thesis: the same, with a two-way first layer and residuals.",
    "dbrnn": "From the thesis: the same, with every layer two-way.",
    "vae": "Proposed by the thesis: a variational autoencoder, which also generates.",
}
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
BASIC, FILTERS, ADVANCED = "Basic", "What to train on", "Advanced"


@dataclass(frozen=True)
class Option:
    """What a form or an option parser needs to know about one setting."""

    label: str
    meaning: str
    type: type
    group: str
    choices: dict[str, str] | None = None
    limits: tuple[float, float] | None = None
    encoders: tuple[str, ...] = tuple(ENCODERS)
    """Those that it applies to."""


def _basic(default: str, label: str, meaning: str, choices: dict[str, str] | None = None) -> Any:
    return field(default=default, metadata={"option": Option(label, meaning, str, BASIC, choices)})


def _number(
    label: str,
    meaning: str,
    low: float,
    high: float,
    encoders: tuple[str, ...] = tuple(ENCODERS),
    group: str = ADVANCED,
    default: int | None = None,
) -> Any:
    option = Option(label, meaning, type(low), group, None, (low, high), encoders)
    return field(default=default, metadata={"option": option})


def _choice(
    label: str, encoders: tuple[str, ...] = tuple(ENCODERS), group: str = ADVANCED, **choices: str
) -> Any:
    meaning = " ".join(f"{choice}: {text}" for choice, text in choices.items())
    option = Option(label, meaning, str, group, choices, None, encoders)
    return field(default=None, metadata={"option": option})


@dataclass(frozen=True)
class Settings:
    """What is left unset takes the preset's value, and so does a 0 where 0 is no value."""

    name: str = _basic("", "Name", "What the list of models calls it.")
    encoder: str = _basic("contrastive", "Encoder", "How a playlist becomes a vector.", ENCODERS)
    preset: str = _basic("balanced", "Preset", "Speed against quality.", PRESETS)
    device: str = _basic("auto", "Device", "Where the encoder trains.", DEVICES)
    # fmt: off
    dimensions: int = _number("Dimensions", "Numbers in a vector. More hold finer detail.", 8, 1024)
    epochs: int = _number("Epochs", "Passes over the library while learning.", 1, 1000)
    most_examples: int = _number(
        "Most examples", "Learning stops after this many playlists.", 1000, 10**9, BAGS)
    batch_size: int = _number(
        "Batch size", "Playlists that are told apart in one step.", 2, 8192, BAGS)
    temperature: float = _number(
        "Temperature", "Lower separates close playlists; higher favours styles.", 0.01, 2, BAGS)
    learning_rate: float = _number(
        "Learning rate", "How far one step moves.", 0.00001, 10, BAGS + SEQUENCES)
    layout_steps: int = _number("Layout steps", "How long the map settles.", 50, 5000)
    seed: int = _number("Seed", "Decides all that is left to chance.", 0, 2**31 - 1, default=0)

    most_tracks: int = _number(
        "Most tracks", "Learning stops after so many.", 1000, 10**10, AVERAGES + SEQUENCES)
    least_plays: int = _number(
        "Least plays", "A track with fewer entries gets no vector.", 1, 1000, AVERAGES + SEQUENCES)
    window: int = _number("Window", "Tracks on each side that are context.", 1, 100, AVERAGES)
    negatives: int = _number("Negatives", "Random tracks set against each pair.", 1, 100, AVERAGES)
    exponent: float = _number(
        "Exponent", "Of plays, for negatives. Below 0 favours rare ones.", -1.0, 1, AVERAGES)
    sif_a: float = _number("SIF's a", "Lower weighs popular tracks less.", 0.00001, 1, ("sif",))

    layers: int = _number("Layers", "In the encoder, and again in the decoder.", 1, 8, SEQUENCES)
    cell: str = _choice(
        "Cell", SEQUENCES, lstm="Long short-term memory.", gru="Gated recurrent unit.")
    optimiser: str = _choice(
        "Optimiser", SEQUENCES, adam="Adam.", sgd="Plain descent. Give it a rate near 1.")
    start: str = _choice(
        "Start", SEQUENCES, contrastive="From the default encoder's track vectors.",
        random="From random track vectors.")
    blindness: float = _number(
        "Blindness", "The share of steps with no attention; for vae, with no earlier tracks.",
        0.0, 1, SEQUENCES)
    read_out: str = _choice(
        "Read-out", SEQUENCES, final="The encoder's last state.", mean="The mean of its outputs.")
    patience: int = _number(
        "Patience", "Checks in a row with no gain, after which it stops.", 1, 100, SEQUENCES)

    least_playlists: int = _number(
        "Least playlists", "Tracks in fewer are left out.", 1, 1000, group=FILTERS)
    least_left: float = _number(
        "Least left", "Playlists with a smaller share left go too.", 0.0, 1, group=FILTERS)
    repeats: str = _choice(
        "Repeats", group=FILTERS, keep="A track may come twice.", drop="Only its first counts.")
    shortest: int = _number(
        "Shortest", "Playlists with fewer tracks are left out.", 1, 10**6, group=FILTERS)
    longest: int = _number("Longest", "And those with more.", 1, 10**6, group=FILTERS)
    # fmt: on

    def __post_init__(self) -> None:
        for name, option in OPTIONS.items():
            if self._is_unset(name):
                continue
            value = getattr(self, name)
            if option.choices and value not in option.choices:
                choices = ", ".join(option.choices)
                raise PlayscapeError(f"{option.label} must be one of {choices}, not {value!r}")
            if option.limits and not option.limits[0] <= value <= option.limits[1]:
                low, high = option.limits
                raise PlayscapeError(f"{option.label} must be from {low:,} to {high:,}")

    def resolved(self) -> Self:
        """With the preset's values filled in."""
        values = values_of(self.encoder, self.preset).items()
        return replace(self, **{name: value for name, value in values if self._is_unset(name)})

    def in_use(self) -> dict[str, Any]:
        """The settings that its encoder reads."""
        values = vars(self.resolved()).items()
        return {name: value for name, value in values if self.encoder in OPTIONS[name].encoders}

    def _is_unset(self, name: str) -> bool:
        value, option = getattr(self, name), OPTIONS[name]
        is_no_value = value == 0 and option.limits is not None and option.limits[0] > 0
        return option.group != BASIC and (value is None or is_no_value)


OPTIONS: dict[str, Option] = {f.name: f.metadata["option"] for f in fields(Settings)}
