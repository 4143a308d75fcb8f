"""Writes tracks as a playlist file, in the format that the file's ending names."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from engine.errors import PlayscapeError
from engine.formats import Song, id_at, links_to, playlist_writers
from engine.library.outputs import open_output
from engine.library.records import Track


def export_playlist(name: str, tracks: Sequence[Track], file: str | os.PathLike[str]) -> None:
    target = Path(file).expanduser()
    writers = {suffix: writer for writer in playlist_writers() for suffix in writer.suffixes}
    if (writer := writers.get(target.suffix.lower())) is None:
        raise PlayscapeError(f"{file}: the name must end in one of {', '.join(writers)}")
    songs = list(map(_song, tracks))
    nameless = sum(not (song.label or song.locations) for song in songs)
    if nameless and not writer.holds_bare_ids:
        raise PlayscapeError(
            f"Only CSV can hold tracks that have nothing but an id ({nameless} here)"
        )
    with open_output(target) as stream:
        text = writer.write(" ".join(name.split()) or target.stem, songs)
        stream.write(text.encode(errors="replace"))


def _song(track: Track) -> Song:
    ids = track.source_ids
    link = next(iter(links_to(ids)), None)
    # A bare id means nothing outside its source, so it is only for a track that has no name.
    others = (
        id for id in ids if not track.title or re.match(r"(?!spotify)\w+:|[0-9a-f-]{36}$", id)
    )
    id = id_at(link) if link else next(others, None)
    return Song(
        track.artist, track.title, track.album, track.isrc, track.duration_ms, track.path, link, id
    )
