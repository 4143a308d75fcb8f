"""The playlists that tasks are set on, with the labels that the library has for them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Ids, Indices, Mask, Vectors
from engine.atlas import Atlas, AtlasInputs, genres_without_built_in
from engine.evaluation.probes import TooFewSamplesError
from engine.features import Corpus
from engine.knowledge import GENRE_SETS, indices_in_genre_set

MAX_SAMPLES = 3000
_MAX_PER_FAMILY = 5
_MAX_PLAYLISTS = 60_000


@dataclass(frozen=True)
class Dataset:
    ids: Ids
    corpus: Corpus
    """Without names, which would give genres away."""
    families: NDArray[np.int32]
    ordered: Mask
    genres: dict[str, NDArray[np.intp]]
    """For each kind of label, the genre of each spelling, or -1. None uses the built-in table."""
    playlist_genres: NDArray[np.intp]
    """From a file's genre column, or -1."""
    coverage: float

    @classmethod
    def of(cls, atlas: Atlas, ids: Ids, families: NDArray[np.int32], coverage: float) -> Self:
        # Three hundred snapshots of one playlist must not be most of a task.
        order = np.random.default_rng(0).permutation(len(ids))
        by_family = order[np.argsort(families[order], stable=True)]
        rank = np.arange(len(ids)) - np.searchsorted(families[by_family], families[by_family])
        rows = np.sort(order[np.isin(order, by_family[rank < _MAX_PER_FAMILY])][:_MAX_PLAYLISTS])
        ids, library = ids[rows], atlas.library
        inputs = AtlasInputs.read(library, ids, corpus := library.corpus(ids))
        inputs = replace(inputs, uses_built_in=False)

        unknown = len(GENRE_SETS[atlas.genre_set])
        in_set = np.array(
            [index if index < unknown else -1 for index in indices_in_genre_set(atlas.genre_set)]
        )
        clustered = genres_without_built_in(atlas, inputs).astype(np.intp)
        clustered[clustered == unknown] = -1
        tags, hints = inputs.genres.broad, inputs.hints
        tagged = np.full_like(clustered, -1)
        if tags.nnz:
            tagged = np.where(np.diff(tags.indptr) > 0, in_set[tags.argmax(axis=1)], -1)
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
class Embedding:
    """What is being scored: the dataset's vectors and, unless they were given, their encoder."""

    dataset: Dataset
    vectors: Vectors
    encoder: Callable[[Corpus], Vectors] | None = None

    def encode(self, corpus: Corpus) -> Vectors:
        if self.encoder is None:
            raise TooFewSamplesError("It needs an encoder, and these are only vectors.")
        return self.encoder(corpus)


def sample_rows(qualifies: Mask, limit: int = MAX_SAMPLES) -> Indices:
    """At most `limit` of the rows that qualify, at random, and the same each time."""
    return np.random.default_rng(1).permutation(np.flatnonzero(qualifies))[:limit]
