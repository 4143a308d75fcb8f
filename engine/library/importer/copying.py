"""Copies playlists from the sample into the user's own library, by their tracks' names."""

from collections.abc import Sequence
from pathlib import Path
from uuid import uuid4

from engine.errors import PlayscapeError
from engine.library.notes import checked_name
from engine.library.records import Playlist, Track
from engine.library.schema import select_ids
from engine.library.store import Library

_SOURCE, _LOCATION = "Made from the sample", "playscape:from-sample"
_COPIED = "playlists-copied"
"""A file in the sample's folder, which says that its saved playlists were copied out."""


def copy_playlist(library: Library, name: str, tracks: Sequence[Track]) -> Playlist:
    """Adds a new playlist of another library's tracks. It never replaces one.

    The sample's genres, years and tempos are model-written, so they are not copied.
    """
    # polars is slow to import.
    import polars as pl

    from engine.formats import Collector, clean_text
    from engine.library.importer.files import import_parsed

    if not tracks:
        raise PlayscapeError("A playlist needs at least one track")
    source_id = f"made-{uuid4().hex[:12]}"
    rows = pl.DataFrame({
        "playlist_id": source_id,
        "playlist_name": checked_name(name),
        "position": range(len(tracks)),
        "artist": [track.artist for track in tracks],
        "title": [track.title for track in tracks],
    })  # fmt: skip
    collector = Collector(_SOURCE)
    collector.add(clean_text(rows.with_row_index("row")))
    import_parsed(library, _SOURCE, _LOCATION, collector.finish())
    return library.playlists(library.with_source_id(source_id))[0]


def copy_saved_playlists(sample_folder: Path, library: Library) -> list[Playlist]:
    """Copies, once, the playlists that Playscape 0.2.0 saved into the sample."""
    marker = sample_folder / _COPIED
    if marker.exists() or library.simulated or not (sample_folder / "library.sqlite").exists():
        return []
    with Library(sample_folder) as sample:
        query = """SELECT playlist.id FROM source JOIN playlist ON source = source.id
                   WHERE NOT simulated ORDER BY playlist.id"""
        copies = [
            copy_playlist(library, playlist.name, sample.tracks(playlist))
            for playlist in sample.playlists(select_ids(sample.db, query))
        ]
    marker.touch()
    return copies
