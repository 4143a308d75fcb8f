"""Traktor's NML: a collection, and a tree of playlists that name its tracks by their paths."""

import re
from xml.etree.ElementTree import Element

from engine.formats.base import Format
from engine.formats.context import ParseContext
from engine.formats.entries import add_entry, milliseconds

_SYSTEM = ("_LOOPS", "_RECORDINGS")


def read(context: ParseContext) -> None:
    tracks = {
        "".join(_attr(entry, "LOCATION", part) for part in ("VOLUME", "DIR", "FILE")): _fields(
            entry
        )
        for entry in context.xml.iterfind("COLLECTION/ENTRY")
    }
    for node in context.xml.iterfind(".//NODE[@TYPE='PLAYLIST']"):
        keys = [_attr(entry, "PRIMARYKEY", "KEY") for entry in node.iterfind("PLAYLIST/ENTRY")]
        if node.get("NAME") in _SYSTEM:
            context.builder.passed_over["system playlists and folders"] += 1
            context.builder.skip("it is a loop or a recording", len(keys))
            continue
        context.builder.begin(node.get("NAME"))
        for key in keys:
            # The path alone still names a track that the collection lacks.
            add_entry(context, _path(key), **tracks.get(key, {}))


def _fields(track: Element) -> dict[str, object]:
    return {
        "artist": track.get("ARTIST"),
        "title": track.get("TITLE"),
        "album": _attr(track, "ALBUM", "TITLE"),
        "genre": _attr(track, "INFO", "GENRE"),
        "released": _attr(track, "INFO", "RELEASE_DATE"),
        "tempo": _attr(track, "TEMPO", "BPM"),
        "duration_ms": milliseconds(_attr(track, "INFO", "PLAYTIME")),
    }


def _attr(entry: Element, child: str, attribute: str) -> str:
    return next((each.get(attribute, "") for each in entry.iterfind(child)), "")


def _path(key: str) -> str:
    """A key starts with a drive on Windows, and with a volume's name on macOS."""
    volume, *parts = key.split("/:")
    if parts and not re.fullmatch(r"[A-Za-z]:", volume):
        volume = "" if parts[0] == "Users" else f"/Volumes/{volume}"
    return "/".join([volume, *parts])


FORMAT: Format = Format(
    "Traktor", (".nml",), "xml", lambda context: context.root_tag == "NML", read
)
