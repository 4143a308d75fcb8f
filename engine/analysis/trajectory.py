"""A playlist from its first track to its last."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Points, Vectors, even_sample
from engine.atlas.atlas import Atlas
from engine.atlas.tracks import TrackArrays
from engine.library.records import Playlist
from engine.library.store import id_of

MAX_COMPARED = 400
_MAX_STOPS = 8
_NOWHERE = np.empty((0, 2), np.float32)


@dataclass(frozen=True)
class Trajectory:
    ordered: bool
    """If not, the tracks stand in the order of their file, which means nothing."""
    genres: list[str]
    """Of each track."""
    trail: Points
    """Where on the map each stretch of tracks would lie, first to last. Empty if not ordered."""


def course_of(atlas: Atlas, playlist: Playlist | int) -> Trajectory:
    id = id_of(playlist)
    source = atlas.traits.source[atlas.rows_of(id)[0]]
    ordered = any(each.id == source and each.ordered for each in atlas.library.sources())
    genres = [atlas.genres[genre] for genre in atlas.genres_of_tracks(id)]
    trail = trail_of(atlas, _tracks_of(atlas, id), id) if ordered else _NOWHERE
    return Trajectory(ordered, genres, trail)


def trail_of(atlas: Atlas, tracks: TrackArrays, itself: int | None = None) -> Points:
    """`itself` is the playlist that the tracks are, if the map has it."""
    if len(tracks) <= (width := max(3, len(tracks) // _MAX_STOPS)):
        return _NOWHERE
    stretches = even_sample(len(tracks) - width + 1, _MAX_STOPS)[:, None] + np.arange(width)
    vectors = atlas.model.encoder.encode(tracks.as_playlist().regrouped(stretches.ravel(), width))
    return _places(atlas, vectors, itself)


def place_of(atlas: Atlas, tracks: TrackArrays) -> Points:
    """Where a playlist of these tracks would lie: one point, or none if all are unknown."""
    return _places(atlas, atlas.model.encode(tracks.as_playlist()), None) if tracks else _NOWHERE


def _places(atlas: Atlas, vectors: Vectors, itself: int | None) -> Points:
    if not len(vectors := vectors[vectors.any(axis=1)]):
        return _NOWHERE
    # Each stretch is close to the playlist itself, which would hold the trail at home.
    return atlas.model.place(vectors, ignoring=itself)


def track_likeness(
    atlas: Atlas, first: Playlist | int, second: Playlist | int
) -> NDArray[np.float32]:
    """The cosine of each track of one with each of the other. NaN where a track has no vector.

    A playlist of more than `MAX_COMPARED` tracks is sampled by `even_sample`.
    """

    def sampled(playlist: Playlist | int) -> tuple[NDArray[np.int64], Vectors]:
        tracks = _tracks_of(atlas, int(atlas.ids[atlas.rows_of(playlist)[0]]))
        tracks = tracks[even_sample(len(tracks), MAX_COMPARED)]
        vectors = tracks.vectors(atlas)
        vectors[~tracks.learnt(atlas.model).any(axis=1)] = np.nan
        return tracks.ids, vectors

    (rows, down), (columns, across) = sampled(first), sampled(second)
    same = (rows[:, None] == columns) & (columns != 0)
    return np.where(same, 1, down @ across.T).astype(np.float32)


def _tracks_of(atlas: Atlas, playlist: int) -> TrackArrays:
    return TrackArrays.from_spellings(atlas.library, atlas.library.entries(playlist))
