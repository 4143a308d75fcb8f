"""How far a segment is from a predicted one, by the paper's three measures."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from engine.arrays import to_unit_length
from engine.audio.sound import Sound
from engine.audio.tags import TAGS, Tags

Distances = NDArray[np.float32]

DISCOUNTS = (1 / np.log2(np.arange(len(TAGS)) + 2)).astype(np.float32)
_MIN_SPREAD = 0.05
"""A tag that never comes would otherwise have its noise blown up."""


@dataclass(frozen=True)
class Whitening:
    """Of the roots of probabilities, which are far less skewed."""

    mean: Tags
    spread: Tags

    @classmethod
    def of(cls, sounds: Sequence[Sound]) -> Self:
        roots = np.sqrt(np.concatenate([sound.tags for sound in sounds]))
        return cls(roots.mean(axis=0), np.hypot(roots.std(axis=0), np.float32(_MIN_SPREAD)))

    def __call__(self, tags: Tags) -> Tags:
        return (np.sqrt(tags) - self.mean) / self.spread

    @property
    def usual(self) -> Tags:
        """The mean probability of each tag."""
        return self.mean**2 + self.spread**2 - np.float32(_MIN_SPREAD**2)


class Ruler:
    """Measures from any predictions to a fixed set of segments."""

    def __init__(self, segments: Tags, measure: str, whitening: Whitening | None) -> None:
        self._measure, self._space = measure, whitening or np.array
        self._segments = self._space(segments)
        # Whitened gains can be negative, so the last ranks must count against a track.
        self._discounts = DISCOUNTS - DISCOUNTS.mean() * bool(whitening)
        if measure == "cosine":
            to_unit_length(self._segments)
        elif measure == "dcg":
            # Plain DCG is won by the few tracks that have many strong tags, whatever was predicted.
            ideal = np.sort(self._segments)[:, ::-1] @ self._discounts
            self._segments /= ideal[:, None] + np.float32(1e-9)

    def __call__(self, predicted: Tags) -> Distances:
        """(predictions, segments), where 0 is a perfect match."""
        wanted, segments = self._space(predicted), self._segments
        if self._measure == "l2":
            squares = (wanted**2).sum(axis=1)[:, None] + np.einsum("ij,ij->i", segments, segments)
            return np.sqrt((squares - 2 * wanted @ segments.T).clip(0))
        weights = (
            self._discounts[ranks(wanted)] if self._measure == "dcg" else to_unit_length(wanted)
        )
        return (1 - weights @ segments.T).clip(0)


def ranks(tags: Tags) -> NDArray[np.intp]:
    """0 for the strongest tag of each row."""
    return np.argsort(np.argsort(-tags))
