"""The library's SQLite file: its tables, its format version and how it is opened."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from engine.errors import PlayscapeError

if TYPE_CHECKING:
    import polars as pl

FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"PLSC")

_TABLES = """
CREATE TABLE source (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    name      TEXT NOT NULL,
    location  TEXT NOT NULL,
    digest    INTEGER NOT NULL,  -- of its playlists, whatever the file format
    ordered   INTEGER NOT NULL,  -- as the file suggests
    marked    INTEGER,           -- as a person says, which wins
    simulated INTEGER NOT NULL
);

CREATE TABLE playlist (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    source     INTEGER NOT NULL REFERENCES source,
    source_id  TEXT,             -- the id that its file gave it
    name       TEXT NOT NULL COLLATE NOCASE,
    owner      TEXT,
    genre      TEXT,
    length     INTEGER NOT NULL,
    service_id TEXT,             -- source_id in standard form, if it is a service's
    digest     INTEGER NOT NULL, -- of its id, name and entries as written
    revision   INTEGER NOT NULL  -- rises with each change to the library
);
CREATE INDEX playlist_by_source ON playlist (source);
CREATE INDEX playlist_by_source_id ON playlist (source_id);
CREATE INDEX playlist_by_service_id ON playlist (service_id) WHERE service_id IS NOT NULL;
CREATE INDEX playlist_by_name ON playlist (name);
CREATE INDEX playlist_by_length ON playlist (length);
CREATE INDEX playlist_by_digest ON playlist (digest);
CREATE INDEX playlist_by_revision ON playlist (revision);

CREATE TABLE entries (
    playlist  INTEGER PRIMARY KEY REFERENCES playlist,
    spellings BLOB NOT NULL      -- spelling ids in playing order, little-endian int32
);

-- One way in which a track was written. Spellings with the same `track` are the same song.
CREATE TABLE spelling (
    id          INTEGER PRIMARY KEY,
    digest      INTEGER NOT NULL UNIQUE,
    track       INTEGER,         -- null for placeholders, which match nothing
    artist_key  INTEGER,
    artist      TEXT,
    title       TEXT,
    track_id    TEXT,
    isrc        TEXT,
    album       TEXT,
    released    TEXT,
    genre       TEXT,
    path        TEXT,
    duration_ms TEXT,
    tempo       TEXT,
    energy      TEXT
);
CREATE INDEX spelling_by_track ON spelling (track);

-- The digest of an id, an ISRC or a normalised name, and the first spelling that had it.
CREATE TABLE track_key (
    key      INTEGER PRIMARY KEY,
    spelling INTEGER NOT NULL REFERENCES spelling
);

CREATE VIRTUAL TABLE playlist_words USING fts5 (
    name, prefix = '1 2 3', tokenize = 'unicode61 remove_diacritics 2'
);
"""

AMONG = "IN (SELECT value FROM json_each(?))"
"""Tests against a list of any length, which is passed as `listed(values)`."""


def listed(values: Iterable[int] | Iterable[str]) -> str:
    return json.dumps(values.tolist() if hasattr(values, "tolist") else list(values))


def insert(db: sqlite3.Connection, table: str, rows: "pl.DataFrame") -> None:
    """Adds rows in bulk, inside a transaction. The frame's columns are named as the table's."""
    rows = rows.select(column for column in rows if column.null_count() < len(rows))
    # OR ROLLBACK spares SQLite a journal for undoing each single row.
    statement = f"INSERT OR ROLLBACK INTO {table} ({', '.join(rows.columns)})"
    if len(rows):
        db.executemany(f"{statement} VALUES ({', '.join('?' * rows.width)})", rows.rows())


def connect(file: Path) -> sqlite3.Connection:
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        db = sqlite3.connect(file, timeout=30, isolation_level=None)
        try:
            _prepare(db, file)
        except BaseException:
            db.close()
            raise
    except (OSError, sqlite3.Error) as error:
        raise PlayscapeError(f"Cannot open the library in {file.parent}: {error}") from error
    return db


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    """All of the block's changes are stored, or none."""
    try:
        db.execute("BEGIN IMMEDIATE")
        with db:
            yield
    except sqlite3.OperationalError as error:
        busy = error.sqlite_errorcode == sqlite3.SQLITE_BUSY
        cause = "another import is running" if busy else str(error)
        raise PlayscapeError(f"The library was not changed: {cause}") from error


@contextmanager
def snapshot(db: sqlite3.Connection) -> Iterator[None]:
    """The block reads one state of the library, whatever other processes write meanwhile."""
    db.execute("SAVEPOINT snapshot")
    try:
        yield
    finally:
        db.execute("RELEASE snapshot")


def _prepare(db: sqlite3.Connection, file: Path) -> None:
    def is_blank() -> bool:
        return db.execute("SELECT 1 FROM sqlite_schema").fetchone() is None

    if is_blank():
        db.execute("PRAGMA page_size = 16384")
        # With a write-ahead log the window can read while a job imports.
        db.execute("PRAGMA journal_mode = WAL")
        with transaction(db):
            if is_blank():
                for statement in _TABLES.split(";\n"):
                    db.execute(statement)
                db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
                db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
    if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
        raise PlayscapeError(f"{file} is not a Playscape library")
    if (version := db.execute("PRAGMA user_version").fetchone()[0]) > FORMAT_VERSION:
        raise PlayscapeError(
            f"The library in {file.parent} has format {version}, from a newer Playscape."
            " Upgrade Playscape to open it."
        )
    db.execute("PRAGMA cache_size = -262144")
    db.execute("PRAGMA temp_store = MEMORY")
    db.execute("PRAGMA journal_size_limit = 0")
