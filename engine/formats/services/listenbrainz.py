"""ListenBrainz's listens: one on each line, as in its export, or a list, as in its older ones."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from engine.errors import OtherFileError
from engine.formats import links
from engine.formats.base import Format, RowError
from engine.formats.context import ParseContext
from engine.formats.entries import SPOKEN
from engine.formats.services.plays import UNTIMED, Play, history_of, parse_time

if TYPE_CHECKING:
    from engine.formats.collector import ParsedFile


def has_lines(context: ParseContext) -> bool:
    """Raises for other JSON Lines, such as the export's feedback.jsonl."""
    try:
        first = json.loads(context.first_lines[0])
    except ValueError:
        return False
    if isinstance(first, dict) and {"listened_at", "track_metadata"} <= first.keys():
        return True
    if context.first_lines[1:] and context.first_lines[1].startswith("{"):
        raise OtherFileError(str(context.file), "these lines of JSON hold no listens")
    return False


def read_lines(context: ParseContext) -> "ParsedFile":
    def listens() -> Iterator[tuple[int, Any]]:
        for number, line in enumerate(context.read_text().split("\n"), start=1):
            try:
                if line.strip():
                    yield number, json.loads(line)
            except json.JSONDecodeError as error:
                raise RowError(number, f"it is not valid JSON ({error.msg})") from error

    return history_of(context, "ListenBrainz", _plays(context, listens()))


def _listed(context: ParseContext) -> list[Any]:
    match context.json:
        case {"payload": {"listens": list(listens)}} | ([{"track_metadata": _}, *_] as listens):
            return list(listens)
    return []


def read_list(context: ParseContext) -> "ParsedFile":
    return history_of(context, "ListenBrainz", _plays(context, enumerate(_listed(context), 1)))


def _plays(context: ParseContext, listens: Iterable[tuple[int, Any]]) -> Iterator[Play]:
    for number, listen in listens:
        track = listen.get("track_metadata") or {}
        link = str((track.get("additional_info") or {}).get("spotify_id") or "")
        if re.match(links.EPISODE, link):
            context.builder.skip(SPOKEN)
        elif listen.get("listened_at") is None:
            context.builder.skip(UNTIMED)
        else:
            artist, title, album = map(track.get, ("artist_name", "track_name", "release_name"))
            start = parse_time(listen["listened_at"], number)
            yield Play(start, artist, title, album, links.id_at(link))


LINES: Format = Format(
    "ListenBrainz's export", (".jsonl",), "json", has_lines, read_lines, row_name="line"
)
LIST: Format = Format(
    "ListenBrainz's listens", (".json",), "json", lambda context: bool(_listed(context)), read_list,
    row_name="play",
)  # fmt: skip
