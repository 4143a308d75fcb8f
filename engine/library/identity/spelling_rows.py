"""Reads stored spellings with all that identity needs to compare them."""

import sqlite3

import polars as pl

from engine.formats import TRACK_COLUMNS
from engine.library.identity import conflicts, keys
from engine.library.identity.clustering import Spelling
from engine.library.identity.conflicts import Evidence
from engine.library.identity.fuzzy_match import ParsedName
from engine.library.identity.normalisation import fold
from engine.library.identity.paths import file_key, is_named_by_path, path_variants
from engine.library.schema import IN_LIST, json_list

STORED = dict.fromkeys(("id", "digest", "track", "core"), pl.Int64) | dict.fromkeys(
    TRACK_COLUMNS, pl.String
)


def read(db: sqlite3.Connection, column: str, values: pl.Series) -> pl.DataFrame:
    """The spellings with one of these values in a column, except the blanked ones."""
    query = f"SELECT {', '.join(STORED)} FROM spelling WHERE {column} {IN_LIST} AND digest != id"
    rows = db.execute(query, (json_list(values.drop_nulls().unique().to_list()),)).fetchall()
    return pl.DataFrame(rows, STORED, orient="row")


def at_paths(db: sqlite3.Connection, paths: pl.Series) -> pl.DataFrame:
    """The spellings that may be of the same files."""
    forms = [form for path in paths.drop_nulls().unique() for form in path_variants(path)]
    return read(db, "path NOTNULL AND path COLLATE NOCASE", pl.Series(forms, dtype=pl.String))


def with_stored_keys(db: sqlite3.Connection, stored: pl.DataFrame) -> pl.DataFrame:
    """Stored spellings with their keys and evidence, by rising id."""
    [[last]] = db.execute("SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'source'")
    source = pl.Series([None] * len(stored), dtype=pl.Int64)
    if keys.has_bare_id(stored).any():
        scopes = pl.Series(stored["digest"].to_numpy() ^ keys.text_digests(stored))
        sources = {keys.scope(number): number for number in range(1, last + 1)}
        source = scopes.replace_strict(sources, default=None, return_dtype=pl.Int64)
    groups = stored.with_columns(source=source).partition_by("source", as_dict=True)
    table = pl.concat(
        keys.with_identity_keys(keys.with_bare_ids(group), number).drop("source", strict=False)
        for (number,), group in (groups or {(None,): stored}).items()
    )
    # A bare id that its file used for several songs was never stored as a key.
    trusted = keys.look_up(db, table.filter(pl.col("bare_id").is_not_null())["id_key"])["key"]
    is_sure = pl.col("bare_id").is_null() | pl.col("id_key").is_in(trusted.implode())
    return with_evidence(table.with_columns(id_key=pl.when(is_sure).then("id_key"))).sort("id")


def with_evidence(table: pl.DataFrame) -> pl.DataFrame:
    """Adds `service_id`, `file` and `evidence`."""
    service_id = keys.service_id(pl.col("track_id"))
    return table.with_columns(file_keys(table), conflicts.evidence(), service_id=service_id)


def file_keys(table: pl.DataFrame) -> pl.Series:
    return pl.Series("file", [file_key(path) for path in table["path"].to_list()], pl.String)


def records(table: pl.DataFrame) -> list[Spelling]:
    """A `Spelling` for each row of a table from `with_evidence`."""
    rows = table.with_columns(
        folded_artist=fold(pl.col("artist")).fill_null(""),
        folded_title=fold(pl.col("title")).fill_null(""),
    )
    spellings = []
    for row in rows.iter_rows(named=True):
        has_tags = bool(row["album"] or row["duration_ms"])
        by_path = is_named_by_path(row["artist"], row["title"], row["path"], has_tags=has_tags)
        evidence = Evidence(**row["evidence"])
        name = ParsedName(row["folded_artist"], row["folded_title"], row["isrc"], evidence.length)
        row.update(named_by_path=by_path, evidence=evidence, name=name, base_title_key=row["core"])
        spellings.append(Spelling(*(row[field] for field in Spelling._fields)))
    return spellings


def by_track(db: sqlite3.Connection, tracks: pl.Series) -> dict[int, list[Spelling]]:
    """All the spellings of each of these tracks."""
    members: dict[int, list[Spelling]] = {}
    for one in records(with_stored_keys(db, read(db, "track", tracks))):
        members.setdefault(one.track or 0, []).append(one)
    return members
