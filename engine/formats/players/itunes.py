"""The XML that Apple Music and iTunes export, of one playlist or of a whole library."""

from xml.etree.ElementTree import Element

from engine.formats.base import Format
from engine.formats.context import ParseContext
from engine.formats.entries import DANGLING, SPOKEN, STREAM, add_entry, milliseconds

SYSTEM = "it is in a system playlist or a folder"
VIDEO = "it is a film or a TV show"

_COLUMNS = {
    "title": "Name", "artist": "Artist", "album": "Album", "genre": "Genre", "released": "Year",
    "tempo": "BPM",
}  # fmt: skip
_NOT_MUSIC = {
    "Podcast": SPOKEN, "Audiobook": SPOKEN, "iTunesU": SPOKEN, "Movie": VIDEO, "TV Show": VIDEO,
}  # fmt: skip


def read(context: ParseContext) -> None:
    library = _members(context.xml.find("dict"))
    tracks = {id: _values(track) for id, track in _members(library.get("Tracks")).items()}
    for element in library.get("Playlists", ()):
        playlist, items = _values(element), _members(element).get("Playlist Items", ())
        # A folder lists again all that its playlists hold.
        if playlist.keys() & {"Master", "Distinguished Kind", "Folder"}:
            context.builder.passed_over["system playlists and folders"] += 1
            context.builder.skip(SYSTEM, len(items))
            continue
        context.builder.begin(playlist.get("Name"))
        for item in items:
            _add(context, tracks.get(item.findtext("integer", "")))


def _add(context: ParseContext, track: dict[str, str | None] | None) -> None:
    if track is None:
        context.builder.skip(DANGLING)
    elif kinds := [reason for flag, reason in _NOT_MUSIC.items() if flag in track]:
        context.builder.skip(kinds[0])
    elif track.get("Track Type") == "URL" and "Total Time" not in track:
        context.builder.skip(STREAM)
    else:
        fields = {column: track.get(key) for column, key in _COLUMNS.items()}
        duration = milliseconds(track.get("Total Time"), 1)
        add_entry(context, track.get("Location"), duration_ms=duration, **fields)


def _members(dictionary: Element | None) -> dict[str, Element]:
    children = [] if dictionary is None else list(dictionary)
    return {
        key.text or "": value for key, value in zip(children[::2], children[1::2], strict=False)
    }


def _values(dictionary: Element) -> dict[str, str | None]:
    """A flag is there only if it is true."""
    return {key: value.text for key, value in _members(dictionary).items() if value.tag != "false"}


FORMAT: Format = Format(
    "Apple Music", (".xml",), "xml", lambda context: context.root_tag == "plist", read
)
