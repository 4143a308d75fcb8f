"""Splits titles of the form "Artist - Title" or "Title - Artist"."""

import polars as pl

from engine.formats.entries import DASH

# What follows the dash in "Yellow - Live at Wembley" is no title.
_NOTE = (
    rf"(?i)^[^-–—]*{DASH}(?:(?:\d{{4}} )?remaster[^-–—]*|live (?:at|from) [^-–—]*|radio edit"
    r"|(?:single|album|acoustic) version|(?:original|extended) mix)$"
)


def has_artist_in_title() -> pl.Expr:
    """Whether a title has that form. A spelling with an artist or an album came from real tags."""
    title = pl.col("title")
    both = title.str.contains(rf"\S{DASH}\S") & ~title.str.contains(_NOTE)
    return (both & pl.col("artist").is_null() & pl.col("album").is_null()).fill_null(False)


def split_titles(spellings: pl.DataFrame, *, title_first: bool) -> pl.DataFrame:
    """Moves the artist to its column. Further dashes stay in the title, where most belong."""
    title = pl.col("title")
    sides = rf"(?s)^(.*\S){DASH}(\S.*)$" if title_first else rf"(?s)^(.*?\S){DASH}(\S.*)$"
    artist, rest = (title.str.extract(sides, side) for side in ((2, 1) if title_first else (1, 2)))
    return spellings.with_columns(
        artist=pl.when(has_artist_in_title()).then(artist).otherwise("artist"),
        title=pl.when(has_artist_in_title()).then(rest).otherwise(title),
    )
