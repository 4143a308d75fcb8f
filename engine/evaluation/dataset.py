"""The playlists that tasks are set on, with the labels that the library has for them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Vectors, indices_in
from engine.atlas.atlas import Atlas
from engine.atlas.genres import GENRE_SETS, places_in_set
from engine.atlas.inputs import AtlasInputs
from engine.evaluation.probes import TooLittleError
from engine.features.corpus import Corpus

Rows = NDArray[np.intp]

MAX_SAMPLES = 3000
_MAX_OF_A_FAMILY = 5
_MAX_PLAYLISTS = 60_000


@dataclass(frozen=True)
class Dataset:
    ids: NDArray[np.int64]
    corpus: Corpus
    """Without names, which would give genres away."""
    families: NDArray[np.int32]
    ordered: NDArray[np.bool_]
    genres: dict[str, NDArray[np.intp]]
    """For each kind of label, the genre of each spelling, or -1."""
    playlist_genres: NDArray[np.intp]
    """From a file's genre column, or -1."""
    coverage: float

    @classmethod
    def of(
        cls, atlas: Atlas, ids: NDArray[np.int64], families: NDArray[np.int32], coverage: float
    ) -> Self:
        # Three hundred snapshots of one playlist must not be most of a task.
        order = np.random.default_rng(0).permutation(len(ids))
        by_family = order[np.argsort(families[order], stable=True)]
        turn = np.arange(len(ids)) - np.searchsorted(families[by_family], families[by_family])
        rows = np.sort(order[np.isin(order, by_family[turn < _MAX_OF_A_FAMILY])][:_MAX_PLAYLISTS])
        ids, library = ids[rows], atlas.library
        inputs = AtlasInputs.read(library, ids, corpus := library.corpus(ids))

        unknown = len(GENRE_SETS[atlas.genre_set])
        in_set = np.array(
            [place if place < unknown else -1 for place in places_in_set(atlas.genre_set)]
        )
        clustered = np.full(len(corpus.spelling_ids), -1)
        for facts in atlas.facts:
            places = indices_in(facts.spelling_ids, corpus.spelling_ids)
            clustered[places >= 0] = facts.genre_of[places[places >= 0]]
        clustered[clustered == unknown] = -1
        told, hints = inputs.told, inputs.hints
        tagged = (
            np.where(np.diff(told.indptr) > 0, in_set[told.argmax(axis=1)], -1)
            if told.nnz
            else clustered * 0 - 1
        )
        has_column = inputs.playlists["genre"].is_not_null().to_numpy() & (
            np.diff(hints.indptr) > 0
        )
        return cls(
            ids,
            replace(corpus, names=[""] * len(ids)),
            families[rows],
            atlas.from_sources(s.id for s in library.sources() if s.ordered)[atlas.rows_of(ids)],
            {"clusters": clustered, "tags": tagged},
            np.where(has_column, in_set[hints.argmax(axis=1)], -1),
            coverage,
        )

    @cached_property
    def lengths(self) -> NDArray[np.int64]:
        return np.diff(self.corpus.offsets)


@dataclass(frozen=True)
class Subject:
    """What is being scored."""

    dataset: Dataset
    vectors: Vectors
    """Of the pool's playlists."""
    encoder: Callable[[Corpus], Vectors] | None = None

    def encode(self, corpus: Corpus) -> Vectors:
        if self.encoder is None:
            raise TooLittleError("It needs an encoder, and a file has only vectors.")
        return self.encoder(corpus)


def sample_of(qualifies: NDArray[np.bool_], most: int = MAX_SAMPLES) -> Rows:
    return np.random.default_rng(1).permutation(np.flatnonzero(qualifies))[:most]
