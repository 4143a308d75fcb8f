"""Spotify's account download: Playlist1.json, and the liked songs of YourLibrary.json."""

from contextlib import suppress
from dataclasses import replace
from datetime import date
from typing import TYPE_CHECKING

from engine.formats.base import Format
from engine.formats.context import ParseContext
from engine.formats.entries import SPOKEN, parse_local_uri

if TYPE_CHECKING:
    from engine.formats.collector import ParsedFile

_IN_PLAYLIST = {
    "artist": "artistName", "title": "trackName", "album": "albumName", "track_id": "trackUri",
}  # fmt: skip
_LIKED = {"artist": "artist", "title": "track", "album": "album", "track_id": "uri"}


def has_playlists(context: ParseContext) -> bool:
    match context.json:
        case {"playlists": [{"items": _}, *_]}:
            return True
    return False


def has_library(context: ParseContext) -> bool:
    match context.json:
        case {"tracks": [] | [{"track": str()}, *_]}:
            return True
    return False


def read_playlists(context: ParseContext) -> "ParsedFile":
    builder, edits = context.builder, []
    for playlist in context.json["playlists"]:
        builder.begin(playlist.get("name"))
        with suppress(ValueError):
            day = date.fromisoformat(str(playlist.get("lastModifiedDate")))
            edits.append(((day - date(1970, 1, 1)).days + 1) * 86_400)
        for item in playlist.get("items") or ():
            item = item or {}
            if track := item.get("track"):
                builder.add(**{column: track.get(key) for column, key in _IN_PLAYLIST.items()})
            elif item.get("episode") or item.get("audiobook"):
                builder.skip(SPOKEN)
            else:
                builder.add(**parse_local_uri((item.get("localTrack") or {}).get("uri") or ""))
    return replace(builder.finish(), last_edit=max(edits, default=None))


def read_library(context: ParseContext) -> None:
    builder, library = context.builder, context.json
    builder.begin("Liked Songs")
    for track in library["tracks"]:
        builder.add(**{column: (track or {}).get(key) for column, key in _LIKED.items()})
    for kind in ("albums", "artists", "shows", "episodes"):
        builder.passed_over[f"saved {kind}"] += len(library.get(kind) or ())


PLAYLISTS: Format = Format("Spotify's playlists", (".json",), "json", has_playlists, read_playlists)
LIBRARY: Format = Format("Spotify's library", (".json",), "json", has_library, read_library)
