"""What a listening history adds to a map of songs: play counts, and a place for each year."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Ids, Indices, Mask, Points, indices_in
from engine.library import Library, play_counts, plays_by_year


@dataclass(frozen=True)
class YearMark:
    """The mean place of a year's plays."""

    year: int
    x: float
    y: float


def plays_of_tracks(library: Library, tracks: Ids) -> Ids:
    """How often each of these tracks was played."""
    played, plays = play_counts(library)
    return np.append(plays, 0)[indices_in(played, tracks)]


def mark_years(
    library: Library, tracks: Ids, dot_of_song: Indices, xy: Points, is_placed: Mask
) -> list[YearMark]:
    """Oldest first. Only dots that are `is_placed` count: the place of the others means nothing."""
    dot_of = {
        track: dot
        for track, dot in zip(tracks.tolist(), dot_of_song.tolist(), strict=True)
        if track and dot >= 0 and is_placed[dot]
    }
    marks = []
    for year, (spellings, plays) in plays_by_year(library).items():
        played = library.tracks_and_artists(spellings)[:, 0].tolist()
        dots = np.array([dot_of.get(track, -1) for track in played])
        if (found := dots >= 0).any():
            x, y = np.average(xy[dots[found]], axis=0, weights=plays[found]).tolist()
            marks.append(YearMark(year, x, y))
    return marks
