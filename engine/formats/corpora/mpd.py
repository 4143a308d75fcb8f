"""Slices of Spotify's Million Playlist Dataset."""

from typing import Any

from engine.formats.collector import RowError
from engine.formats.listing import Listing

_COLUMNS = {
    "track_id": "track_uri",
    "artist": "artist_name",
    "title": "track_name",
    "album": "album_name",
    "duration_ms": "duration_ms",
}


def read(playlists: list[dict[str, Any]], listing: Listing) -> None:
    listing.public = any("pid" in playlist for playlist in playlists)
    for number, playlist in enumerate(playlists, start=1):
        if not isinstance(tracks := playlist.get("tracks"), list):
            raise RowError(number, "it has no list of tracks")
        listing.begin(playlist.get("name"), id=playlist.get("pid", f"#{number}"))
        tracks = [track or {} for track in tracks]
        if all("pos" in track for track in tracks):
            listing.ordered = True
            tracks.sort(key=lambda track: float(track["pos"]))
        for track in tracks:
            listing.add(**{column: track.get(key) for column, key in _COLUMNS.items()})
