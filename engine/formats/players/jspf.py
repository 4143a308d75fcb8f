"""JSPF, which is XSPF as JSON."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from engine.formats.entries import add_entry, milliseconds
from engine.formats.inputs import InputFile
from engine.formats.links import id_at
from engine.formats.listing import Listing
from engine.formats.songs import Song

_ISRC = ("urn:isrc:", "isrc:")


def read(playlist: Mapping[str, Any], file: InputFile, listing: Listing) -> None:
    listing.begin(playlist.get("title") or file.stem, id=_first(playlist.get("identifier")))
    for track in playlist.get("track") or ():
        track = track or {}
        locations, identifiers = _all(track.get("location")), _all(track.get("identifier"))
        add_entry(
            listing,
            _first(locations),
            file.folder,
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
