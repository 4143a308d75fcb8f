"""Distances from predicted tags to segments: DCG, cosine and L2, as in Choi et al. (2016)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np
from numpy.typing import NDArray

from engine.arrays import to_unit_length
from engine.audio.sound import Sound
from engine.audio.tags import TAGS, Tags

Distances = NDArray[np.float32]

DISCOUNTS = (1 / np.log2(np.arange(len(TAGS)) + 2)).astype(np.float32)
_MIN_STD = 0.05
"""Without this floor, whitening would amplify the noise of a tag that never occurs."""


@dataclass(frozen=True)
class Whitening:
    """Per-tag z-scores of the square roots of probabilities, which are far less skewed."""

    mean: Tags
    std: Annotated[Tags, "spread"]

    @classmethod
    def of(cls, sounds: Sequence[Sound]) -> Self:
        roots = np.sqrt(np.concatenate([sound.tags for sound in sounds]))
        return cls(roots.mean(axis=0), np.hypot(roots.std(axis=0), np.float32(_MIN_STD)))

    def __call__(self, tags: Tags) -> Tags:
        return (np.sqrt(tags) - self.mean) / self.std

    @property
    def mean_tags(self) -> Tags:
        """The mean probability of each tag."""
        return self.mean**2 + self.std**2 - np.float32(_MIN_STD**2)


class TagDistance:
    """The distance from any predictions to fixed `segments` (n, 50), by one of `MEASURES`.

    For "dcg", the prediction ranks the tags and a segment's tags are the gains. The sum is divided
    by the segment's ideal DCG (NDCG).
    """

    def __init__(self, segments: Tags, measure: str, whitening: Whitening | None) -> None:
        self._measure, self._transform = measure, whitening or np.array
        self._segments = self._transform(segments)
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
        queries, segments = self._transform(predicted), self._segments
        if self._measure == "l2":
            squares = (queries**2).sum(axis=1)[:, None] + np.einsum("ij,ij->i", segments, segments)
            return np.sqrt((squares - 2 * queries @ segments.T).clip(0))
        is_dcg = self._measure == "dcg"
        weights = self._discounts[ranks(queries)] if is_dcg else to_unit_length(queries)
        return (1 - weights @ segments.T).clip(0)


def ranks(tags: Tags) -> NDArray[np.intp]:
    """0 for the strongest tag of each row."""
    return np.argsort(np.argsort(-tags))
