"""Slices of Spotify's Million Playlist Dataset."""

import json
from typing import Any

import polars as pl

from engine.errors import BadFileError
from engine.formats.collector import NO_TRACK, Collector, Playlists, RowError, tidy
from engine.formats.files import InputFile

MAX_BYTES = 256 << 20

_TRACK_FIELDS = {
    "position": "pos",
    "track_id": "track_uri",
    "artist": "artist_name",
    "title": "track_name",
    "album": "album_name",
    "duration_ms": "duration_ms",
}


def read(file: InputFile) -> Playlists:
    playlists = _playlists(file)
    # An empty playlist takes one blank row, so that the collector hears of it.
    rows = [
        (number, playlist, track or {})
        for number, playlist in enumerate(playlists, start=1)
        for track in playlist["tracks"] or [None]
    ]
    columns = {
        "playlist_id": [_text(playlist.get("pid", f"#{number}")) for number, playlist, _ in rows],
        "playlist_name": [_text(playlist.get("name")) for _, playlist, _ in rows],
    }
    for column, field in _TRACK_FIELDS.items():
        columns[column] = [_text(track.get(field)) for _, _, track in rows]

    collector = Collector(file.stem)
    try:
        table = pl.DataFrame(columns, schema=dict.fromkeys(columns, pl.String))
        collector.add(tidy(table.with_row_index("row")))
    except RowError as error:
        raise BadFileError(str(file), str(error), f"playlist {rows[error.row][0]}") from error
    found = collector.finish(keep_empty=True)
    found.skipped[NO_TRACK] -= sum(not playlist["tracks"] for playlist in playlists)
    return found


def _playlists(file: InputFile) -> list[dict[str, Any]]:
    with file.open() as stream:
        content = stream.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise BadFileError(str(file), f"a JSON file may be at most {MAX_BYTES >> 20} MB")
    try:
        document = json.loads(content)
    except json.JSONDecodeError as error:
        cause = f"it is not valid JSON ({error.msg})"
        raise BadFileError(str(file), cause, f"line {error.lineno}") from error
    except RecursionError as error:
        raise BadFileError(str(file), "the JSON is nested too deeply") from error
    except ValueError as error:
        raise BadFileError(str(file), f"it is not valid JSON ({error})") from error

    playlists = document.get("playlists") if isinstance(document, dict) else None
    if not isinstance(playlists, list):
        raise BadFileError(str(file), "this JSON is not a Million Playlist Dataset slice")
    for number, playlist in enumerate(playlists, start=1):
        tracks = playlist.get("tracks") if isinstance(playlist, dict) else None
        if not isinstance(tracks, list) or not all(isinstance(t, dict | None) for t in tracks):
            cause = "it has no list of tracks, as a Million Playlist Dataset slice does"
            raise BadFileError(str(file), cause, f"playlist {number}")
    return playlists


def _text(value: object) -> str | None:
    # JSON can spell half of a surrogate pair, which no text column can hold.
    return None if value is None else str(value).encode(errors="replace").decode()
