"""Some playlists that vote for their tracks. Every tool finds its candidates in such a crowd.

A crowd is a few hundred playlists at most, so no tool's work grows with the library.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from engine.arrays import Vectors, indices_in
from engine.atlas.atlas import Atlas
from engine.atlas.tracks import Ids, Places, TrackArrays
from engine.compose.wishes import USUAL_ADVENTURE, Wishes
from engine.errors import PlayscapeError
from engine.features.bags import FeatureKind
from engine.library.queries import tracks_with_files
from engine.query.text_search import direction
from engine.ragged import offsets_of, row_of_each

Scores = NDArray[np.float64]

_LONG = 200
"""A playlist with more tracks than this has less of a say for each."""
_NO_VOTES = 1e-3
_COPY = 0.04
"""Playlists whose cosine is about this close to 1 count as copies."""
_NEAREST_OWNED = 300
_ABOVE_CHANCE = 2.5
_POPULARITY_WEIGHT, _KNOWN_ARTIST, _TOWARD_KEPT, _FROM_REJECTED = 1.0, 5.0, 1.5, 2.5


class Neighbourhood:
    def __init__(self, atlas: Atlas, ids: Ids) -> None:
        self.atlas, self.ids, self.vectors = atlas, ids, atlas.model.vectors_of(ids)
        self.bags = bags = atlas.model.bags_of(ids)
        self.keys, self.columns = np.unique(bags.keys, return_inverse=True)
        """Of all their features, and the place there of each in `bags`."""
        is_track = FeatureKind.TRACK.among(bags.keys)
        held = np.ones(is_track.sum()), self.columns[is_track], offsets_of(is_track)[bags.offsets]
        self.holds = csr_array(held, (len(ids), len(self.keys)))
        """(playlists, keys), for tracks alone."""
        self.lengths = np.maximum(np.diff(self.holds.indptr), 1)

    @cached_property
    def duplicate_weights(self) -> Scores:
        """Copies of a playlist, such as its dated snapshots, share one voice."""
        return 1 / np.maximum(np.exp((self.vectors @ self.vectors.T - 1) / _COPY).sum(axis=1), 1)

    @cached_property
    def idf(self) -> NDArray[np.float32]:
        """Of each key. Words of names count for nothing."""
        return self.atlas.model.idf(self.keys) * ~FeatureKind.WORD.among(self.keys)

    @cached_property
    def tf_idf(self) -> csr_array:
        """(playlists, keys), with rows of unit length."""
        row = row_of_each(self.bags.offsets)
        weights = np.sqrt(self.bags.counts, dtype=float) * self.idf[self.columns]
        weights /= np.sqrt(np.bincount(row, weights**2))[row] + 1e-9
        return csr_array((weights, self.columns, self.bags.offsets), self.holds.shape)

    def shared_with(self, tracks: TrackArrays) -> Scores:
        """Each playlist's TF-IDF cosine with the tracks and their artists, up to one factor."""
        keys = np.append(
            FeatureKind.TRACK.keys(tracks.ids), FeatureKind.ARTIST.keys(tracks.artists)
        )
        places = indices_in(self.keys, keys)
        counts = np.bincount(places[places >= 0], minlength=len(self.keys))
        return self.tf_idf @ (counts**0.5 * self.idf)

    def votes(self, weights: Scores) -> Scores:
        """For each key, the log of its share of the weights. One more, at -1, has no votes."""
        weights = weights * np.minimum(_LONG / self.lengths, 1) ** 0.5
        return np.log(np.append(weights @ self.holds, 0) / (weights.sum() + 1e-30) + _NO_VOTES)

    def candidates(
        self, votes: Scores, vector: Vectors, most: int, only_owned: bool
    ) -> "Candidates":
        """The tracks with the most votes. An owned track may also get in by its vector."""
        model, columns = self.atlas.model, np.flatnonzero(FeatureKind.TRACK.among(self.keys))
        extra = np.empty(0, np.int64)
        if only_owned:
            mine, vectors = owned(self.atlas)
            columns = columns[np.isin(FeatureKind.numbers(self.keys[columns]), mine.ids)]
            cosines = vectors @ vector
            nearest = np.argsort(-cosines)[: min(most, _NEAREST_OWNED)]
            extra = mine.ids[nearest[cosines[nearest] > _ABOVE_CHANCE / len(vector) ** 0.5]]
        best = columns[np.argsort(-votes[columns], stable=True)[:most]]
        ids = np.union1d(FeatureKind.numbers(self.keys[best]), extra)
        tracks = TrackArrays.from_spellings(self.atlas.library, ids)
        columns = indices_in(self.keys, FeatureKind.TRACK.keys(ids))
        log_popularity = np.log(np.maximum(tracks.document_frequency(model), 1))
        return Candidates(tracks, columns, tracks.learnt(model), log_popularity, votes[columns])

    def evidence(self, columns: Places, weights: Scores) -> list[str]:
        """For each column, words that say which of the playlists hold it. Empty if none does."""
        held = self.holds[:, columns].toarray() * (columns >= 0)
        loudest = self.atlas.library.playlists(
            self.ids[(held.T * (weights + 1e-30)).argmax(axis=1)]
        )
        others = held.sum(axis=0).astype(int) - 1
        return [
            f"“{playlist.label}”" + f" and {more:,} more" * (more > 0) if more >= 0 else ""
            for playlist, more in zip(loudest, others.tolist(), strict=True)
        ]


@dataclass(frozen=True)
class Candidates:
    """Candidates, with one row of each array apiece."""

    tracks: TrackArrays
    columns: Places
    """In the crowd, or -1."""
    learnt: Vectors
    log_popularity: Scores
    """The log of the number of playlists that hold it."""
    scores: Scores
    """Logs of odds, so 1 more is e times as likely."""

    def __getitem__(self, places: Places | NDArray[np.bool_]) -> "Candidates":
        return Candidates(*(column[places] for column in vars(self).values()))

    def plus(self, scores: Scores) -> "Candidates":
        return replace(self, scores=self.scores + scores)

    def ranked(self) -> "Candidates":
        return self[np.argsort(-self.scores, stable=True)]

    @property
    def shares(self) -> Scores:
        """Scores from 0 to 1."""
        return np.exp(self.scores - self.scores.max(initial=-np.inf))

    def steered(self, atlas: Atlas, wishes: Wishes, known: TrackArrays) -> "Candidates":
        """As the wishes would have it. The artists of `known` are the familiar ones."""
        is_known = self.tracks.by_artists_of(known)
        scores = (USUAL_ADVENTURE - wishes.adventure) * (
            _POPULARITY_WEIGHT * self.log_popularity + _KNOWN_ARTIST * is_known
        )
        centre = direction(self.shares @ self.learnt)
        for judged, weight in ((wishes.kept, _TOWARD_KEPT), (wishes.rejected, -_FROM_REJECTED)):
            if judged:
                # What a track shares with all the candidates is not why it was kept or rejected.
                vectors = TrackArrays.of(judged).learnt(atlas.model)
                cosines = self.learnt @ (vectors - np.outer(vectors @ centre, centre)).T
                scores += weight * cosines.max(axis=1).clip(0)
        return self.plus(scores)


_found: WeakKeyDictionary[Atlas, tuple[object, TrackArrays, Vectors]] = WeakKeyDictionary()


def owned(atlas: Atlas) -> tuple[TrackArrays, Vectors]:
    """The tracks, and their learnt vectors. Finding them reads every spelling, so they are kept."""
    state = atlas.library.revision, atlas.library.own_sources()
    if atlas not in _found or _found[atlas][0] != state:
        tracks = TrackArrays.from_spellings(atlas.library, _owned_ids(atlas))
        _found[atlas] = state, tracks, tracks.learnt(atlas.model)
    return _found[atlas][1:]


def _owned_ids(atlas: Atlas) -> Ids:
    """Those with a file. Somebody who only streams has none, and owns their own playlists."""
    library = atlas.library
    if len(ids := tracks_with_files(library)):
        return ids
    keys = atlas.model.bags_of(atlas.ids[atlas.from_sources(library.own_sources())]).keys
    if not FeatureKind.TRACK.among(keys).any():
        raise PlayscapeError(
            "No track has a file, and no source is marked as your own. Import your playlists,"
            " or ask for more than the music that you own."
        )
    return FeatureKind.numbers(np.unique(keys[FeatureKind.TRACK.among(keys)]))
