"""Scores, and a model's scorecard on disk."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

SHUFFLES = ("Block shuffle", "Scattered shuffle", "Reversal")
PAIRINGS = ("paired", "unpaired")
HELD_OUT, AS_TRAINED, AS_GIVEN = "held out", "as trained", "as given"
COVERAGE = 0.3
"""The share of a playlist's tracks that must have a genre, unless a person asks for another."""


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
    """For a permutation, the share of the tracks that it takes in."""

    @property
    def title(self) -> str:
        return self.task if self.proportion is None else f"{self.task}, {self.proportion:.0%}"

    def __str__(self) -> str:
        return (
            "–"
            if self.value is None
            else f"{100 * self.value:.1f} ± {100 * (self.margin or 0):.1f}"
        )


@dataclass(frozen=True)
class Scorecard:
    name: str
    protocol: str
    """`HELD_OUT`, `AS_TRAINED`, or `AS_GIVEN` for a file of vectors."""
    scores: list[Score]

    @property
    def label(self) -> str:
        """Its name with its protocol, without which its scores cannot be compared."""
        return f"{self.name} ({self.protocol})"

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
    """Samples of one family rise and fall together, so the interval counts families."""
    shares = np.full(len(values), 1 / len(values)) if weights is None else weights / weights.sum()
    family, mean = np.unique(families, return_inverse=True)[1], float(shares @ values)
    apart = np.bincount(family, shares * (values.astype(float) - mean))
    return mean, 1.96 * float((apart**2).sum() * len(apart) / max(len(apart) - 1, 1)) ** 0.5


def as_table(cards: list[Scorecard]) -> dict[str, list[object]]:
    rows = [
        {"model": card.name, **vars(score), "protocol": card.protocol}
        for card in cards
        for score in card.scores
    ]
    return {column: [row[column] for row in rows] for column in rows[0]}
