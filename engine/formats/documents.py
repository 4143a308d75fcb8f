"""Formats that are read whole: JSON, XML and players' lists. Their content says which it is."""

import json
import re
from collections.abc import Callable
from typing import Any
from xml.etree import ElementTree
from xml.parsers.expat import ErrorString

from engine.errors import BadFileError, OtherFileError
from engine.formats.collector import ParsedFile, RowError
from engine.formats.columns import recognise
from engine.formats.corpora import mpd
from engine.formats.inputs import InputFile
from engine.formats.listing import Listing
from engine.formats.players import itunes, jspf, rekordbox, traktor, xspf
from engine.formats.services import spotify_account
from engine.formats.tables import json_rows
from engine.formats.text import decode

Reader = Callable[[str, InputFile, Listing], None]

MAX_BYTES = 256 << 20

_BY_ROOT = {"plist": itunes, "DJ_PLAYLISTS": rekordbox, "NML": traktor, "playlist": xspf}
_BARE_AMPERSAND = re.compile(r"(?s)(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!#?\w{1,8};)")
# The parser gives each element a copy of these.
_COPIED_TO_ELEMENTS = re.compile(r"""<!ATTLIST|\sxmlns[^\s=]*\s*=\s*(?:"[^"]{256}|'[^']{256})""")


def read(file: InputFile, reader: Reader, encoding: str | None) -> tuple[ParsedFile, str]:
    """What the file holds, and the codec that it was read with."""
    with file.open() as stream:
        content = stream.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise BadFileError(str(file), f"a file of this kind may be at most {MAX_BYTES >> 20} MB")
    text, codec = decode(str(file), content, encoding)
    listing = Listing(file.room)
    try:
        reader(text, file, listing)
        return listing.finish(), codec
    except RowError as error:
        raise BadFileError(str(file), str(error), f"playlist {error.row}") from error


def read_xml(text: str, file: InputFile, listing: Listing) -> None:
    if "<!ENTITY" in text:
        raise BadFileError(str(file), "it declares XML entities, which no playlist needs")
    if _COPIED_TO_ELEMENTS.search(text):
        raise BadFileError(str(file), "it declares default attributes or a very long namespace")
    # Some players leave the ampersands of names and addresses as they are.
    text = _BARE_AMPERSAND.sub(lambda found: found[1] or "&amp;", text.lstrip())
    try:
        root = ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        cause = f"it is not valid XML ({ErrorString(error.code)})"
        raise BadFileError(str(file), cause, f"line {error.position[0]}") from error
    if (kind := _BY_ROOT.get(root.tag.rpartition("}")[2])) is None:
        raise OtherFileError(str(file), "this XML is not XSPF, Apple Music, rekordbox or Traktor")
    kind.read(root, file, listing)


def read_json(text: str, file: InputFile, listing: Listing) -> None:
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        cause = f"it is not valid JSON ({error.msg})"
        raise BadFileError(str(file), cause, f"line {error.lineno}") from error
    except RecursionError as error:
        raise BadFileError(str(file), "the JSON is nested too deeply") from error
    except ValueError as error:
        raise BadFileError(str(file), f"it is not valid JSON ({error})") from error
    try:
        _read_known_json(document, file, listing)
    except (AttributeError, TypeError, ValueError, OverflowError) as error:
        cause = "a value is not of the kind that this format has there"
        raise BadFileError(str(file), cause, f"playlist {max(len(listing), 1)}") from error


def _read_known_json(document: Any, file: InputFile, listing: Listing) -> None:
    match document:
        case {"playlists": [{"items": _}, *_] as playlists}:
            spotify_account.read_playlists(playlists, listing)
        case {"playlists": list(playlists)}:
            mpd.read(playlists, listing)
        case {"playlist": dict(playlist)}:
            jspf.read(playlist, file, listing)
        case {"tracks": [] | [{"track": str()}, *_]} if isinstance(document, dict):
            spotify_account.read_library(document, listing)
        case [{"msPlayed": _} | {"ms_played": _} | {"titleUrl": _} | {"header": _}, *_]:
            raise OtherFileError(str(file), "it is a listening history, and holds no playlists")
        case [dict(first), *_] if {"artist", "title"} <= recognise(list(first)).keys():
            json_rows.read(list(document), file, listing)
        case _:
            raise OtherFileError(str(file), "this JSON holds no playlists in a known layout")
