"""Spotify's account download: Playlist1.json, and the liked songs of YourLibrary.json."""

from typing import Any

from engine.formats.entries import SPOKEN, local_to_spotify
from engine.formats.listing import Listing

_IN_PLAYLIST = {
    "artist": "artistName", "title": "trackName", "album": "albumName", "track_id": "trackUri",
}  # fmt: skip
_LIKED = {"artist": "artist", "title": "track", "album": "album", "track_id": "uri"}


def read_playlists(playlists: list[dict[str, Any]], listing: Listing) -> None:
    for playlist in playlists:
        listing.begin(playlist.get("name"))
        for item in playlist.get("items") or ():
            item = item or {}
            if track := item.get("track"):
                listing.add(**{column: track.get(key) for column, key in _IN_PLAYLIST.items()})
            elif item.get("episode") or item.get("audiobook"):
                listing.skip(SPOKEN)
            else:
                listing.add(**local_to_spotify((item.get("localTrack") or {}).get("uri") or ""))


def read_library(library: dict[str, Any], listing: Listing) -> None:
    listing.begin("Liked Songs")
    for track in library["tracks"]:
        listing.add(**{column: (track or {}).get(key) for column, key in _LIKED.items()})
    for kind in ("albums", "artists", "shows", "episodes"):
        listing.passed_over[f"saved {kind}"] += len(library.get(kind) or ())
