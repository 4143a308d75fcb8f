"""Undoes what exporters and spreadsheets do to a table's values."""

from dataclasses import replace

import polars as pl

from engine.formats.collector import ParsedFile
from engine.formats.columns import plain_names
from engine.formats.entries import SPOKEN, STREAM
from engine.formats.links import EPISODE
from engine.formats.tables import exporter_layouts

_TOTALS = r"(?i)^(?:(?:grand |sub)?totals?|sum|summe|gesamt|totale)(?::\s*\d.*|\W*)$"
_FORMULA = r"('*[=+@\t\r-](?:\D|\d+\D|$))"


def guarded(text: pl.Expr) -> pl.Expr:
    """A spreadsheet would run a cell that starts like a formula."""
    return text.str.replace(f"^{_FORMULA}", "'$1")


def unguarded(text: pl.Expr) -> pl.Expr:
    return text.str.replace(f"^'{_FORMULA}", "$1")


def cleaned(found: ParsedFile, header: list[str], columns: dict[str, int]) -> ParsedFile:
    """Works on each distinct spelling, of which there are far fewer than rows."""
    names = plain_names(header)
    artist, track_id = pl.col("artist"), pl.col("track_id")
    texts = columns.keys() & {"artist", "title", "album", "track_id", "path"}
    spellings = found.spellings.with_columns(unguarded(pl.col(texts)))
    if exporter_layouts.is_exportify(names):
        artist = artist.str.replace_all(r"([^\\]), ", "$1; ").str.replace_all(r"\\,", ",")
    elif "artistnames" in names:
        # A comma inside a name has a space after it, or digits around it.
        artist = artist.str.replace_all(r"(\D),(\S)|(\d),([^\d\s])", "$1$3; $2$4")
    if "track_id" in columns and exporter_layouts.is_video_id(names[columns["track_id"]]):
        track_id = "youtube:" + track_id
    spellings = spellings.with_columns(artist=artist, track_id=track_id)
    if "duration_ms" in columns:
        spellings = spellings.with_columns(duration_ms=_milliseconds(names[columns["duration_ms"]]))

    found = found.respelt(spellings)
    found = found.without(pl.col("track_id").str.contains(EPISODE), SPOKEN)
    if "genre" in columns and not found.lists_genres:
        found = found.without(
            pl.col("genre").str.contains(r"(?i)^(?:podcast|audiobook)s?$"), SPOKEN
        )
    if {"path", "duration_ms"} <= columns.keys():
        endless = pl.col("duration_ms").is_null() & pl.col("artist").is_null()
        found = found.without(endless & pl.col("path").str.contains(r"^https?://"), STREAM)
    if {"artist", "title"} <= columns.keys():
        found = _without_totals(found)
    return replace(
        found, playlists=found.playlists.with_columns(unguarded(pl.col("playlist_name")))
    )


def _milliseconds(heading: str) -> pl.Expr:
    written = pl.col("duration_ms")
    # Three digits after a point or a comma are thousands, and fewer are a fraction.
    number = written.str.replace_all(r"\s|m?s(?:ec)?$|[.,](\d{3})\b", "$1").str.replace(",", ".")
    number = number.cast(pl.Float64, strict=False)
    if not heading.endswith("ms"):
        number = written.cast(pl.Float64, strict=False).fill_null(number)
        # No track lasts 20,000 seconds, and hardly any under 20.
        number = pl.when(number < 20_000).then(1000 * number).otherwise(number)
    clock = written.str.extract_groups(r"^(?:(\d{1,3}):)?(\d{1,4}):(\d\d)(?:[.,]\d+)?$")
    hours, minutes, seconds = (clock.struct[part].cast(pl.Int64, strict=False) for part in range(3))
    # Spreadsheets take 3:45 for a time of day, and save it as 3:45:00.
    is_shifted = (seconds == 0) & (hours > 1)
    seconds = (
        pl.when(is_shifted)
        .then(60 * hours + minutes)
        .otherwise(3600 * hours.fill_null(0) + 60 * minutes + seconds)
    )
    parsed = pl.coalesce(1000 * seconds, number.round().cast(pl.Int64, strict=False))
    return pl.coalesce(parsed.cast(pl.String), written)


def _without_totals(found: ParsedFile) -> ParsedFile:
    """Only the last row can be one, and it has a word such as "Total" and at most a number."""
    if not len(found.entries) or (found.entries == found.entries[-1]).sum() > 1:
        return found
    both = pl.col("artist", "title", "track_id")
    is_total = pl.any_horizontal(both.str.contains(_TOTALS)) & pl.all_horizontal(
        both.str.contains(rf"{_TOTALS}|^[\d.,]+(?: (?:tracks|songs))?$").fill_null(True)
    )
    is_last = pl.int_range(pl.len()) == int(found.entries[-1])
    if not found.spellings[int(found.entries[-1])].select(is_total).item():
        return found
    found = found.without(is_last & is_total, "")
    del found.skipped[""]
    found.passed_over["rows of totals"] += 1
    return found
