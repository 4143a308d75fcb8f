"""The thesis's order tasks (section 6.1.5): is this playlist as it was made, or rearranged?"""

from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Vectors
from engine.evaluation.dataset import Subject, sample_of
from engine.evaluation.probes import Samples, TooLittleError

BIGRAM = "Bigram shift"
PROPORTIONS = (0.25, 0.5, 0.75, 1.0)
_LENGTHS = (8, 100)
_MOST = 2000


class OrderTasks:
    def __init__(self, subject: Subject) -> None:
        dataset, (low, high) = subject.dataset, _LENGTHS
        self._subject = subject
        self._rows = sample_of(
            dataset.ordered & (dataset.lengths >= low) & (dataset.lengths <= high), _MOST
        )
        self._corpus = dataset.corpus.take(self._rows)
        self._changed: dict[tuple[str, float], Vectors] = {}

    @cached_property
    def _original(self) -> Vectors:
        return self._subject.vectors[self._rows]

    def samples(self, kind: str, proportion: float, *, paired: bool) -> Samples:
        """Unpaired, the probe sees each playlist only one way."""
        if not len(self._rows):
            raise TooLittleError(
                f"No playlist of {_LENGTHS[0]} to {_LENGTHS[1]} tracks has a real order."
            )
        if (kind, proportion) not in self._changed:
            random, corpus = np.random.default_rng(4), self._corpus
            places = [
                start + rearrangement(length, kind, proportion, random)
                for start, length in zip(corpus.offsets, np.diff(corpus.offsets), strict=False)
            ]
            changed = replace(corpus, entries=corpus.entries[np.concatenate(places)])
            self._changed = {(kind, proportion): self._subject.encode(changed)}
        features = np.vstack([self._original, self._changed[kind, proportion]])
        labels, place = np.divmod(np.arange(len(features)), len(self._rows))
        kept = np.flatnonzero(paired | (place % 2 == labels))
        return Samples(
            features[kept], labels[kept], self._subject.dataset.families[self._rows[place[kept]]]
        )


def rearrangement(
    length: int, kind: str, proportion: float, random: np.random.Generator
) -> NDArray[np.intp]:
    """A new order, which is never the old one. `kind` is `BIGRAM` or one of `SHUFFLES`."""
    order, count = np.arange(length), 2 if kind == BIGRAM else max(2, round(proportion * length))
    places = order[random.integers(length - count + 1) :][:count].copy()
    if kind == "Scattered shuffle":
        places = np.sort(random.choice(length, count, replace=False))
    moved = places[::-1] if kind in (BIGRAM, "Reversal") else places
    while (moved == places).all():
        moved = random.permutation(places)
    order[places] = moved
    return order
