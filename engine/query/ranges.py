"""Parses the numeric ranges in a query: 50, ~50, >50, <=50 and 40..60."""

import math
import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Mask
from engine.query.parser import Term

_NUMBER = r"(\d{1,3}(?:,\d{3})+|\d+(?:[.,]\d+)?)(?:%|bpm)?"
_RANGE = re.compile(
    rf"(?i)(?:(~|about|[<>]=?|[≤≥]|=)?{_NUMBER}(\+)?|=?{_NUMBER}(?:\.\.|[-–]|to){_NUMBER})"
)


@dataclass(frozen=True)
class Range:
    low: float
    high: float
    """Both ends are inclusive."""
    target: float | None = None
    """The number after ~. Values nearer to it rank higher."""

    def contains(self, values: NDArray[np.number]) -> Mask:
        return (values >= np.float64(self.low)) & (values <= np.float64(self.high))

    def closeness(self, values: NDArray[np.number]) -> NDArray[np.floating]:
        """1 at the target and 0.5 at either end, or 1 everywhere if there is no target."""
        if self.target is None:
            return np.ones(len(values))
        return 1 - np.abs(values - np.float64(self.target)) / (self.high - self.low + 1e-9)


def parse_range(text: str, tolerance: tuple[float, float], margin: float = 0) -> Range | None:
    """None if `text` is no range. A bare number matches within `margin`.

    `tolerance` is the (relative, absolute) radius of ~: with (0.2, 0), "~50" is 40 to 60.
    """
    if not (match := _RANGE.fullmatch(text.replace(" ", ""))):
        return None
    relation, single, plus, *ends = match.groups()
    if single is None:
        return Range(*sorted(map(_number, ends)))
    number = _number(single)
    match ">=" if plus else (relation or "=").lower():
        case "~" | "about":
            radius = tolerance[0] * number + tolerance[1]
            return Range(number - radius, number + radius, number)
        case ">":
            return Range(math.nextafter(number, math.inf), math.inf)
        case "<":
            return Range(-math.inf, math.nextafter(number, -math.inf))
        case ">=" | "≥":
            return Range(number, math.inf)
        case "<=" | "≤":
            return Range(-math.inf, number)
        case _:
            return Range(number - margin, number + margin)


def year_range(term: Term) -> Range:
    bounds = parse_range(term.value, (0, 3))
    if decade := re.fullmatch(r"(?i)'?(1[89]|20)?(\d0)'?s", term.value):
        start = int((decade[1] or ("20" if decade[2] < "30" else "19")) + decade[2])
        bounds = Range(start, start + 9)
    if bounds is None or any(0 <= end < 1800 for end in (bounds.low, bounds.high)):
        raise term.error("Give years such as 1990s, ~1985, <1970 or 1995..2005")
    return bounds


def _number(text: str) -> float:
    return float(re.sub(r",(?=\d{3}(?!\d))", "", text).replace(",", "."))
