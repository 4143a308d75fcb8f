"""Apple Music Play Activity.csv, from privacy.apple.com.

It logs events: a pause or a seek ends one row, and the play goes on in the next. Newer downloads
have no column for the artist, who is then looked up in the table of daily tracks beside it.
"""

from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from engine.errors import BadFileError, OtherFileError
from engine.formats.base import Format
from engine.formats.context import ParseContext
from engine.formats.entries import SPOKEN
from engine.formats.services.plays import UNTIMED, Play, history_of, parse_ms, parse_time

if TYPE_CHECKING:
    from engine.formats.collector import ParsedFile
    from engine.formats.tables import Layout

_DAILY_TRACKS = "Apple Music - Play History Daily Tracks.csv"
_NO_ARTIST = f'Apple names no artist for it, here or in a "{_DAILY_TRACKS}" beside this file'
_HEADINGS = {
    "title": "songname|contentname",
    "artist": "artistname",
    "album": "albumname",
    "genre": "genre",
    "event": "eventtype",
    "reason": "endreasontype",
    "start": "eventstarttimestamp",
    "end": "eventendtimestamp",
    "played": "playdurationmilliseconds",
    "length": "mediadurationinmilliseconds",
    "position": "startpositioninmilliseconds",
    "item": "itemtype",
}
_DAILY_HEADINGS = {"description": "trackdescription", "day": "dateplayed"}
_SKIPS = ("TRACK_SKIPPED_FORWARDS", "MANUALLY_SELECTED_PLAYBACK_OF_A_DIFF_ITEM")
_ENDS = (*_SKIPS, "TRACK_SKIPPED_BACKWARDS", "NATURAL_END_OF_TRACK")


def _layout(context: ParseContext, headings: dict[str, str], *needed: str) -> "Layout | None":
    from engine.formats.tables import delimited

    return delimited.find_header(context.head_text, context.codec, headings, set(needed))


def recognises(context: ParseContext) -> bool:
    """Raises for the table of daily tracks, which holds the same plays without their times."""
    if context.assigned:
        return False
    if _layout(context, _DAILY_HEADINGS, *_DAILY_HEADINGS):
        cause = 'it sums up days, and only names the artists of "Apple Music Play Activity.csv"'
        raise OtherFileError(str(context.file), cause)
    return _layout(context, _HEADINGS, "title", "played") is not None


def read(context: ParseContext) -> "ParsedFile":
    plays = _joined(context, sorted(_events(context), key=lambda event: event[0].start))
    return history_of(context, "Apple Music", _with_artists(context, plays))


def _events(context: ParseContext) -> Iterator[tuple[Play, dict[str, Any]]]:
    """The rows that end a stretch of listening to a song."""
    from engine.formats.tables import delimited

    layout, builder = _layout(context, _HEADINGS, "title", "played"), context.builder
    assert layout
    seen = set()
    for row in delimited.read_rows(context.file, layout, context.on_batch):
        line, start, end = row.pop("row"), row.get("start"), row.get("end")
        values = tuple(row.values())
        # The duration of a SCRUB_END is what was jumped over.
        if row.get("event") not in ("PLAY_END", None) or row.get("reason") == "SCRUB_END":
            builder.passed_over["events that are no plays"] += 1
        elif (start or end) and values in seen:
            builder.passed_over["repeated events"] += 1
        elif row.get("item") in ("PODCAST", "ORIGINAL_CONTENT_SHOWS"):
            builder.skip(SPOKEN)
        elif not (start or end) and row.keys() & {"start", "end"}:
            builder.skip(UNTIMED)
        else:
            seen.add(values)
            played = max(parse_ms(row["played"], line), 0)
            time = parse_time(start or end or 0, line) - (0 if start or not end else played / 1000)
            play = Play(
                time, row.get("artist"), row["title"], row.get("album"), genre=row.get("genre"),
                played_ms=played, length_ms=parse_ms(row.get("length"), line),
                skip_pressed=row.get("reason") in _SKIPS,
            )  # fmt: skip
            yield play, row | {"position": parse_ms(row.get("position"), line)}


def _joined(context: ParseContext, events: list[tuple[Play, dict[str, Any]]]) -> list[Play]:
    """Adds each stretch that starts inside a song to the unfinished play of it just before."""
    plays: list[Play] = []
    unfinished = None
    for play, row in events:
        song = play.artist, play.title
        if song == unfinished and row["position"] > 0:
            played = (plays[-1].played_ms or 0) + (play.played_ms or 0)
            plays[-1] = play._replace(start=plays[-1].start, played_ms=played)
            context.builder.passed_over["later parts of paused plays"] += 1
        else:
            plays.append(play)
        unfinished = None if row.get("reason") in _ENDS else song
    return plays


def _with_artists(context: ParseContext, plays: list[Play]) -> Iterator[Play]:
    """Takes the only artist with a song of that title on that day, or else on any day."""
    days_of = {} if all(play.artist for play in plays) else _daily_tracks(context)
    for play in plays:
        if play.artist or not play.title:
            yield play
            continue
        days = days_of.get(play.title, {})
        day = f"{datetime.fromtimestamp(max(play.start, 0), UTC):%Y%m%d}"
        artists = [artist for artist in days if day in days[artist]] or list(days)
        if len(artists) == 1:
            yield play._replace(artist=artists[0])
        else:
            context.builder.skip(_NO_ARTIST)


def _daily_tracks(context: ParseContext) -> dict[str, dict[str, set[str]]]:
    """For each title, its artists, and the days on which each was played."""
    from engine.formats.inputs import find_files
    from engine.formats.registry import read_head
    from engine.formats.tables import delimited

    if context.file.is_pasted:
        return {}
    try:
        [file] = find_files(Path(str(context.file)).with_name(_DAILY_TRACKS))
    except BadFileError:
        return {}
    daily = ParseContext(file, read_head(file), context.on_batch)
    layout = _layout(daily, _DAILY_HEADINGS, *_DAILY_HEADINGS)
    days_of = defaultdict[str, dict[str, set[str]]](dict)
    for row in delimited.read_rows(file, layout, context.on_batch) if layout else ():
        artist, _, title = (row["description"] or "").partition(" - ")
        days_of[title].setdefault(artist, set()).add(row["day"])
    return days_of


FORMAT: Format = Format(
    "Apple's play activity", (".csv",), "text", recognises, read, row_name="line"
)
