"""Candidate generation by neighbourhood voting, as in user-based collaborative filtering.

Similar playlists vote for their tracks. A neighbourhood is a few hundred playlists at most, so no
tool's work grows with the library.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from engine.arrays import Ids, Indices, Vectors, indices_in
from engine.atlas import Atlas, TrackArrays
from engine.compose.wishes import DEFAULT_ADVENTURE, Wishes
from engine.errors import PlayscapeError
from engine.features import FeatureKind
from engine.library import tracks_with_files
from engine.query import unit_vector
from engine.ragged import offsets_of, row_of_each

Scores = NDArray[np.float64]

_LONG_PLAYLIST = 200
"""The votes of a playlist with more tracks than this are damped."""
_VOTE_SMOOTHING = 1e-3
_DUPLICATE_DISTANCE = 0.04
"""Playlists whose cosine is about this close to 1 count as copies."""
_NEAREST_OWNED = 300
_MIN_Z_SCORE = 2.5
_POPULARITY_WEIGHT, _KNOWN_ARTIST_WEIGHT, _KEPT_WEIGHT, _REJECTED_WEIGHT = 1.0, 5.0, 1.5, 2.5


class Neighbourhood:
    """Some playlists, with their features as sparse matrices."""

    def __init__(self, atlas: Atlas, ids: Ids) -> None:
        self.atlas, self.ids, self.vectors = atlas, ids, atlas.model.vectors_of(ids)
        self.bags = bags = atlas.model.bags_of(ids)
        self.keys, self.columns = np.unique(bags.keys, return_inverse=True)
        """The distinct feature keys, and the index among them of each feature in `bags`."""
        is_track = FeatureKind.TRACK.among(bags.keys)
        held = np.ones(is_track.sum()), self.columns[is_track], offsets_of(is_track)[bags.offsets]
        self.incidence = csr_array(held, (len(ids), len(self.keys)))
        """(playlists, keys): 1 where the playlist has that track."""
        self.lengths = np.maximum(np.diff(self.incidence.indptr), 1)

    @cached_property
    def duplicate_weights(self) -> Scores:
        """A weight for each playlist, such that copies (dated snapshots, say) add up to 1."""
        return 1 / np.maximum(
            np.exp((self.vectors @ self.vectors.T - 1) / _DUPLICATE_DISTANCE).sum(axis=1), 1
        )

    @cached_property
    def idf(self) -> NDArray[np.float32]:
        """The idf of each key, and 0 for words of names."""
        return self.atlas.model.idf(self.keys) * ~FeatureKind.WORD.among(self.keys)

    @cached_property
    def tf_idf(self) -> csr_array:
        """(playlists, keys), with rows of unit length."""
        row = row_of_each(self.bags.offsets)
        weights = np.sqrt(self.bags.counts, dtype=float) * self.idf[self.columns]
        weights /= np.sqrt(np.bincount(row, weights**2))[row] + 1e-9
        return csr_array((weights, self.columns, self.bags.offsets), self.incidence.shape)

    def shared_with(self, tracks: TrackArrays) -> Scores:
        """Each playlist's TF-IDF cosine with the tracks and their artists, up to one factor."""
        keys = np.append(
            FeatureKind.TRACK.keys(tracks.ids), FeatureKind.ARTIST.keys(tracks.artists)
        )
        places = indices_in(self.keys, keys)
        counts = np.bincount(places[places >= 0], minlength=len(self.keys))
        return self.tf_idf @ (counts**0.5 * self.idf)

    def votes(self, weights: Scores) -> Scores:
        """(keys + 1): the log of each track's share of the playlists' `weights`.

        The extra last value is that of a track with no votes, so that column -1 can index it.
        """
        weights = weights * np.minimum(_LONG_PLAYLIST / self.lengths, 1) ** 0.5
        return np.log(
            np.append(weights @ self.incidence, 0) / (weights.sum() + 1e-30) + _VOTE_SMOOTHING
        )

    def candidates(self, votes: Scores, vector: Vectors, most: int, wishes: Wishes) -> "Candidates":
        """The tracks with the most votes. An owned track may also get in by its vector."""
        model, columns = self.atlas.model, np.flatnonzero(FeatureKind.TRACK.among(self.keys))
        extra = np.empty(0, np.int64)
        if wishes.new_to_me:
            columns = columns[~np.isin(self.keys[columns], own_keys(self.atlas))]
        if wishes.owned:
            mine, vectors = owned(self.atlas)
            columns = columns[np.isin(FeatureKind.numbers(self.keys[columns]), mine.ids)]
            cosines = vectors @ vector
            nearest = np.argsort(-cosines)[: min(most, _NEAREST_OWNED)]
            extra = mine.ids[nearest[cosines[nearest] > _MIN_Z_SCORE / len(vector) ** 0.5]]
        best = columns[np.argsort(-votes[columns], stable=True)[:most]]
        ids = np.union1d(FeatureKind.numbers(self.keys[best]), extra)
        tracks = TrackArrays.from_spellings(self.atlas.library, ids)
        columns = indices_in(self.keys, FeatureKind.TRACK.keys(ids))
        log_popularity = np.log(np.maximum(tracks.document_frequency(model), 1))
        return Candidates(tracks, columns, tracks.embeddings(model), log_popularity, votes[columns])

    def evidence(self, columns: Indices, weights: Scores) -> list[str]:
        """For each column, text that names a playlist with that track and counts the others."""
        held = self.incidence[:, columns].toarray() * (columns >= 0)
        heaviest = self.atlas.library.playlists(
            self.ids[(held.T * (weights + 1e-30)).argmax(axis=1)]
        )
        others = held.sum(axis=0).astype(int) - 1
        return [
            f"“{playlist.label}”" + f" and {more:,} more" * (more > 0) if more >= 0 else ""
            for playlist, more in zip(heaviest, others.tolist(), strict=True)
        ]


@dataclass(frozen=True)
class Candidates:
    """Tracks that could be suggested. Each array has one row for each."""

    tracks: TrackArrays
    columns: Indices
    """Its index among the neighbourhood's keys, or -1."""
    embeddings: Vectors
    log_popularity: Scores
    """The log of the number of playlists that hold it."""
    scores: Scores
    """Log odds."""

    def __getitem__(self, places: Indices | NDArray[np.bool_]) -> "Candidates":
        return Candidates(*(column[places] for column in vars(self).values()))

    def plus(self, scores: Scores) -> "Candidates":
        return replace(self, scores=self.scores + scores)

    def ranked(self) -> "Candidates":
        return self[np.argsort(-self.scores, stable=True)]

    @property
    def shares(self) -> Scores:
        """The scores from 0 to 1, relative to the best."""
        return np.exp(self.scores - self.scores.max(initial=-np.inf))

    def steered(self, atlas: Atlas, wishes: Wishes, known: TrackArrays) -> "Candidates":
        """Rescored by adventure, and by Rocchio feedback from kept and rejected tracks.

        The artists of `known` count as familiar.
        """
        is_known = self.tracks.by_artists_of(known)
        scores = (DEFAULT_ADVENTURE - wishes.adventure) * (
            _POPULARITY_WEIGHT * self.log_popularity + _KNOWN_ARTIST_WEIGHT * is_known
        )
        centre = unit_vector(self.shares @ self.embeddings)
        for rated, weight in ((wishes.kept, _KEPT_WEIGHT), (wishes.rejected, -_REJECTED_WEIGHT)):
            if rated:
                # What a track shares with all the candidates is not why it was kept or rejected.
                vectors = TrackArrays.of(rated).embeddings(atlas.model)
                cosines = self.embeddings @ (vectors - np.outer(vectors @ centre, centre)).T
                scores += weight * cosines.max(axis=1).clip(0)
        return self.plus(scores)


_owned_cache: WeakKeyDictionary[Atlas, tuple[object, TrackArrays, Vectors]] = WeakKeyDictionary()


def owned(atlas: Atlas) -> tuple[TrackArrays, Vectors]:
    """The tracks that the person owns, and their embeddings. Cached, since it scans the library."""
    state = atlas.library.revision, atlas.library.own_sources()
    if atlas not in _owned_cache or _owned_cache[atlas][0] != state:
        tracks = TrackArrays.from_spellings(atlas.library, _owned_ids(atlas))
        _owned_cache[atlas] = state, tracks, tracks.embeddings(atlas.model)
    return _owned_cache[atlas][1:]


def own_keys(atlas: Atlas) -> Ids:
    """The feature keys of the person's own playlists and listening sessions, with repeats."""
    return atlas.model.bags_of(atlas.ids[atlas.from_sources(atlas.library.own_sources())]).keys


def _owned_ids(atlas: Atlas) -> Ids:
    """The tracks with a file or, if none has one, those of the person's own playlists."""
    library = atlas.library
    if len(ids := tracks_with_files(library)):
        return ids
    keys = own_keys(atlas)
    if not FeatureKind.TRACK.among(keys).any():
        raise PlayscapeError(
            "No track has a file, and no source is marked as your own. Import your playlists,"
            " or ask for more than the music that you own."
        )
    return FeatureKind.numbers(np.unique(keys[FeatureKind.TRACK.among(keys)]))
