"""Lists that people type or paste: "Artist - Title", or a link, on each line."""

import re
from collections.abc import Sequence
from itertools import count

from engine.formats.dashes import DASH
from engine.formats.entries import ADDRESS, add_entry
from engine.formats.inputs import InputFile
from engine.formats.links import id_at
from engine.formats.listing import Listing
from engine.formats.songs import Song

NO_DASH = 'lines that are not "Artist - Title"'

_DASH = re.compile(rf"\S{DASH}\S")
_TIME = r"[(\[]?\d{1,2}(?::\d\d){1,2}[)\]]?"
_TIMES = re.compile(rf"^{_TIME}(?:\s+[-–—])?\s+"), re.compile(rf"(?:\s[-–—])?\s{_TIME}$")
_MARK = re.compile(r"^(?:[-–—*•·]|#?[A-D]?\d{1,6}[.):])\s+")
_NUMBER = re.compile(r"#?(\d{1,6})(?:[.)]|\s+[-–—]\s+|\s+)")
_LINK = re.compile(r"\s(https?://\S+)$")


def recognises(lines: list[str]) -> bool:
    return 2 * sum(map(_is_entry, lines)) >= len(lines)


def read(text: str, file: InputFile, listing: Listing) -> None:
    listing.begin(file.stem)
    # Two cells that were copied from a spreadsheet have a tab between them.
    lines = (re.sub(r"^([^\t]*)\t([^\t]*)$", _joined, line.strip()) for line in text.split("\n"))
    for line in _unmarked([line for line in lines if line]):
        if ADDRESS.match(line):
            add_entry(listing, line, None)
        elif _DASH.search(line) and line.lower() not in ("artist - title", "title - artist"):
            label, link, *_ = *_LINK.split(line), ""
            listing.add(title=label, track_id=id_at(link))
        else:
            listing.passed_over[NO_DASH] += 1


def write(name: str, songs: Sequence[Song]) -> str:
    """A song that lacks its artist or its title is given by its link, if it has one."""
    return "".join(
        f"{song.label if song.artist and song.title else song.link or f'? - {song.label}'}\n"
        for song in songs
    )


def _is_entry(line: str) -> bool:
    return bool(ADDRESS.match(line) or _DASH.search(line))


def _joined(cells: re.Match[str]) -> str:
    return cells[0] if _DASH.search(cells[0]) else f"{cells[1]} - {cells[2]}"


def _unmarked(lines: list[str]) -> list[str]:
    """Without times, bullets and numbers. Most lines must have a time, as "4:44" is a song."""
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
