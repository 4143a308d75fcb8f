"""Scores, and a model's scorecard on disk."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from engine.errors import PlayscapeError

SHUFFLES = ("Block shuffle", "Scattered shuffle", "Reversal")
PAIRINGS = ("paired", "unpaired")
HELD_OUT, AS_TRAINED, AS_GIVEN = "held out", "as trained", "as given"
CLICKS = "Continuation, clicks"
"""The one task whose score is a count. All others are shares from 0 to 1."""
DEFAULT_GENRE_COVERAGE = 0.3
"""The share of a playlist's tracks that must have a genre, by default."""


@dataclass(frozen=True)
class Score:
    task: str
    value: float | None = None
    """None if the task cannot be set, and then `note` says why."""
    margin: float | None = None
    """Half the width of the 95% interval."""
    chance: float | None = None
    """What the commonest answer scores, or for neighbours a random one."""
    samples: int = 0
    note: str = ""
    proportion: float | None = None
    """For a permutation, the share of the tracks that it covers."""

    @property
    def title(self) -> str:
        return self.task if self.proportion is None else f"{self.task}, {self.proportion:.0%}"

    def format(self, number: float) -> str:
        """Its value, margin or chance for display: a percentage, except for clicks."""
        return f"{number if self.task == CLICKS else 100 * number:.1f}"

    def __str__(self) -> str:
        if self.value is None:
            return "–"
        return f"{self.format(self.value)} ± {self.format(self.margin or 0)}"


@dataclass(frozen=True)
class Scorecard:
    name: str
    protocol: str
    """`HELD_OUT`, `AS_TRAINED`, or `AS_GIVEN` for vectors made elsewhere."""
    scores: list[Score]

    @property
    def label(self) -> str:
        """Its name with its protocol, without which its scores cannot be compared."""
        return f"{self.name} ({self.protocol})"

    def score(self, title: str) -> Score:
        """The score with this title, such as "Genre" or "Reversal, paired, 100%"."""
        for score in self.scores:
            if score.title == title:
                return score
        raise PlayscapeError(f"No task has the title {title!r}")

    def save(self, file: Path) -> None:
        partial = file.with_suffix(".partial")
        partial.write_text(json.dumps(asdict(self), indent=1))
        partial.replace(file)

    @classmethod
    def open(cls, file: Path) -> "Scorecard":
        stored = json.loads(file.read_text())
        return cls(**stored | {"scores": [Score(**score) for score in stored["scores"]]})


def mean_and_margin(
    values: NDArray[np.floating] | NDArray[np.bool_],
    families: NDArray[np.integer],
    weights: NDArray[np.floating] | None = None,
) -> tuple[float, float]:
    """The weighted mean, and half the width of its 95% interval.

    Samples of one family are correlated, so the standard error is cluster-robust, by family.
    """
    shares = np.full(len(values), 1 / len(values)) if weights is None else weights / weights.sum()
    family, mean = np.unique(families, return_inverse=True)[1], float(shares @ values)
    residuals = np.bincount(family, shares * (values.astype(float) - mean))
    variance = (residuals**2).sum() * len(residuals) / max(len(residuals) - 1, 1)
    return mean, 1.96 * float(variance) ** 0.5


def scorecard_table(cards: list[Scorecard]) -> dict[str, list[object]]:
    """Columns by name, with a row for each score of each card."""
    rows = [
        {"model": card.name, **vars(score), "protocol": card.protocol}
        for card in cards
        for score in card.scores
    ]
    return {column: [row[column] for row in rows] for column in rows[0]}
