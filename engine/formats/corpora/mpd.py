"""Slices of Spotify's Million Playlist Dataset."""

from engine.formats.base import Format, RowError
from engine.formats.context import ParseContext

_COLUMNS = {
    "track_id": "track_uri",
    "artist": "artist_name",
    "title": "track_name",
    "album": "album_name",
    "duration_ms": "duration_ms",
}


def recognises(context: ParseContext) -> bool:
    return isinstance(context.json, dict) and isinstance(context.json.get("playlists"), list)


def read(context: ParseContext) -> None:
    builder, playlists = context.builder, context.json["playlists"]
    builder.public = any("pid" in playlist for playlist in playlists)
    for number, playlist in enumerate(playlists, start=1):
        if not isinstance(tracks := playlist.get("tracks"), list):
            raise RowError(number, "it has no list of tracks")
        builder.begin(playlist.get("name"), id=playlist.get("pid", f"#{number}"))
        tracks = [track or {} for track in tracks]
        if all("pos" in track for track in tracks):
            builder.ordered = True
            tracks.sort(key=lambda track: float(track["pos"]))
        for track in tracks:
            builder.add(**{column: track.get(key) for column, key in _COLUMNS.items()})


FORMAT: Format = Format("Million Playlist Dataset", (".json",), "json", recognises, read)
