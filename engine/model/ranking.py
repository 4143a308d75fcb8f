"""Finds and ranks a playlist's neighbours.

Candidate generation takes the 150 nearest vectors. Each then gets a score from 0 to 1 that blends:

- the cosine of the two vectors, which finds similar taste where no track is shared;
- the TF-IDF cosine of their tracks, artists, name words and audio tags, which measures overlap;
- agreement: how well its other tracks match those of the other good candidates, which demotes
  chance matches (pseudo-relevance feedback).

In a small library the vectors hold genres too.

A candidate must have similar genres, or be linked to the playlist, directly or by a chain of
playlists that have something in common. Nothing else counts, however near its vector happens to be.
Nor does one whose score rounds to 0%, unless it shares a track, an artist or a name word.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Ids, Mask, Vectors, indices_in
from engine.features import ArtistGenres, BagRows, FeatureKind, feature_weights, idf
from engine.model.segment import IndexSegment
from engine.ragged import row_of_each

_CANDIDATES = 150
_RARE_FEATURE_CANDIDATES = 20
_SCORE_WEIGHTS = (0.2, 0.22, 0.58)
_MAX_AGREEMENT = 0.4
"""Copies of one playlist agree perfectly, and must not outrank a closer match for that."""
_VOTE_TEMPERATURE = 0.15
_MIN_GENRE_COSINE = 0.15
_MIN_SCORE = 0.005
_ABOVE_CHANCE = 4
"""Unrelated vectors have cosines near 1 / √dimensions. Evidence starts this many times higher."""

NeighbourScores = NDArray[np.float64]


def rank_neighbours(
    segments: Sequence[IndexSegment],
    bag: BagRows,
    vector: Vectors,
    k: int,
    exclude: int | None = None,
    genres: ArtistGenres | None = None,
) -> tuple[Ids, NeighbourScores]:
    """The ids and scores of at most `k` neighbours of one playlist, best first."""
    ids, scores = _rank(segments, bag, vector, k, exclude, genres, scan_from=1)
    # "Nothing in common" must be true, so it is checked by a full scan.
    if not len(ids) and (segments[0].bags.document_frequencies(bag.keys) > 1).any():
        return _rank(segments, bag, vector, k, exclude, genres, scan_from=0)
    return ids, scores


def _rank(
    segments: Sequence[IndexSegment],
    bag: BagRows,
    vector: Vectors,
    k: int,
    exclude: int | None,
    genres: ArtistGenres | None,
    scan_from: int,
) -> tuple[Ids, NeighbourScores]:
    trained = segments[0]
    own_components = trained.components[trained.bags.first_postings(bag.keys)]
    ids, cosines, linked, bags = [], [], [], bag
    for number, segment in enumerate(segments):
        rows = _candidates(segment, bag, vector, max(k, _CANDIDATES) + 1, number >= scan_from)
        rows = rows[segment.ids[rows] != exclude]
        for newer in segments[number + 1 :]:
            rows = rows[indices_in(newer.ids, segment.ids[rows]) < 0]
        ids.append(segment.ids[rows])
        cosines.append(segment.vectors[rows] @ vector)
        linked.append(np.isin(segment.components[rows], own_components))
        bags += segment.bags.rows(rows)
    id, cosine = np.concatenate(ids), np.clip(np.concatenate(cosines), 0, 1)

    # Row 0 is the playlist itself.
    keys, column = np.unique(bags.keys, return_inverse=True)
    row = row_of_each(bags.offsets)
    weights = np.sqrt(bags.counts, dtype=float)
    weights *= (
        idf(trained.bags.document_frequencies(keys), len(trained.ids)) * feature_weights(keys)
    )[column]
    weights /= np.sqrt(np.bincount(row, weights**2))[row]
    own = np.bincount(column[row == 0], weights[row == 0], len(keys))
    shared = np.bincount(row, weights * own[column], len(id) + 1)[1:]

    is_similar = cosine > min(_ABOVE_CHANCE / len(vector) ** 0.5, 0.8)
    is_related = (shared > 0) | (np.concatenate(linked) & is_similar)
    if genres:
        profiles = genres.profiles(bags.offsets, bags.keys, bags.counts)
        is_related |= profiles[1:] @ profiles[[0]].toarray()[0] > _MIN_GENRE_COSINE
    if not is_related.any():
        return id[:0], np.empty(0)
    votes = is_related * np.exp((cosine + shared - 2) / _VOTE_TEMPERATURE)
    tracks = FeatureKind.TRACK.among(bags.keys) & (row > 0)
    agreement = _agreement(row[tracks] - 1, column[tracks], votes / votes.sum(), own == 0)
    agreement = _MAX_AGREEMENT * np.tanh(agreement / _MAX_AGREEMENT)
    # The greater the overlap, the less the agreement term counts.
    score = np.dot(_SCORE_WEIGHTS, [cosine, shared, shared**2 + (1 - shared**2) * agreement])
    shares_identity = (own[column] > 0) & ~FeatureKind.AUDIO_TAG.among(bags.keys)
    is_related &= (score > _MIN_SCORE) | (np.bincount(row, shares_identity, len(id) + 1)[1:] > 0)
    best = np.flatnonzero(is_related)[np.lexsort((id[is_related], -score[is_related]))][:k]
    return id[best], np.minimum(score[best], 1)


def _candidates(
    segment: IndexSegment, bag: BagRows, vector: Vectors, count: int, scan: bool
) -> NDArray[np.int64]:
    # Features with no vector still have postings. In training those were the rarest features,
    # but any number of newcomers may share a feature that is new.
    if scan:
        rows = segment.bags.top_overlapping(bag.keys, count)
    else:
        rows = segment.bags.first_postings(bag.keys)[:_RARE_FEATURE_CANDIDATES].astype(np.int64)
    if vector.any():
        rows = np.append(rows, segment.index.search(vector[None], count)[0])
    return np.unique(rows[rows >= 0])


def _agreement(
    row: NDArray[np.int32], track: NDArray[np.intp], votes: NeighbourScores, mask: Mask
) -> NeighbourScores:
    """Each candidate's cosine with the others, weighted by `votes`, over the tracks in `mask`."""
    share = np.bincount(row)[row] ** -0.5
    profile = np.bincount(track, share * votes[row])
    leave_one_out = (profile[track] - share * votes[row]) * mask[track]
    return np.bincount(row, share * leave_one_out, len(votes)) / (np.linalg.norm(profile) + 1e-12)
