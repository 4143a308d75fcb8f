"""A JSON list with one flat object for each track, as Soundiiz writes it."""

from typing import Any

from engine.errors import OtherFileError
from engine.formats.base import Format
from engine.formats.columns import TRACK_COLUMNS, detect_columns
from engine.formats.context import ParseContext


def recognises(context: ParseContext) -> bool:
    """Raises for Google's activity log, which has such rows too."""
    match context.json:
        case [{"titleUrl": _} | {"header": _}, *_]:
            cause = "it is Google's activity log, and holds no playlists"
            raise OtherFileError(str(context.file), cause)
        case [dict(first), *_]:
            return {"artist", "title"} <= detect_columns(list(first)).keys()
    return False


def read(context: ParseContext) -> None:
    builder, rows = context.builder, context.json
    header = list(dict.fromkeys(key for row in rows for key in row))
    keys = {column: header[index] for column, index in detect_columns(header).items()}
    playlists: dict[tuple[object, object], list[dict[str, Any]]] = {}
    for row in rows:
        if row.get("type") in ("album", "artist") and "album" not in row:
            builder.passed_over["rows for albums or artists"] += 1
            continue
        fields = {column: row.get(key) for column, key in keys.items()}
        heading = fields.get("playlist_name", context.file.stem), fields.get("playlist_id")
        playlists.setdefault(heading, []).append(fields)
    for heading, tracks in playlists.items():
        builder.begin(*heading)
        for track in tracks:
            builder.add(**{column: _flat(track.get(column)) for column in TRACK_COLUMNS})


def _flat(value: object) -> object:
    if isinstance(value, list):
        return "; ".join(str(_flat(each)) for each in value[:100] if not isinstance(each, list))
    return value.get("name") if isinstance(value, dict) else value


FORMAT: Format = Format("JSON rows", (".json",), "json", recognises, read)
