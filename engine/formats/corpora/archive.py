"""Spotify Playlist Archive: one JSON file for each playlist, as in its `playlists/pretty`."""

from typing import Any

from engine.formats.base import Format
from engine.formats.context import ParseContext
from engine.formats.entries import SPOKEN


def is_playlist(document: Any) -> bool:
    match document:
        case {"original_name": str(), "tracks": list()}:
            return True
    return False


def read(context: ParseContext) -> None:
    builder, playlist = context.builder, context.json
    builder.ordered = True
    owner = (playlist.get("owner") or {}).get("name")
    builder.begin(playlist["original_name"], playlist.get("url"), owner)
    for track in playlist["tracks"]:
        if "/episode/" in (url := track.get("url") or ""):
            builder.skip(SPOKEN)
            continue
        artists = (artist.get("name") for artist in track.get("artists") or ())
        builder.add(
            artist="; ".join(filter(None, artists)),
            title=track.get("name"),
            track_id=url,
            album=(track.get("album") or {}).get("name"),
            duration_ms=track.get("duration_ms"),
        )


FORMAT: Format = Format(
    "Spotify Playlist Archive", (".json",), "json", lambda context: is_playlist(context.json), read,
    is_corpus=True,
)  # fmt: skip
