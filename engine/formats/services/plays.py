"""What the readers of listening histories share: a play, its time, and the rule for skips.

A `Play` has no field for an address, a device or an account, so none can reach a library.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING, NamedTuple

from engine.formats.base import RowError
from engine.formats.context import ParseContext

if TYPE_CHECKING:
    from engine.formats.collector import ParsedFile

SKIPPED = "the song was skipped"
REPEATED = "the play is counted already"
UNNAMED = "the play names no artist or no song"
UNTIMED = "the play has no time"

_MIN_MS = 30_000
_SURE_MS = 120_000
_EARLIEST, _LATEST = 946_684_800, 4_102_444_800
"""The years 2000 and 2100. Last.fm dates a play in 1970 if it does not know the time."""


class Play(NamedTuple):
    start: float
    """In seconds since 1970, or 0 if it is not known."""
    artist: str | None
    title: str | None
    album: str | None = None
    track_id: str | None = None
    genre: str | None = None
    played_ms: float | None = None
    """None for a scrobble, which a player sends only for a song that was listened to."""
    length_ms: float | None = None
    skip_pressed: bool = False


def history_of(context: ParseContext, service: str, plays: Iterable[Play]) -> "ParsedFile":
    """One playlist of the plays that count, with their times. The rest are reported as skipped."""
    import numpy as np

    from engine.formats.collector import BLANKS, PlayTimes

    builder, plays = context.builder, list(plays)
    longest = defaultdict[object, float](float)
    for play in plays:
        song = play.artist, play.title
        longest[song] = max(longest[song], play.played_ms or 0)

    builder.begin(service)
    times, seen = [], set()
    for play in plays:
        if not all(str(name or "").strip(BLANKS) for name in (play.artist, play.title)):
            builder.skip(UNNAMED)
        elif _is_skip(play, play.length_ms or longest[play.artist, play.title]):
            builder.skip(SKIPPED)
        elif play.start >= _EARLIEST and play in seen:
            builder.skip(REPEATED)
        else:
            seen.add(play)
            times.append(round(play.start) if play.start >= _EARLIEST else 0)
            builder.add(
                artist=play.artist, title=play.title, album=play.album,
                track_id=play.track_id, genre=play.genre,
            )  # fmt: skip
    history = PlayTimes(service, np.array(times, np.int64))
    return replace(builder.finish(ordered=True), history=history)


def _is_skip(play: Play, length_ms: float) -> bool:
    if play.played_ms is None or play.played_ms >= _SURE_MS:
        return False
    return play.skip_pressed or play.played_ms < max(_MIN_MS, length_ms / 2)


def parse_time(value: object, row: int) -> float:
    """Seconds since 1970, from those, milliseconds, ISO 8601 or "31 Jan 2021, 16:16" in UTC."""
    text = str(value).strip()
    with suppress(ValueError, OverflowError):
        if re.fullmatch(r"\d+(?:\.\d+)?", text):
            seconds = float(text) / (1000 if float(text) > 100 * _EARLIEST else 1)
        else:
            parse = datetime.fromisoformat if text[:4].isdigit() else parsedate_to_datetime
            moment = parse(text)
            seconds = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
        if seconds < _LATEST:
            return seconds
    raise RowError(row, f"the time {text!r:.40} is not written like 2021-01-31 16:16")


def parse_ms(value: object, row: int) -> float:
    """A number of milliseconds. A blank is 0."""
    text = str(value or 0)
    if not re.fullmatch(r"-?\d{1,15}(?:\.0)?", text):
        raise RowError(row, f"{text!r:.40} is not a whole number of milliseconds")
    return float(text)
