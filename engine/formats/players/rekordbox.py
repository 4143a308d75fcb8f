"""rekordbox's XML: a collection, and a tree of playlists that point into it."""

from xml.etree.ElementTree import Element

from engine.formats.entries import DANGLING, add_entry, milliseconds
from engine.formats.inputs import InputFile
from engine.formats.listing import Listing

_COLUMNS = {
    "title": "Name", "artist": "Artist", "album": "Album", "genre": "Genre", "released": "Year",
    "tempo": "AverageBpm",
}  # fmt: skip


def read(root: Element, file: InputFile, listing: Listing) -> None:
    collection = root.findall("COLLECTION/TRACK")
    by_key_type = {
        key_type: {track.get(key): track for track in collection}
        for key_type, key in (("0", "TrackID"), ("1", "Location"))
    }
    for node in root.iterfind(".//NODE[@Type='1']"):
        listing.begin(node.get("Name"))
        tracks = by_key_type.get(node.get("KeyType", "0"), {})
        for entry in node.iterfind("TRACK"):
            if (track := tracks.get(entry.get("Key"))) is None:
                listing.skip(DANGLING)
                continue
            said = {column: track.get(key) for column, key in _COLUMNS.items()}
            duration = milliseconds(track.get("TotalTime"))
            add_entry(listing, track.get("Location"), file.folder, duration_ms=duration, **said)
