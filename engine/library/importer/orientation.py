"""Decides which part of "A - B" is the artist, and whether a file's folder names one.

The evidence is the library's tracks and artists, and the file's own paths and repeated names.
"""

import sqlite3

import numpy as np
import polars as pl
from numpy.typing import NDArray

from engine.formats import ParsedFile, dashes
from engine.library.identity import dedup, fold, fuzzy_merge, is_placeholder

_SAMPLE_SIZE = 500


def is_title_first(db: sqlite3.Connection, parsed: ParsedFile) -> bool | None:
    """None if the evidence is too thin to tell."""
    sample = parsed.spellings.filter(dashes.has_artist_in_title()).head(_SAMPLE_SIZE)
    usual, reverse = (
        _artist_score(db, dashes.split_titles(sample, title_first=way)) for way in (False, True)
    )
    if reverse > 2 * usual + 1 or (reverse >= len(sample) and not usual):
        return True
    return False if usual > 2 * reverse else None


def with_artists_of_folders(db: sqlite3.Connection, parsed: ParsedFile) -> ParsedFile:
    """Takes a missing artist from Artist/ or Artist/Album/, if the library has that song."""
    nameless = pl.col("artist").is_null() & pl.col("path").is_not_null()
    for depth in (2, 3):
        rows = parsed.spellings.with_row_index("row").filter(nameless)
        if len(rows):
            guessed = rows.with_columns(artist=_folders().list.get(-depth, null_on_oob=True))
            known = guessed.filter(_by_name(db, guessed)[0] > 0)
            artists = parsed.spellings["artist"].clone().scatter(known["row"], known["artist"])
            parsed = parsed.with_spellings(parsed.spellings.with_columns(artists))
    return parsed


def _artist_score(db: sqlite3.Connection, spellings: pl.DataFrame) -> int:
    """How much evidence there is that the `artist` column holds artists."""
    tracks, artists = _by_name(db, spellings)
    artist, title = fold(pl.col("artist")), fold(pl.col("title"))
    outer, inner = (fold(_folders().list.get(-depth, null_on_oob=True)) for depth in (3, 2))
    # A single's folder is named after its title, and lies inside the artist's.
    in_folder = (outer == artist) | ((inner == artist) & outer.ne_missing(title))
    # The "ID" of a DJ's list repeats too, but is no artist.
    repeats = (title.n_unique().over(artist) > 1) & ~is_placeholder(pl.col("artist"))
    own = spellings.select(in_folder.sum() + repeats.sum()).item()
    return int(2 * (tracks > 0).sum() + len(fuzzy_merge.known_artists(db, artists)) + own)


def _by_name(
    db: sqlite3.Connection, spellings: pl.DataFrame
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """`find_tracks` by artist and title alone, since a known path would confirm any guess."""
    blank = pl.lit(None, pl.String)
    return dedup.find_tracks(db, spellings.with_columns(path=blank, duration_ms=blank), None)


def _folders() -> pl.Expr:
    return pl.col("path").str.replace_all(r"\\", "/").str.split("/")
