"""Scores for neighbours and for maps."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array
from scipy.spatial import KDTree

from engine.arrays import Points, Vectors, even_sample
from engine.evaluation.splits import Split
from engine.features.corpus import Corpus
from engine.features.words import words_of
from engine.model.index import Index
from engine.ragged import binary_matrix

Found = NDArray[np.int64]
"""(queries, k) rows of the training corpus. -1 is a neighbour not given, and scores nothing."""
Scores = NDArray[np.float64]


def track_matrix(corpus: Corpus) -> csr_array:
    """(playlists, tracks)."""
    return binary_matrix(corpus.offsets, corpus.track_of[corpus.entries], corpus.track_of.max() + 1)


def overlap(split: Split, found: Found) -> Scores:
    """For each query, the mean of |H ∩ N| / √(|H|·|N|) over its neighbours N."""
    hidden, training = (
        diags_array(np.diff(corpus.offsets) ** -0.5) @ track_matrix(corpus)
        for corpus in (split.hidden, split.training)
    )
    by_rank = [hidden.multiply(training[rows]).sum(axis=1) * (rows >= 0) for rows in found.T]
    return np.asarray(np.mean(by_rank, axis=0))


def name_agreement(split: Split, found: Found) -> Scores:
    """For each query, the share of neighbours whose name has a word of its withheld name."""
    words = [set(words_of(name)) for name in split.training.names] + [set()]
    queries = zip(map(words_of, split.hidden.names), found, strict=True)
    return np.array(
        [np.mean([not words[n].isdisjoint(own) for n in rows]) for own, rows in queries]
    )


def ndcg(split: Split, found: Found, weights: Vectors, most: int = 500) -> Scores:
    """For each query, as in the RecSys Challenge 2018, of its neighbours' votes."""
    starts = np.arange(0, found.size + 1, found.shape[1])
    voters = csr_array(
        ((weights.clip(0) * (found >= 0)).ravel(), found.clip(0).ravel(), starts),
        (len(found), len(split.training)),
    )
    votes, seen, hidden = (
        voters @ track_matrix(split.training),
        track_matrix(split.seen),
        track_matrix(split.hidden),
    )
    scores = []
    for query in range(len(found)):
        tracks, had, wanted = (
            m.indices[m.indptr[query] : m.indptr[query + 1]] for m in (votes, seen, hidden)
        )
        ranked = tracks[
            np.argsort(-votes.data[votes.indptr[query] : votes.indptr[query + 1]], stable=True)
        ]
        scores.append(continuation(ranked[~np.isin(ranked, had)], wanted, most).ndcg)
    return np.array(scores)


class Continuation(NamedTuple):
    ndcg: float
    r_precision: float
    clicks: float
    """Pages of ten before the first hit. It is one more than there are, if none has a hit."""


def continuation(
    ranked: NDArray[np.integer], hidden: NDArray[np.integer], most: int = 500
) -> Continuation:
    """The RecSys Challenge 2018's three scores. R-precision counts tracks alone, not artists."""
    gains, hits = 1 / np.log2(np.arange(2, most + 2)), np.isin(ranked[:most], hidden)
    return Continuation(
        gains[: len(hits)] @ hits / gains[: len(hidden)].sum(),
        hits[: len(hidden)].sum() / len(hidden),
        int(hits.argmax()) // 10 if hits.any() else most // 10 + 1,
    )


def per_family(split: Split, scores: Scores) -> Scores:
    family = np.unique(split.families, return_inverse=True)[1]
    return np.asarray(np.bincount(family, scores) / np.bincount(family))


def kept(vectors: Vectors, xy: Points, k: int, sample: int = 3000) -> float:
    """The share of a playlist's k nearest vectors that are among its k nearest on the map."""
    rows = even_sample(len(vectors), sample)
    truly = Index(vectors).search(vectors[rows], k + 1)[0]
    shown = KDTree(xy).query(xy[rows], k + 1)[1]
    both = (set(a) & set(b) - {row} for row, a, b in zip(rows, truly, shown, strict=True))
    return float(np.mean([min(len(common), k) for common in both]) / k)
