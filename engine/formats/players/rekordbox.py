"""rekordbox's XML: a collection, and a tree of playlists that point into it."""

from engine.formats.base import Format
from engine.formats.context import ParseContext
from engine.formats.entries import DANGLING, add_entry, milliseconds

_COLUMNS = {
    "title": "Name", "artist": "Artist", "album": "Album", "genre": "Genre", "released": "Year",
    "tempo": "AverageBpm",
}  # fmt: skip


def read(context: ParseContext) -> None:
    collection = context.xml.findall("COLLECTION/TRACK")
    by_key_type = {
        key_type: {track.get(key): track for track in collection}
        for key_type, key in (("0", "TrackID"), ("1", "Location"))
    }
    for node in context.xml.iterfind(".//NODE[@Type='1']"):
        context.builder.begin(node.get("Name"))
        tracks = by_key_type.get(node.get("KeyType", "0"), {})
        for entry in node.iterfind("TRACK"):
            if (track := tracks.get(entry.get("Key"))) is None:
                context.builder.skip(DANGLING)
                continue
            fields = {column: track.get(key) for column, key in _COLUMNS.items()}
            duration = milliseconds(track.get("TotalTime"))
            add_entry(context, track.get("Location"), duration_ms=duration, **fields)


FORMAT: Format = Format(
    "rekordbox", (".xml",), "xml", lambda context: context.root_tag == "DJ_PLAYLISTS", read
)
