"""JSPF, which is XSPF as JSON."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from engine.formats.base import Format, Song, Writer
from engine.formats.context import ParseContext
from engine.formats.entries import add_entry, milliseconds
from engine.formats.links import id_at

_ISRC = ("urn:isrc:", "isrc:")


def recognises(context: ParseContext) -> bool:
    return isinstance(context.json, dict) and isinstance(context.json.get("playlist"), dict)


def read(context: ParseContext) -> None:
    add_playlist(context, context.json["playlist"])


def add_playlist(context: ParseContext, playlist: Mapping[str, Any]) -> None:
    context.builder.begin(
        playlist.get("title") or context.file.stem, id=_first(playlist.get("identifier"))
    )
    for track in playlist.get("track") or ():
        track = track or {}
        locations, identifiers = _all(track.get("location")), _all(track.get("identifier"))
        add_entry(
            context,
            _first(locations),
            artist=track.get("creator"),
            title=track.get("title"),
            album=track.get("album"),
            duration_ms=milliseconds(track.get("duration"), 1),
            track_id=_first([id_at(each) for each in identifiers + locations]),
            isrc=_first([each[-12:] for each in identifiers if each.lower().startswith(_ISRC)]),
        )


def fields_of(song: Song) -> dict[str, Any]:
    """In the order of the XSPF schema."""
    fields = {
        "location": song.locations,
        "identifier": _all([song.link, song.isrc and _ISRC[0] + song.isrc]),
        "title": song.title,
        "creator": song.artist,
        "album": song.album,
        "duration": song.duration_ms,
    }
    return {field: value for field, value in fields.items() if value}


def write(name: str, songs: Sequence[Song]) -> str:
    playlist = {"title": name, "track": list(map(fields_of, songs))}
    return json.dumps({"playlist": playlist}, ensure_ascii=False, indent=1) + "\n"


def _all(given: object) -> list[str]:
    """The format asks for a list, and many programs write one text."""
    return [str(each).strip() for each in (given if isinstance(given, list) else [given]) if each]


def _first(given: object) -> str | None:
    return next(iter(_all(given)), None)


FORMAT: Format = Format(
    "JSPF", (".jspf",), "json", recognises, read, Writer("JSPF", (".jspf",), write)
)
