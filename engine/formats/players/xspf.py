"""XSPF. It has JSPF's fields, so this only turns elements into those and back."""

import re
from collections.abc import Sequence
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from engine.formats.base import Format, Song, Writer
from engine.formats.context import ParseContext
from engine.formats.players import jspf

_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def read(context: ParseContext) -> None:
    tracks = [_fields(track) for track in context.xml.iterfind("{*}trackList/{*}track")]
    jspf.add_playlist(context, _fields(context.xml) | {"track": tracks})


def write(name: str, songs: Sequence[Song]) -> str:
    root = Element("playlist", version="1", xmlns="http://xspf.org/ns/0/")
    SubElement(root, "title").text = name
    tracks = SubElement(root, "trackList")
    for song in songs:
        track = SubElement(tracks, "track")
        for field, values in jspf.fields_of(song).items():
            for value in values if isinstance(values, list) else [values]:
                SubElement(track, field).text = str(value)
    indent(root)
    text = _NOT_IN_XML.sub(" ", tostring(root, "unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'


def _fields(element: Element) -> dict[str, Any]:
    fields: dict[str, Any] = {"location": [], "identifier": []}
    for child in element:
        name = child.tag.rpartition("}")[2]
        if name in ("location", "identifier"):
            fields[name].append(child.text)
        else:
            fields[name] = child.text
    return fields


_WRITER = Writer("XSPF", (".xspf",), write)
FORMAT: Format = Format(
    "XSPF", (".xspf",), "xml", lambda context: context.root_tag == "playlist", read, _WRITER
)
