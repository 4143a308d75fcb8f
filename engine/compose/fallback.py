"""Decides when a tool should work from the space of songs, and not from similar playlists.

A person's few playlists are too few to vote on what goes with them, and hold nothing new to them.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from engine.atlas import Atlas
from engine.library import Track

if TYPE_CHECKING:
    from engine.songs import SongSpace

_MIN_BUILT_IN = 0.25


def space_without_corpus(atlas: Atlas, tracks: Sequence[Track] | None = None) -> "SongSpace | None":
    """The space of songs, if the library has no corpus and enough of the artists are built in."""
    if not all(source.own for source in atlas.library.sources()):
        return None
    import polars as pl  # slow to import, as are those below

    from engine.knowledge import find_artists
    from engine.songs import open_songs

    if tracks is not None:
        rows = find_artists(pl.Series([track.artist for track in tracks], dtype=pl.String))
        if rows.count() < max(_MIN_BUILT_IN * len(rows), 1):
            return None
    return open_songs(atlas.library, atlas)
