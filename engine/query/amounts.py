"""The amounts in a query: 50, ~50, >50, <=50 and 40..60."""

import math
import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

_NUMBER = r"(\d{1,3}(?:,\d{3})+|\d+(?:[.,]\d+)?)(?:%|bpm)?"
_AMOUNT = re.compile(
    rf"(?i)(?:(~|about|[<>]=?|[≤≥]|=)?{_NUMBER}(\+)?|=?{_NUMBER}(?:\.\.|[-–]|to){_NUMBER})"
)


@dataclass(frozen=True)
class Amount:
    low: float
    high: float
    """Both ends count."""
    ideal: float | None = None
    """For "about": nearer to this is better."""

    def holds(self, values: NDArray[np.number]) -> NDArray[np.bool_]:
        return (values >= np.float64(self.low)) & (values <= np.float64(self.high))

    def fit(self, values: NDArray[np.number]) -> NDArray[np.floating]:
        """1 at the ideal, and a half at either end."""
        if self.ideal is None:
            return np.ones(len(values))
        return 1 - np.abs(values - np.float64(self.ideal)) / (self.high - self.low + 1e-9)


def amount_in(text: str, about: tuple[float, float], exactly: float = 0) -> Amount | None:
    """`about` is how far ~ reaches: a share of the number, and a fixed part.

    A number alone reaches `exactly` to each side.
    """
    if not (match := _AMOUNT.fullmatch(text.replace(" ", ""))):
        return None
    relation, alone, plus, *ends = match.groups()
    if alone is None:
        return Amount(*sorted(map(_number, ends)))
    number = _number(alone)
    match ">=" if plus else (relation or "=").lower():
        case "~" | "about":
            reach = about[0] * number + about[1]
            return Amount(number - reach, number + reach, number)
        case ">":
            return Amount(math.nextafter(number, math.inf), math.inf)
        case "<":
            return Amount(-math.inf, math.nextafter(number, -math.inf))
        case ">=" | "≥":
            return Amount(number, math.inf)
        case "<=" | "≤":
            return Amount(-math.inf, number)
        case _:
            return Amount(number - exactly, number + exactly)


def _number(text: str) -> float:
    return float(re.sub(r",(?=\d{3}(?!\d))", "", text).replace(",", "."))
