"""A JSON list with one flat object for each track, as Soundiiz writes it."""

from typing import Any

from engine.formats.columns import TRACK_COLUMNS, recognise
from engine.formats.inputs import InputFile
from engine.formats.listing import Listing


def read(rows: list[dict[str, Any]], file: InputFile, listing: Listing) -> None:
    header = list(dict.fromkeys(key for row in rows for key in row))
    keys = {column: header[place] for column, place in recognise(header).items()}
    playlists: dict[tuple[object, object], list[dict[str, Any]]] = {}
    for row in rows:
        if row.get("type") in ("album", "artist") and "album" not in row:
            listing.passed_over["rows for albums or artists"] += 1
            continue
        said = {column: row.get(key) for column, key in keys.items()}
        heading = said.get("playlist_name", file.stem), said.get("playlist_id")
        playlists.setdefault(heading, []).append(said)
    for heading, tracks in playlists.items():
        listing.begin(*heading)
        for track in tracks:
            listing.add(**{column: _flat(track.get(column)) for column in TRACK_COLUMNS})


def _flat(value: object) -> object:
    if isinstance(value, list):
        return "; ".join(str(_flat(each)) for each in value[:100] if not isinstance(each, list))
    return value.get("name") if isinstance(value, dict) else value
