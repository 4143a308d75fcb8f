"""Lists that people type or paste: "Artist - Title", or a link, on each line."""

import re
from collections.abc import Sequence
from itertools import count

from engine.formats.base import Format, Song, Writer
from engine.formats.context import ParseContext
from engine.formats.entries import DASH, URL, add_entry
from engine.formats.links import id_at

NO_DASH = 'lines that are not "Artist - Title"'

_DASH = re.compile(rf"\S{DASH}\S")
_TIME = r"[(\[]?\d{1,2}(?::\d\d){1,2}[)\]]?"
_TIMES = re.compile(rf"^{_TIME}(?:\s+[-–—])?\s+"), re.compile(rf"(?:\s[-–—])?\s{_TIME}$")
_MARK = re.compile(r"^(?:[-–—*•·]|#?[A-D]?\d{1,6}[.):])\s+")
_NUMBER = re.compile(r"#?(\d{1,6})(?:[.)]|\s+[-–—]\s+|\s+)")
_TWO_CELLS = re.compile(r"^([^\t]*)\t([^\t]*)$")
_LINK = re.compile(r"\s(https?://\S+)$")


def recognises(context: ParseContext) -> bool:
    has_two_cells = all(line.count("\t") == 1 for line in context.first_lines)
    return (context.file.is_pasted and has_two_cells) or is_typed_list(context)


def is_typed_list(context: ParseContext) -> bool:
    """Whether at least half of the lines are entries, and they don't form a table."""
    from engine.formats.tables import is_regular

    lines = context.first_lines
    has_entries = 2 * sum(map(_is_entry, lines)) >= len(lines)
    return not context.assigned and has_entries and not is_regular(lines)


def read(context: ParseContext) -> None:
    text = context.read_text()
    context.builder.begin(context.file.stem)
    # Two cells that were copied from a spreadsheet have a tab between them.
    lines = (_TWO_CELLS.sub(_as_line, line.strip()) for line in text.split("\n"))
    for line in _strip_markers([line for line in lines if line]):
        if URL.match(line):
            add_entry(context, line)
        elif _DASH.search(line) and line.lower() not in ("artist - title", "title - artist"):
            label, link, *_ = *_LINK.split(line), ""
            context.builder.add(title=label, track_id=id_at(link))
        else:
            context.builder.passed_over[NO_DASH] += 1


def write(name: str, songs: Sequence[Song]) -> str:
    """A song that lacks its artist or its title is given by its link, if it has one."""
    return "".join(
        f"{song.label if song.artist and song.title else song.link or f'? - {song.label}'}\n"
        for song in songs
    )


def _is_entry(line: str) -> bool:
    return bool(URL.match(line) or _DASH.search(line))


def _as_line(cells: re.Match[str]) -> str:
    return cells[0] if _DASH.search(cells[0]) else f"{cells[1]} - {cells[2]}"


def _strip_markers(lines: list[str]) -> list[str]:
    """Strips times, bullets and numbers. Times go only if most lines have one: "4:44" is a song."""
    for time in _TIMES:
        bare = [time.sub("", line) for line in lines]
        timed = [now != line and _is_entry(now) for now, line in zip(bare, lines, strict=True)]
        if 2 * sum(timed) > sum(map(_is_entry, lines)):
            lines = [
                now if has else line for now, line, has in zip(bare, lines, timed, strict=True)
            ]
    # "2 Chainz" and "50 Cent" keep theirs, since they do not count along from 1.
    numbers = [_NUMBER.match(line) for line in lines]
    given = {int(number[1]) for number in numbers if number}
    last = next(n for n in count(1) if n + 1 not in given) if {1, 2} <= given else 0
    return [
        line[number.end() :].lstrip()
        if number and 0 < int(number[1]) <= last and _is_entry(line[number.end() :])
        else _MARK.sub("", line)
        for line, number in zip(lines, numbers, strict=True)
    ]


FORMAT: Format = Format(
    "Text", (".txt",), "text", recognises, read, Writer("Text", (".txt",), write)
)
