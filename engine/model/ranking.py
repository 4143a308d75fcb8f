"""Finds and ranks a playlist's neighbours.

The vectors propose about a hundred candidates. Each then gets a score from 0 to 1 that blends:

- the cosine of the two vectors, which sees taste where no track is shared;
- the TF-IDF cosine of their tracks, artists and name words, which sees what really is shared;
- how far its tracks agree with those of the other good candidates, which sorts out flukes.

A candidate must be linked to the playlist, directly or by a chain of playlists that have
something in common. Nothing else counts as a neighbour, however near its vector happens to be.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Vectors
from engine.library.bags import Kind, Rows, places_in, rarity
from engine.library.ragged import row_of_each
from engine.model.shelf import Shelf

_CANDIDATES = 100
_BY_RARE_FEATURE = 20
_BLEND = (0.28, 0.22, 0.5)
_VOTE_TEMPERATURE = 0.15
_LEAST_COSINE = 0.1
"""Below this, vectors alone are no evidence."""

Scores = NDArray[np.float64]


def rank(
    shelves: Sequence[Shelf], bag: Rows, vector: Vectors, k: int, itself: int | None = None
) -> tuple[NDArray[np.int64], Scores]:
    """The ids and scores of at most `k` neighbours of one playlist, best first."""
    trained = shelves[0]
    home = trained.islands[trained.bags.holders_of(bag.keys)]
    ids, cosines, linked, bags = [], [], [], bag
    for number, shelf in enumerate(shelves):
        rows = _candidates(shelf, bag, vector, max(k, _CANDIDATES) + 1)
        rows = rows[shelf.ids[rows] != itself]
        for newer in shelves[number + 1 :]:
            rows = rows[places_in(newer.ids, shelf.ids[rows]) < 0]
        ids.append(shelf.ids[rows])
        cosines.append(shelf.vectors[rows] @ vector)
        linked.append(np.isin(shelf.islands[rows], home))
        bags += shelf.bags.rows(rows)
    id, cosine = np.concatenate(ids), np.clip(np.concatenate(cosines), 0, 1)

    # Row 0 is the playlist itself.
    keys, column = np.unique(bags.keys, return_inverse=True)
    row = row_of_each(bags.offsets)
    weights = np.sqrt(bags.counts, dtype=float)
    weights *= rarity(trained.bags.spread_of(keys), len(trained.ids))[column]
    weights /= np.sqrt(np.bincount(row, weights**2))[row]
    own = np.bincount(column[row == 0], weights[row == 0], len(keys))
    shared = np.bincount(row, weights * own[column], len(id) + 1)[1:]

    real = (shared > 0) | (np.concatenate(linked) & (cosine > _LEAST_COSINE))
    if not real.any():
        return id[:0], shared[:0]
    votes = real * np.exp((cosine + shared - 2) / _VOTE_TEMPERATURE)
    tracks = Kind.TRACK.among(bags.keys) & (row > 0)
    agreement = _agreement(row[tracks] - 1, column[tracks], votes / votes.sum())
    # A twin needs nobody's agreement.
    score = np.dot(_BLEND, [cosine, shared, np.maximum(agreement, shared**2)])
    best = np.flatnonzero(real)[np.lexsort((id[real], -score[real]))][:k]
    return id[best], np.minimum(score[best], 1)


def _candidates(shelf: Shelf, bag: Rows, vector: Vectors, count: int) -> NDArray[np.int64]:
    # Features too rare to have a vector still lead straight to a playlist that holds them.
    rows = shelf.bags.holders_of(bag.keys)[:_BY_RARE_FEATURE].astype(np.int64)
    if vector.any():
        rows = np.append(rows, shelf.index.search(vector[None], count)[0])
    return np.unique(rows[rows >= 0])


def _agreement(row: NDArray[np.int32], track: NDArray[np.intp], votes: Scores) -> Scores:
    """The cosine between each candidate's tracks and the others' tracks, weighted by `votes`."""
    share = np.bincount(row)[row] ** -0.5
    profile = np.bincount(track, share * votes[row])
    with_all = np.bincount(row, share * profile[track], len(votes))
    with_others = np.maximum(with_all - votes, 0)
    agreement: Scores = with_others / (np.linalg.norm(profile) + 1e-12)
    return agreement
