"""Metadata of tracks, artists and playlists, as polars tables.

Tempo and energy (the levels) are either given by a file or estimated by audio analysis.
"""

import sqlite3
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from pathlib import Path

import polars as pl

from engine.arrays import Ids
from engine.formats import TRACK_COLUMNS
from engine.library.audio_tags import sound_folder
from engine.library.schema import IN_LIST, json_list
from engine.library.store import Library

_COLUMNS = ("artist", "title", "genre", "released", "tempo", "energy")
_MAX_LOOKUPS = 200_000


def describe_spellings(library: Library, ids: Ids) -> pl.DataFrame:
    """`artist`, `title`, `genre`, `year`, `tempo` and `energy` of each spelling of `ids`.

    Missing values are filled from other spellings of the same track. A tempo or an energy
    that was given for any of them wins over an estimate.
    """
    table = _metadata(library.db, ids)
    estimated = (pl.coalesce(level, f"estimated_{level}") for level in LEVELS)
    return table.select("artist", "title", "genre", "year", *estimated)


def given_levels(library: Library, ids: Ids) -> pl.DataFrame:
    """The `tempo` and the `energy`, from 0 to 1, that files give for each. Never an estimate."""
    given = _metadata(library.db, ids).select(pl.col(LEVELS).cast(pl.Float64))
    return given.select(pl.col("tempo").round(3), (pl.col("energy") / 100).round(4))


def spellings_for_export(library: Library, ids: Ids) -> pl.DataFrame:
    """As `spellings_as_written`, but a given tempo or energy replaces an estimate."""
    rows = _mark_estimates(library.db, spellings_as_written(library.db, ids).with_columns(id=ids))
    if not rows.select(pl.any_horizontal(pl.col("^.*_is_estimate$").any())).item():
        return rows.select(TRACK_COLUMNS)
    given = given_levels(library, ids).cast(pl.String)
    return rows.with_columns(
        pl.coalesce(pl.when(f"{level}_is_estimate").then(given[level]), level).alias(level)
        for level in LEVELS
    ).select(TRACK_COLUMNS)


def outdate_estimates(db: sqlite3.Connection, after: int) -> None:
    """Marks atlases as stale if a spelling after `after` gives levels to an analysed track."""
    analysed = _read_estimates(db)["id"].to_numpy()
    query = f"""UPDATE genre_choice SET revision = revision + 1 WHERE EXISTS (
        SELECT 1 FROM spelling AS old JOIN spelling AS new USING (track)
        WHERE old.id {IN_LIST} AND new.id > ? AND new.id != old.id
          AND coalesce(new.tempo, new.energy) NOTNULL
    )"""
    db.execute(query, (json_list(analysed), after))


def _metadata(db: sqlite3.Connection, ids: Ids) -> pl.DataFrame:
    """Parsed values, with the estimates apart as `estimated_tempo` and `estimated_energy`."""
    query = f"SELECT id, coalesce(track, id), {', '.join(_COLUMNS)} FROM spelling"
    if len(ids) <= _MAX_LOOKUPS:
        same_track = f"track IN (SELECT track FROM spelling WHERE id {IN_LIST})"
        rows = db.execute(f"{query} WHERE id {IN_LIST} OR {same_track}", [json_list(ids)] * 2)
    else:
        rows = db.execute(query)
    table = _table(rows, {"id": pl.Int64, "track": pl.Int64} | dict.fromkeys(_COLUMNS, pl.String))
    table = _mark_estimates(db, table).with_columns(
        year=_parse_distinct(table["released"], _year),
        tempo=_parse_distinct(table["tempo"], _tempo),
        energy=_parse_distinct(table["energy"], _energy),
    )
    for level in LEVELS:
        is_estimate = pl.col(f"{level}_is_estimate")
        table = table.with_columns(
            pl.when(~is_estimate).then(level),
            pl.when(is_estimate).then(level).alias(f"estimated_{level}"),
        )

    columns = ["artist", "title", "genre", "year", *LEVELS, "estimated_tempo", "estimated_energy"]
    shared = table.filter(pl.col("track").is_duplicated())
    by_track = shared.group_by("track").agg(pl.col(columns).drop_nulls().first())
    wanted = pl.DataFrame({"id": ids}).join(table, on="id", how="left", maintain_order="left")
    both = wanted.join(by_track, on="track", how="left", maintain_order="left")
    return both.select(pl.coalesce(column, f"{column}_right") for column in columns)


def spellings_as_written(db: sqlite3.Connection, ids: Ids) -> pl.DataFrame:
    """`TRACK_COLUMNS` of each spelling, as its file wrote them. `ids` must be ascending."""
    query = f"SELECT {', '.join(TRACK_COLUMNS)} FROM spelling WHERE id {IN_LIST} ORDER BY id"
    return _table(db.execute(query, (json_list(ids),)), dict.fromkeys(TRACK_COLUMNS, pl.String))


def artist_genres(library: Library) -> pl.DataFrame:
    rows = library.db.execute("SELECT artist, genre FROM artist_genre")
    return _table(rows, {"artist": pl.String, "genre": pl.String})


def describe_playlists(library: Library, ids: Ids) -> pl.DataFrame:
    """The `source` and the `genre` of each playlist, in the order of `ids`, which rise."""
    rows = library.db.execute(
        f"SELECT source, genre FROM playlist WHERE id {IN_LIST} ORDER BY id", (json_list(ids),)
    )
    return _table(rows, {"source": pl.Int32, "genre": pl.String})


def store_artist_genres(db: sqlite3.Connection, pairs: pl.DataFrame) -> int:
    """Adds to what is known, inside a transaction. Returns the number of artists in `pairs`."""
    before = db.total_changes
    db.executemany("INSERT OR IGNORE INTO artist_genre VALUES (?, ?)", pairs.rows())
    if db.total_changes > before:
        db.execute("UPDATE genre_choice SET revision = revision + 1")
    return pairs["artist"].n_unique()


def _parse_distinct(texts: pl.Series, parse: Callable[[pl.Expr], pl.Expr]) -> pl.Series:
    distinct = texts.drop_nulls().unique()
    values = pl.select(parse(pl.lit(distinct).str.normalize("NFKC")).cast(pl.Float32)).to_series()
    return texts.replace_strict(distinct, values, default=None, return_dtype=pl.Float32)


def _year(date: pl.Expr) -> pl.Expr:
    def number(pattern: str) -> pl.Expr:
        return date.str.extract(pattern).cast(pl.Int32, strict=False)

    # Spreadsheets count days from the end of 1899, and read the years 00 to 29 as this century's.
    serial, short = number(r"^(\d{5})(?:[.,]\d+)?$"), number(r"^\w{1,3}[/. -]\w{1,3}[/. -](\d\d)$")
    return pl.coalesce(
        number(r"\b(1[89]\d\d|20\d\d)(?:\d{4})?(?:\b|年)"),
        (pl.date(1899, 12, 30) + pl.duration(days=serial)).dt.year(),
        short + 1900 + 100 * (short < 30),
    )


def _tempo(text: pl.Expr) -> pl.Expr:
    tempo = (
        text.str.replace(r"(?i)\s*bpm$", "").str.replace(",", ".").cast(pl.Float32, strict=False)
    )
    # Services write 0 for a tempo that they could not find.
    return pl.when(tempo.is_between(20, 400)).then(tempo)


def _energy(text: pl.Expr) -> pl.Expr:
    """As a percentage. Most tables give a share."""
    number = text.str.strip_suffix("%").str.replace(",", ".").cast(pl.Float32, strict=False)
    return pl.when(number.is_between(0, 100)).then(
        pl.when(number > 1).then(number).otherwise(100 * number)
    )


def _table(rows: sqlite3.Cursor, schema: Mapping[str, type[pl.DataType]]) -> pl.DataFrame:
    parts = [pl.DataFrame(schema=schema)]
    while batch := rows.fetchmany(100_000):
        parts.append(pl.DataFrame(batch, schema, orient="row"))
    return pl.concat(parts, rechunk=True)


LEVELS = ("tempo", "energy")

_ESTIMATES = {"id": pl.Int64, "tempo_estimate": pl.Float64, "energy_estimate": pl.Float64}


def _mark_estimates(db: sqlite3.Connection, spellings: pl.DataFrame) -> pl.DataFrame:
    """Adds `tempo_is_estimate` and `energy_is_estimate` to rows of `id`, `tempo` and `energy`.

    A spelling holds one value of each, as text. It is an estimate if the sound store has the same.
    """
    joined = spellings.join(_read_estimates(db), on="id", how="left", maintain_order="left")
    marks = (
        (pl.col(level).cast(pl.Float64, strict=False) == pl.col(f"{level}_estimate"))
        .fill_null(False)
        .alias(f"{level}_is_estimate")
        for level in LEVELS
    )
    return joined.select(*spellings.columns, *marks)


def _read_estimates(db: sqlite3.Connection) -> pl.DataFrame:
    """`id`, `tempo_estimate` and `energy_estimate` of each spelling that analysis has made."""
    [[database]] = db.execute("SELECT file FROM pragma_database_list WHERE name = 'main'")
    file, rows = sound_folder(Path(database).parent) / "sound.sqlite", []
    if file.exists():
        # Maps must open without the sound store. Whatever needs it says what is wrong with it.
        with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(file, timeout=30)) as store:
            query = "SELECT spelling, tempo, energy FROM spelt JOIN sound USING (fingerprint)"
            rows = store.execute(query).fetchall()
    return pl.DataFrame(rows, _ESTIMATES, orient="row")
