"""Last.fm's scrobbles, as lastfm.ghan.nl, lastfmstats.com and lastfm-to-csv export them."""

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from engine.formats.base import Format
from engine.formats.columns import normalise_headings
from engine.formats.context import ParseContext
from engine.formats.services.plays import UNTIMED, Play, history_of, parse_time

if TYPE_CHECKING:
    from engine.formats.collector import ParsedFile
    from engine.formats.tables import Layout

# lastfmstats.com ends its last heading with the user's name.
_HEADINGS = {"artist": "artist", "album": "album", "track": "track", "date": r"uts|utctime|date#.+"}
_FOUR_COLUMNS = ("artist", "album", "track", "date")
_DATE = re.compile(r"\d\d? [A-Z][a-z]{2} \d{4},? \d\d:\d\d")


def _layout(context: ParseContext) -> "Layout | None":
    from engine.formats.tables import delimited

    if context.assigned:
        return None
    text, codec = context.head_text, context.codec
    if layout := delimited.find_header(text, codec, _HEADINGS, {"artist", "track", "date"}):
        return layout
    # lastfm-to-csv writes no header, though people add one, and no date for what is playing now.
    rows = [(n, row) for n, row in enumerate(delimited.first_rows(text)) if any(row[1:])]
    last_cells = (row[3] for _, row in rows[:3] if row[3:] and not any(row[4:]))
    if not any(_DATE.fullmatch(cell.strip()) for cell in last_cells):
        return None
    above, first = rows[0]
    if has_header := bool("".join(first[3:]).strip() and not _DATE.match(first[3].strip())):
        names = normalise_headings(first)
        if names[:2] != ["artist", "album"] or names[3] not in ("date", "time", "timestamp"):
            return None
    return delimited.layout_without_header(text, codec, _FOUR_COLUMNS, above + has_header)


def read_table(context: ParseContext) -> "ParsedFile":
    from engine.formats.tables import delimited

    layout = _layout(context)
    assert layout
    rows = delimited.read_rows(context.file, layout, context.on_batch)
    return history_of(context, "Last.fm", _plays(context, ((row["row"], row) for row in rows)))


def _scrobbles(document: Any) -> list[Any]:
    """The scrobbles in lastfmstats.com's JSON, or in pages of the API's user.getRecentTracks."""
    match document:
        case {"recenttracks": page}:
            return _scrobbles(page)
        case {"scrobbles": list(tracks)} | {"track": list(tracks)}:
            return _scrobbles(tracks)
        case {"track": dict(track)} if "artist" in track:
            return _scrobbles(track)
        case {"artist": _, "date": {"uts": _}} | {"artist": _, "@attr": {"nowplaying": _}}:
            return [document]
        case {"artist": _, "track": _, "albumId": _, "date": int()}:
            return [document]
        case list():
            return [scrobble for each in document for scrobble in _scrobbles(each)]
    return []


def read_json(context: ParseContext) -> "ParsedFile":
    def text(value: Any) -> Any:
        if isinstance(value, dict):
            return value.get("uts") or value.get("#text") or value.get("name")
        return value

    rows = (
        {key: text(each.get(key)) for key in _FOUR_COLUMNS}
        | {"track": each.get("name") or each.get("track")}
        for each in _scrobbles(context.json)
    )
    return history_of(context, "Last.fm", _plays(context, enumerate(rows, start=1)))


def _plays(context: ParseContext, rows: Iterable[tuple[int, dict[str, Any]]]) -> Iterator[Play]:
    for number, row in rows:
        if row["date"] is None:
            context.builder.skip(UNTIMED)
        else:
            start = parse_time(row["date"], number)
            yield Play(start, row["artist"], row["track"], row.get("album"))


TABLE: Format = Format(
    "Last.fm's CSV", (".csv",), "text", lambda context: bool(_layout(context)), read_table,
    row_name="line",
)  # fmt: skip
JSON: Format = Format(
    "Last.fm's JSON", (".json",), "json", lambda context: bool(_scrobbles(context.json)), read_json,
    row_name="play",
)  # fmt: skip
