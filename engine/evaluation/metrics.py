"""Metrics for neighbours, playlist continuation and maps.

`neighbours` is always (queries, k) rows of the training corpus. -1 is a missing neighbour, and
scores nothing.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array
from scipy.spatial import KDTree

from engine.arrays import Indices, Points, Vectors, even_sample
from engine.evaluation.splits import Split
from engine.features import Corpus, words_of
from engine.model import Index
from engine.ragged import binary_matrix

MetricValues = NDArray[np.float64]

CUTOFF = 500
"""The length of a ranking in the RecSys Challenge 2018."""


def track_matrix(corpus: Corpus) -> csr_array:
    """(playlists, track ids), with a 1 for each entry."""
    return binary_matrix(corpus.offsets, corpus.track_of[corpus.entries], corpus.track_of.max() + 1)


def overlap(split: Split, neighbours: Indices) -> MetricValues:
    """For each query, the mean of |H ∩ N| / √(|H|·|N|), for its hidden half H and neighbours N."""
    hidden, training = (
        diags_array(np.diff(corpus.offsets) ** -0.5) @ track_matrix(corpus)
        for corpus in (split.hidden, split.training)
    )
    by_rank = [hidden.multiply(training[rows]).sum(axis=1) * (rows >= 0) for rows in neighbours.T]
    return np.asarray(np.mean(by_rank, axis=0))


def name_agreement(split: Split, neighbours: Indices) -> MetricValues:
    """For each query, the share of neighbours whose name has a word of its withheld name."""
    words = [set(words_of(name)) for name in split.training.names] + [set()]
    queries = zip(map(words_of, split.hidden.names), neighbours, strict=True)
    return np.array(
        [np.mean([not words[n].isdisjoint(own) for n in rows]) for own, rows in queries]
    )


def knn_continuation(split: Split, neighbours: Indices, weights: Vectors) -> MetricValues:
    """(queries, 3): `continuation` of the tracks, ranked by the neighbours' weighted votes."""
    starts = np.arange(0, neighbours.size + 1, neighbours.shape[1])
    voters = csr_array(
        ((weights.clip(0) * (neighbours >= 0)).ravel(), neighbours.clip(0).ravel(), starts),
        (len(neighbours), len(split.training)),
    )
    votes = voters @ track_matrix(split.training)
    matrices = votes, track_matrix(split.seen), track_matrix(split.hidden)
    scores = []
    for query in range(len(neighbours)):
        tracks, seen, hidden = (m.indices[m.indptr[query] : m.indptr[query + 1]] for m in matrices)
        counts = votes.data[votes.indptr[query] : votes.indptr[query + 1]]
        ranked = tracks[np.argsort(-counts, stable=True)]
        scores.append(continuation(ranked[~np.isin(ranked, seen)], hidden))
    return np.array(scores)


class Continuation(NamedTuple):
    ndcg: float
    r_precision: float
    clicks: float
    """Pages of ten before the first hit, or 51 if there is no hit."""


def continuation(ranked: Indices, hidden: Indices) -> Continuation:
    """The RecSys Challenge 2018's three scores. R-precision counts tracks alone, not artists."""
    gains, hits = 1 / np.log2(np.arange(2, CUTOFF + 2)), np.isin(ranked[:CUTOFF], hidden)
    return Continuation(
        gains[: len(hits)] @ hits / gains[: len(hidden)].sum(),
        hits[: len(hidden)].sum() / len(hidden),
        int(hits.argmax()) // 10 if hits.any() else CUTOFF // 10 + 1,
    )


def per_family(split: Split, scores: MetricValues) -> MetricValues:
    """The mean of the queries' scores in each family."""
    family = np.unique(split.families, return_inverse=True)[1]
    return np.asarray(np.bincount(family, scores) / np.bincount(family))


def neighbour_preservation(vectors: Vectors, xy: Points, k: int, sample: int = 3000) -> float:
    """The share of a playlist's k nearest vectors that are among its k nearest on the map."""
    rows = even_sample(len(vectors), sample)
    by_vector = Index(vectors).search(vectors[rows], k + 1)[0]
    on_map = KDTree(xy).query(xy[rows], k + 1)[1]
    both = (set(a) & set(b) - {row} for row, a, b in zip(rows, by_vector, on_map, strict=True))
    return float(np.mean([min(len(common), k) for common in both]) / k)
