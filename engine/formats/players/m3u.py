"""M3U and M3U8: a path or a URL on each line, with directives above it."""

import re
from collections.abc import Sequence

from engine.errors import UnknownColumnsError
from engine.formats.base import Format, Song, Writer
from engine.formats.context import ParseContext
from engine.formats.entries import add_entry, milliseconds, url_of
from engine.formats.links import AUDIO_FILE, search_link

_NAME = re.compile(r"(?im)^[^\S\n]*#(?:PLAYLIST:|name=)(.+)")
_INFO = re.compile(r'(?i)#EXTINF:\s*([^\s,]*)(?:"[^"]*"|[^,"])*+,?(.*)')
_DIRECTIVES = {"#EXTART:": "artist", "#EXTALB:": "album", "#EXTGENRE:": "genre"}


def recognises(context: ParseContext) -> bool:
    lines = context.first_lines
    if any(line.upper().startswith(("#EXTM3U", "#EXTINF:")) for line in lines):
        return True
    return _lists_files(lines) and isinstance(context.table_layout, UnknownColumnsError)


def _lists_files(lines: list[str]) -> bool:
    entries = [line for line in lines if not line.startswith("#")]
    is_table = any(re.search(r"[\t,;|](?:/|[A-Z]:[\\/])", line) for line in entries)
    files = sum(bool(AUDIO_FILE.search(line)) for line in entries)
    return not is_table and 2 * files >= max(len(entries), 1)


def read(context: ParseContext) -> None:
    text = context.read_text()
    named = _NAME.search(text)
    context.builder.begin(named[1] if named else context.file.stem)
    fields: dict[str, object] = {}

    def add(location: str | None) -> None:
        title = str(fields.get("title", ""))
        if "artist" in fields:
            fields["title"] = title.removeprefix(f"{fields['artist']} - ")
        elif " - " in title:
            fields.pop("album", None)  # With one, the label would be taken for a title alone.
        add_entry(context, location, **fields)
        fields.clear()

    for line in filter(None, map(str.strip, text.split("\n"))):
        directive, colon, value = line.partition(":")
        if info := _INFO.match(line):
            if "title" in fields:
                add(None)
            fields |= {"duration_ms": milliseconds(info[1]), "title": info[2].strip()}
        elif column := _DIRECTIVES.get(directive.upper() + colon):
            fields[column] = value.strip()
        elif not line.startswith("#") or (re.match(r"#\d", line) and AUDIO_FILE.search(line)):
            add(line)
    if "title" in fields:
        add(None)


def write(name: str, songs: Sequence[Song]) -> str:
    lines = ["#EXTM3U", f"#PLAYLIST:{name}"]
    for song in songs:
        tags = [f"#EXTINF:{round((song.duration_ms or 0) / 1000)},{song.label}"]
        tags += [tag + value for tag, key in _DIRECTIVES.items() if (value := vars(song).get(key))]
        lines += [*(" ".join(tag.split()) for tag in tags), _location(song)]
    return "\n".join(lines) + "\n"


def _location(song: Song) -> str:
    if song.path:
        return url_of(song.path) if re.search(r"^#|[%\r\n]", song.path) else song.path
    # Every entry needs one.
    return song.link or search_link("Spotify", song.artist, song.title)


_SUFFIXES = ".m3u8", ".m3u"
FORMAT: Format = Format(
    "M3U", _SUFFIXES, "text", recognises, read, Writer("M3U8, for players", _SUFFIXES, write)
)
