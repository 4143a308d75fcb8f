"""Undoes what exporters and spreadsheets do to a table's values."""

from dataclasses import replace

import polars as pl

from engine.formats.collector import ParsedFile
from engine.formats.columns import normalise_headings
from engine.formats.entries import SPOKEN, STREAM
from engine.formats.links import EPISODE
from engine.formats.tables import exporter_layouts

_TOTALS = r"(?i)^(?:(?:grand |sub)?totals?|sum|summe|gesamt|totale)(?::\s*\d.*|\W*)$"
_FORMULA = r"('*[=+@\t\r-](?:\D|\d+\D|$))"


def escape_formulas(text: pl.Expr) -> pl.Expr:
    """Puts ' before text that a spreadsheet would run as a formula (CSV injection)."""
    return text.str.replace(f"^{_FORMULA}", "'$1")


def unescape_formulas(text: pl.Expr) -> pl.Expr:
    return text.str.replace(f"^'{_FORMULA}", "$1")


def clean_cells(parsed: ParsedFile, header: list[str], columns: dict[str, int]) -> ParsedFile:
    """Normalises artists, ids and durations, and drops podcasts, streams and a row of totals."""
    names = normalise_headings(header)
    artist, track_id = pl.col("artist"), pl.col("track_id")
    texts = columns.keys() & {"artist", "title", "album", "track_id", "path"}
    spellings = parsed.spellings.with_columns(unescape_formulas(pl.col(texts)))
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

    parsed = parsed.with_spellings(spellings)
    parsed = parsed.without(pl.col("track_id").str.contains(EPISODE), SPOKEN)
    if "genre" in columns and not parsed.lists_genres:
        parsed = parsed.without(
            pl.col("genre").str.contains(r"(?i)^(?:podcast|audiobook)s?$"), SPOKEN
        )
    if {"path", "duration_ms"} <= columns.keys():
        endless = pl.col("duration_ms").is_null() & pl.col("artist").is_null()
        parsed = parsed.without(endless & pl.col("path").str.contains(r"^https?://"), STREAM)
    if {"artist", "title"} <= columns.keys():
        parsed = _without_totals(parsed)
    return replace(
        parsed, playlists=parsed.playlists.with_columns(unescape_formulas(pl.col("playlist_name")))
    )


def _milliseconds(heading: str) -> pl.Expr:
    text = pl.col("duration_ms")
    # Three digits after a point or a comma are thousands, and fewer are a fraction.
    number = text.str.replace_all(r"\s|m?s(?:ec)?$|[.,](\d{3})\b", "$1").str.replace(",", ".")
    number = number.cast(pl.Float64, strict=False)
    if not heading.endswith("ms"):
        number = text.cast(pl.Float64, strict=False).fill_null(number)
        # No track lasts 20,000 seconds, and hardly any under 20.
        number = pl.when(number < 20_000).then(1000 * number).otherwise(number)
    clock = text.str.extract_groups(r"^(?:(\d{1,3}):)?(\d{1,4}):(\d\d)(?:[.,]\d+)?$")
    hours, minutes, seconds = (clock.struct[part].cast(pl.Int64, strict=False) for part in range(3))
    # Spreadsheets take 3:45 for a time of day, and save it as 3:45:00.
    is_shifted = (seconds == 0) & (hours > 1)
    seconds = (
        pl.when(is_shifted)
        .then(60 * hours + minutes)
        .otherwise(3600 * hours.fill_null(0) + 60 * minutes + seconds)
    )
    parsed = pl.coalesce(1000 * seconds, number.round().cast(pl.Int64, strict=False))
    return pl.coalesce(parsed.cast(pl.String), text)


def _without_totals(parsed: ParsedFile) -> ParsedFile:
    """Only the last row can be one, and it has a word such as "Total" and at most a number."""
    if not len(parsed.entries) or (parsed.entries == parsed.entries[-1]).sum() > 1:
        return parsed
    both = pl.col("artist", "title", "track_id")
    is_total = pl.any_horizontal(both.str.contains(_TOTALS)) & pl.all_horizontal(
        both.str.contains(rf"{_TOTALS}|^[\d.,]+(?: (?:tracks|songs))?$").fill_null(True)
    )
    is_last = pl.int_range(pl.len()) == int(parsed.entries[-1])
    if not parsed.spellings[int(parsed.entries[-1])].select(is_total).item():
        return parsed
    parsed = parsed.without(is_last & is_total, "")
    del parsed.skipped[""]
    parsed.passed_over["rows of totals"] += 1
    return parsed
