"""Spotify's streaming history: the last year in an account download, or the extended one."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from engine.formats.base import Format
from engine.formats.context import ParseContext
from engine.formats.entries import SPOKEN
from engine.formats.services.plays import UNTIMED, Play, history_of, parse_ms, parse_time

if TYPE_CHECKING:
    from engine.formats.collector import ParsedFile

_SPOKEN_KEYS = (
    "podcastName", "episodeName", "audiobookName",
    "episode_name", "spotify_episode_uri", "audiobook_title", "audiobook_uri",
)  # fmt: skip


def recognises(context: ParseContext) -> bool:
    match context.json:
        case [{"msPlayed": _} | {"ms_played": _}, *_]:
            return True
    return False


def read(context: ParseContext) -> "ParsedFile":
    return history_of(context, "Spotify", _plays(context))


def _plays(context: ParseContext) -> Iterator[Play]:
    for number, row in enumerate(context.json, start=1):
        if any(map(row.get, _SPOKEN_KEYS)):
            context.builder.skip(SPOKEN)
        elif not (end := row.get("ts") or row.get("endTime")):
            context.builder.skip(UNTIMED)
        else:
            played = parse_ms(row.get("ms_played", row.get("msPlayed")), number)
            yield Play(
                parse_time(end, number) - max(played, 0) / 1000,
                row.get("master_metadata_album_artist_name") or row.get("artistName"),
                row.get("master_metadata_track_name") or row.get("trackName"),
                row.get("master_metadata_album_album_name"),
                row.get("spotify_track_uri"),
                played_ms=played,
                skip_pressed=row.get("skipped") is True or row.get("reason_end") == "fwdbtn",
            )


FORMAT: Format = Format("Spotify's history", (".json",), "json", recognises, read, row_name="play")
