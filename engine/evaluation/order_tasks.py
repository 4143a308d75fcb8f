"""The thesis's order tasks (section 6.1.5): is this playlist as it was made, or rearranged?"""

from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Vectors
from engine.evaluation.dataset import Embedding, sample_rows
from engine.evaluation.probes import Samples, TooFewSamplesError

BIGRAM = "Bigram shift"
PROPORTIONS = (0.25, 0.5, 0.75, 1.0)
_LENGTHS = (8, 100)
_MAX_PLAYLISTS = 2000


class OrderTasks:
    def __init__(self, embedding: Embedding) -> None:
        dataset, (low, high) = embedding.dataset, _LENGTHS
        self._subject = embedding
        self._rows = sample_rows(
            dataset.ordered & (dataset.lengths >= low) & (dataset.lengths <= high), _MAX_PLAYLISTS
        )
        self._corpus = dataset.corpus.take(self._rows)
        self._rearranged: dict[tuple[str, float], Vectors] = {}

    @cached_property
    def _original(self) -> Vectors:
        return self._subject.vectors[self._rows]

    def samples(self, kind: str, proportion: float, *, paired: bool) -> Samples:
        """Unpaired, the probe sees each playlist only one way."""
        if not len(self._rows):
            raise TooFewSamplesError(
                f"No playlist of {_LENGTHS[0]} to {_LENGTHS[1]} tracks has a real order."
            )
        if (kind, proportion) not in self._rearranged:
            random, corpus = np.random.default_rng(4), self._corpus
            indices = [
                start + rearrangement(length, kind, proportion, random)
                for start, length in zip(corpus.offsets, np.diff(corpus.offsets), strict=False)
            ]
            rearranged = replace(corpus, entries=corpus.entries[np.concatenate(indices)])
            self._rearranged = {(kind, proportion): self._subject.encode(rearranged)}
        features = np.vstack([self._original, self._rearranged[kind, proportion]])
        labels, index = np.divmod(np.arange(len(features)), len(self._rows))
        kept = np.flatnonzero(paired | (index % 2 == labels))
        return Samples(
            features[kept], labels[kept], self._subject.dataset.families[self._rows[index[kept]]]
        )


def rearrangement(
    length: int, kind: str, proportion: float, random: np.random.Generator
) -> NDArray[np.intp]:
    """A new order, which is never the old one. `kind` is `BIGRAM` or one of `SHUFFLES`."""
    order, count = np.arange(length), 2 if kind == BIGRAM else max(2, round(proportion * length))
    indices = order[random.integers(length - count + 1) :][:count].copy()
    if kind == "Scattered shuffle":
        indices = np.sort(random.choice(length, count, replace=False))
    moved = indices[::-1] if kind in (BIGRAM, "Reversal") else indices
    while (moved == indices).all():
        moved = random.permutation(indices)
    order[indices] = moved
    return order
