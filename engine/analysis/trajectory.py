"""A playlist's trajectory over the map, and the track-by-track similarity of two playlists."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Ids, Points, Vectors, even_sample
from engine.atlas import Atlas, TrackArrays
from engine.library import Playlist, id_of

MAX_COMPARED = 400
_MAX_POINTS = 8
_NO_POINTS = np.empty((0, 2), np.float32)


@dataclass(frozen=True)
class Trajectory:
    ordered: bool
    """False if the source's track order means nothing."""
    genres: list[str]
    """The genre of each track."""
    trail: Points
    """The map position of each window of tracks, first to last. Empty if not ordered."""


def course_of(atlas: Atlas, playlist: Playlist | int) -> Trajectory:
    id = id_of(playlist)
    source = atlas.traits.source[atlas.rows_of(id)[0]]
    ordered = any(each.id == source and each.ordered for each in atlas.library.sources())
    genres = [atlas.genres[genre] for genre in atlas.genres_of_tracks(id)]
    trail = trail_of(atlas, _tracks_of(atlas, id), id) if ordered else _NO_POINTS
    return Trajectory(ordered, genres, trail)


def trail_of(atlas: Atlas, tracks: TrackArrays, playlist_id: int | None = None) -> Points:
    """Map positions of sliding windows over the tracks, ignoring their own `playlist_id`."""
    if len(tracks) <= (width := max(3, len(tracks) // _MAX_POINTS)):
        return _NO_POINTS
    windows = even_sample(len(tracks) - width + 1, _MAX_POINTS)[:, None] + np.arange(width)
    vectors = atlas.model.encoder.encode(
        tracks.as_playlist().group_spellings(windows.ravel(), width)
    )
    return _project(atlas, vectors, playlist_id)


def map_position(atlas: Atlas, tracks: TrackArrays) -> Points:
    """Where a playlist of these tracks would lie: one point, or none if all are unknown."""
    return _project(atlas, atlas.model.encode(tracks.as_playlist()), None) if tracks else _NO_POINTS


def _project(atlas: Atlas, vectors: Vectors, playlist_id: int | None) -> Points:
    if not len(vectors := vectors[vectors.any(axis=1)]):
        return _NO_POINTS
    # Every window is near its own playlist, which would pull the whole trail to that point.
    return atlas.model.place(vectors, ignoring=playlist_id)


def track_likeness(
    atlas: Atlas, first: Playlist | int, second: Playlist | int
) -> NDArray[np.float32]:
    """(first, second): the cosine similarity of each pair of tracks. NaN without a vector.

    A playlist of more than `MAX_COMPARED` tracks is sampled by `even_sample`.
    """

    def sampled(playlist: Playlist | int) -> tuple[Ids, Vectors]:
        tracks = _tracks_of(atlas, int(atlas.ids[atlas.rows_of(playlist)[0]]))
        tracks = tracks[even_sample(len(tracks), MAX_COMPARED)]
        vectors = tracks.vectors(atlas)
        vectors[~tracks.embeddings(atlas.model).any(axis=1)] = np.nan
        return tracks.ids, vectors

    (rows, row_vectors), (columns, column_vectors) = sampled(first), sampled(second)
    same = (rows[:, None] == columns) & (columns != 0)
    return np.where(same, 1, row_vectors @ column_vectors.T).astype(np.float32)


def _tracks_of(atlas: Atlas, playlist: int) -> TrackArrays:
    return TrackArrays.from_spellings(atlas.library, atlas.library.entries(playlist))
