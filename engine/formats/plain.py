"""Lists that people type or paste: "Artist - Title", or a link, on each line."""

import re
from collections.abc import Sequence
from itertools import pairwise

from engine.formats.dashes import DASH
from engine.formats.entries import ADDRESS, add_entry
from engine.formats.files import InputFile
from engine.formats.listing import Listing
from engine.formats.songs import Song

NO_DASH = 'lines that are not "Artist - Title"'

_DASH = re.compile(rf"\S{DASH}\S")
_MARK = re.compile(r"(?:[-*•·]|\[?\d{1,2}(?::\d\d){1,2}\]?(?:\s+[-–—])?)\s+")
_NUMBER = re.compile(r"#?(\d{1,6})(?:[.)]\s*|:\s+|\s+[-–—]\s+|\s+)")


def recognises(lines: list[str]) -> bool:
    return 2 * sum(map(_is_entry, lines)) >= len(lines)


def read(text: str, file: InputFile, listing: Listing) -> None:
    listing.begin(file.stem)
    for line in _unmarked(list(filter(None, map(str.strip, text.split("\n"))))):
        if ADDRESS.match(line):
            add_entry(listing, line, None)
        elif _DASH.search(line) and line.lower() != "artist - title":
            listing.add(title=line)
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


def _unmarked(lines: list[str]) -> list[str]:
    """Without bullets, times and numbers. "50 Cent" keeps his, as the lines do not count along."""
    entries = sum(map(_is_entry, lines))
    numbers = [int(number[1]) for number in map(_NUMBER.match, lines) if number]
    steps = sum(abs(after - before) == 1 for before, after in pairwise(numbers))
    counted = 2 * steps >= max(entries, 1) or all(re.match(r"\d+[.)] ", line) for line in lines)
    marked = 2 * sum(bool(_MARK.match(line)) for line in lines) > entries
    for pattern, used in ((_NUMBER, counted), (_MARK, marked)):
        if used:
            lines = [
                line[mark.end() :] if (mark := pattern.match(line)) else line for line in lines
            ]
    return lines
