"""Training settings, declared once. The dialog's form and the command's options come from here."""

from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

from engine.errors import PlayscapeError

ENCODERS = {
    "contrastive": "Learns which tracks, artists and words of names belong together.",
}
DEVICES = {
    "auto": "A GPU if there is one, or else the processor.",
    "cpu": "The processor.",
    "cuda": "An NVIDIA GPU.",
    "mps": "An Apple GPU.",
}
PRESETS = {
    "quick": "Smaller vectors and fewer passes, for a first look.",
    "balanced": "Right for most libraries.",
    "best": "Larger vectors and more passes. Takes several times as long.",
}
_PRESET_VALUES: dict[str, dict[str, Any]] = {
    "quick": {"dimensions": 64, "epochs": 4, "most_examples": 600_000, "layout_steps": 160},
    "balanced": {"dimensions": 128, "epochs": 10, "most_examples": 2_000_000, "layout_steps": 250},
    "best": {"dimensions": 256, "epochs": 24, "most_examples": 6_000_000, "layout_steps": 500},
}


@dataclass(frozen=True)
class Option:
    """What a form or an option parser needs to know about one setting."""

    label: str
    meaning: str
    type: type
    choices: dict[str, str] | None = None
    limits: tuple[float, float] | None = None
    """The lowest and highest value. Settings with limits are the advanced ones."""


def _setting(default: Any, label: str, meaning: str, kind: type = str, **details: Any) -> Any:
    return field(default=default, metadata={"option": Option(label, meaning, kind, **details)})


@dataclass(frozen=True)
class Settings:
    """A number left at 0 takes the preset's value."""

    name: str = _setting("", "Name", "What the list of models calls it.")
    encoder: str = _setting(
        "contrastive", "Encoder", "How a playlist becomes a vector.", choices=ENCODERS
    )
    preset: str = _setting("balanced", "Preset", "Speed against quality.", choices=PRESETS)
    device: str = _setting("auto", "Device", "Where the encoder trains.", choices=DEVICES)
    dimensions: int = _setting(
        0, "Dimensions", "Numbers in a playlist's vector. More hold finer detail.",
        int, limits=(8, 1024),
    )  # fmt: skip
    epochs: int = _setting(
        0, "Epochs", "Passes over the library while learning.", int, limits=(1, 1000)
    )
    most_examples: int = _setting(
        0, "Most examples", "On a large library, learning stops after this many playlists.",
        int, limits=(1000, 1_000_000_000),
    )  # fmt: skip
    batch_size: int = _setting(
        512, "Batch size", "Playlists that are told apart in one step.", int, limits=(2, 8192)
    )
    temperature: float = _setting(
        0.2, "Temperature", "Lower separates close playlists; higher favours broad styles.",
        float, limits=(0.01, 2),
    )  # fmt: skip
    learning_rate: float = _setting(
        0.6, "Learning rate", "How far one step moves a feature.", float, limits=(0.01, 10)
    )
    layout_steps: int = _setting(
        0, "Layout steps", "How long the map settles.", int, limits=(50, 5000)
    )
    seed: int = _setting(
        0, "Seed", "The same seed and library give the same map.", int, limits=(0, 2**31 - 1)
    )

    def __post_init__(self) -> None:
        for name, option in OPTIONS.items():
            value = getattr(self, name)
            if option.choices and value not in option.choices:
                choices = ", ".join(option.choices)
                raise PlayscapeError(f"{option.label} must be one of {choices}, not {value!r}")
            from_preset = value == 0 and name in _PRESET_VALUES["balanced"]
            if option.limits and not from_preset:
                low, high = option.limits
                if not low <= value <= high:
                    raise PlayscapeError(f"{option.label} must be from {low:,} to {high:,}")

    def resolved(self) -> Self:
        """With the preset's values filled in."""
        values = _PRESET_VALUES[self.preset].items()
        return replace(self, **{name: value for name, value in values if not getattr(self, name)})


OPTIONS: dict[str, Option] = {f.name: f.metadata["option"] for f in fields(Settings)}
