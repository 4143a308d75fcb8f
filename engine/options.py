"""Settings declared as dataclass fields, from which validation, forms and options follow."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from numbers import Real
from typing import Any

from engine.errors import PlayscapeError

BASIC = "Basic"


@dataclass(frozen=True)
class Option:
    """What a form or an option parser needs to know about one setting."""

    label: str
    meaning: str
    type: type
    group: str = BASIC
    choices: Mapping[str, object] | None = None
    """The values to offer. `str` of each item describes it."""
    limits: tuple[float, float] | None = None
    unlisted: tuple[str, ...] = ()
    """Values that are valid too, but are not offered."""

    def as_field(self, default: object) -> Any:
        return field(default=default, metadata={"option": self})

    def validate(self, value: Any) -> Any:
        """Returns the value as a plain `type`, so that numpy's numbers can be stored as JSON."""
        if self.choices and value not in (*self.choices, *self.unlisted):
            choices = ", ".join(self.choices)
            raise PlayscapeError(f"{self.label} must be one of {choices}, not {value!r}")
        if self.limits:
            low, high = self.limits
            if not (isinstance(value, Real) and low <= float(value) <= high):
                raise PlayscapeError(f"{self.label} must be from {low:,} to {high:,}")
            if self.type(value) != value:
                raise PlayscapeError(f"{self.label} must be a whole number")
        return self.type(value)


def number(
    label: str, meaning: str, low: float, high: float, default: Any = None, group: str = BASIC
) -> Any:
    """A field for a number of the same type as `low`."""
    return Option(label, meaning, type(low), group, limits=(low, high)).as_field(default)


def choice(
    label: str, choices: dict[str, str], default: str | None = None, group: str = BASIC
) -> Any:
    """A field for one of the keys of `choices`, whose values describe them."""
    meaning = " ".join(f"{name}: {text}" for name, text in choices.items())
    return Option(label, meaning, str, group, choices).as_field(default)


@dataclass(frozen=True)
class Validated:
    """The base of dataclasses whose fields are options. A default of None means "unset"."""

    @classmethod
    def options(cls) -> dict[str, Option]:
        return {each.name: each.metadata["option"] for each in fields(cls)}

    def __post_init__(self) -> None:
        for each in fields(self):
            value, option = getattr(self, each.name), each.metadata["option"]
            is_unset = value is None or (value == 0 and option.limits and option.limits[0] > 0)
            value = None if is_unset and each.default is None else option.validate(value)
            object.__setattr__(self, each.name, value)
