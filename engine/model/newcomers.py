"""Out-of-sample vectors and map positions, for playlists that a model was not trained on."""

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Ids, Points, Vectors, to_unit_length
from engine.encoders import Encoder
from engine.features import Corpus
from engine.model.index import Index
from engine.model.segment import IndexSegment

NEIGHBOURS = 8


def vectors_of(corpus: Corpus, encoder: Encoder, trained: IndexSegment) -> Vectors:
    """Encodes. If no feature of a playlist was learnt, it gets the mean of playlists with them."""
    vectors = encoder.encode(corpus)
    for row in np.flatnonzero(~vectors.any(axis=1)):
        postings = trained.bags.first_postings(corpus.bags.rows(np.array([row])).keys)
        vectors[row] = trained.vectors[postings].sum(axis=0)
    return to_unit_length(vectors)


def build_segment(
    ids: Ids, corpus: Corpus, encoder: Encoder, trained: IndexSegment
) -> IndexSegment:
    vectors = vectors_of(corpus, encoder, trained)
    # Playlists with no vector stay on the rim, grouped by connected component.
    _, first, group = np.unique(corpus.bags.components(), return_index=True, return_inverse=True)
    jitter = 0.015 * rim_positions(ids) * (ids[:, None] * 3**0.5 % 1).astype(np.float32)
    xy = rim_positions(ids[first][group]) + jitter
    components = np.full(len(ids), -1, np.int32)
    known = np.flatnonzero(vectors.any(axis=1))
    for start in range(0, len(known), 10_000):
        rows = known[start : start + 10_000]
        nearest, cosines = trained.index.search(vectors[rows], NEIGHBOURS)
        spacing = len(trained.ids) ** -0.5
        xy[rows] = position_among(trained.xy[nearest], cosines, spacing)
        xy[rows] += 0.1 * spacing * rim_positions(ids[rows])
        components[rows] = trained.components[nearest[:, 0]]
    return IndexSegment(
        ids, vectors, xy, components, Index.build(vectors, seed=0).pack(), corpus.bags
    )


def rim_positions(ids: Ids) -> Points:
    """Positions just outside the unit circle, for playlists that have no vector."""
    angle = ids * np.pi * (3 - 5**0.5)
    radius = 1.04 + 0.03 * (ids * 2**0.5 % 1)
    return np.ascontiguousarray((radius * [np.cos(angle), np.sin(angle)]).T, np.float32)


def position_among(neighbours: Points, cosines: NDArray[np.float32], spacing: float) -> Points:
    """(n, 2) positions in the densest group of each (n, k, 2) row, by kernel density.

    The plain mean of the neighbours could fall between regions.
    """
    distances = np.linalg.norm(neighbours[:, :, None] - neighbours[:, None], axis=3)
    votes = np.exp(
        -distances / (0.02 + spacing)
        + ((cosines - cosines.max(axis=1, keepdims=True)) / 0.05)[:, None]
    )
    group = votes[np.arange(len(votes)), votes.sum(axis=2).argmax(axis=1)] ** 2
    return np.einsum("nk,nkd->nd", group, neighbours) / group.sum(axis=1)[:, None]
