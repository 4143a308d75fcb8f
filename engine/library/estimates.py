"""Tells the tempo and energy that analysis estimated from those that a file or a person gave."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import polars as pl

from engine.library.audio_tags import sound_folder

LEVELS = ("tempo", "energy")

_SCHEMA = {"id": pl.Int64, "tempo_estimate": pl.Float64, "energy_estimate": pl.Float64}


def with_estimates_marked(db: sqlite3.Connection, spellings: pl.DataFrame) -> pl.DataFrame:
    """Adds `tempo_is_estimate` and `energy_is_estimate` to rows of `id`, `tempo` and `energy`.

    A spelling holds one value of each, as text. It is an estimate if the sound store has the same.
    """
    joined = spellings.join(read_estimates(db), on="id", how="left", maintain_order="left")
    marks = (
        (pl.col(level).cast(pl.Float64, strict=False) == pl.col(f"{level}_estimate"))
        .fill_null(False)
        .alias(f"{level}_is_estimate")
        for level in LEVELS
    )
    return joined.select(*spellings.columns, *marks)


def read_estimates(db: sqlite3.Connection) -> pl.DataFrame:
    """`id`, `tempo_estimate` and `energy_estimate` of each spelling that analysis has made."""
    [[database]] = db.execute("SELECT file FROM pragma_database_list WHERE name = 'main'")
    file, rows = sound_folder(Path(database).parent) / "sound.sqlite", []
    if file.exists():
        # Maps must open without the sound store. Whatever needs it says what is wrong with it.
        with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(file, timeout=30)) as store:
            query = "SELECT spelling, tempo, energy FROM spelt JOIN sound USING (fingerprint)"
            rows = store.execute(query).fetchall()
    return pl.DataFrame(rows, _SCHEMA, orient="row")
