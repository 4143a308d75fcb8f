"""Titles that hold their artist too, on one side of a dash or the other."""

import polars as pl

from engine.formats.entries import DASH

# What follows the dash in "Yellow - Live at Wembley" is no title.
_NOTE = (
    rf"(?i)^[^-–—]*{DASH}(?:(?:\d{{4}} )?remaster[^-–—]*|live (?:at|from) [^-–—]*|radio edit"
    r"|(?:single|album|acoustic) version|(?:original|extended) mix)$"
)


def holds_both() -> pl.Expr:
    """Whether a spelling is of that kind. One with an album came from real tags, and is not."""
    title = pl.col("title")
    both = title.str.contains(rf"\S{DASH}\S") & ~title.str.contains(_NOTE)
    return (both & pl.col("artist").is_null() & pl.col("album").is_null()).fill_null(False)


def split(spellings: pl.DataFrame, *, title_first: bool) -> pl.DataFrame:
    """Any other dashes stay in the title, which has them more often than an artist does."""
    title = pl.col("title")
    sides = rf"(?s)^(.*\S){DASH}(\S.*)$" if title_first else rf"(?s)^(.*?\S){DASH}(\S.*)$"
    artist, rest = (title.str.extract(sides, side) for side in ((2, 1) if title_first else (1, 2)))
    return spellings.with_columns(
        artist=pl.when(holds_both()).then(artist).otherwise("artist"),
        title=pl.when(holds_both()).then(rest).otherwise(title),
    )
