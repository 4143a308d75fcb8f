"""PLS: numbered files, titles and lengths."""

import re
from collections import defaultdict

from engine.formats.base import Format
from engine.formats.context import ParseContext
from engine.formats.entries import add_entry, milliseconds

_FIELD = re.compile(r"(?im)^[ \t]*(file|title|length)(\d{1,9})[ \t]*=(.*)")
_NAME = re.compile(r"(?im)^(?:X-GNOME-Title|PlaylistName)=(.+)")


def recognises(context: ParseContext) -> bool:
    lines = context.first_lines
    return "[playlist]" in map(str.lower, lines) and any(map(_FIELD.match, lines))


def read(context: ParseContext) -> None:
    text = context.read_text()
    entries: dict[tuple[int, int], dict[str, str]] = defaultdict(dict)
    # In lists that were joined end to end, the numbers start again.
    part = 0
    for field, number, value in _FIELD.findall(text):
        part += field.lower() == "file" and "file" in entries[part, int(number)]
        entries[part, int(number)][field.lower()] = value.strip()
    named = _NAME.search(text)
    context.builder.begin(named[1] if named else context.file.stem)
    for _, entry in sorted(entries.items()):
        fields = {"title": entry.get("title"), "duration_ms": milliseconds(entry.get("length"))}
        add_entry(context, entry.get("file"), **fields)


FORMAT: Format = Format("PLS", (".pls",), "text", recognises, read)
