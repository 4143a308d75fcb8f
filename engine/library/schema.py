"""The library's SQLite file: its tables, its format version and how it is opened."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from engine.errors import PlayscapeError, explained

if TYPE_CHECKING:
    import polars as pl

_APPLICATION_ID = int.from_bytes(b"PLSC")

_FORMAT_1 = """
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
_FORMAT_2 = """
ALTER TABLE source ADD COLUMN own INTEGER;

CREATE TABLE artist_genre (
    artist TEXT NOT NULL,        -- both as an imported table wrote them
    genre  TEXT NOT NULL,
    PRIMARY KEY (artist, genre)
) WITHOUT ROWID;

CREATE TABLE genre_choice (genre_set TEXT NOT NULL, revision INTEGER NOT NULL);
INSERT INTO genre_choice VALUES ('default', 0);

-- Each blob is a list of ids, little-endian int32.
CREATE TABLE genre_correction (genre TEXT PRIMARY KEY, spellings BLOB NOT NULL);
CREATE TABLE selection (name TEXT PRIMARY KEY COLLATE NOCASE, playlists BLOB NOT NULL);
CREATE TABLE region_name (name TEXT UNIQUE, sample BLOB NOT NULL, playlists INTEGER NOT NULL);
"""
_FORMAT_3 = """
-- The revision at which a source was last removed.
CREATE TABLE removal (revision INTEGER NOT NULL);
INSERT INTO removal VALUES (0);

-- When its file was last changed, in seconds since 1970. Null if it came from no file.
ALTER TABLE source ADD COLUMN saved INTEGER;
UPDATE source SET saved = 0 WHERE NOT simulated;

-- The digest of its title without any notes.
ALTER TABLE spelling ADD COLUMN core INTEGER;
CREATE INDEX spelling_by_core ON spelling (core) WHERE core NOTNULL;
CREATE INDEX spelling_by_artist ON spelling (artist_key) WHERE artist_key NOTNULL;
"""
# A released step never changes. A new library takes them all, and an older one those it lacks.
_STEPS = (_FORMAT_1, _FORMAT_2, _FORMAT_3)
FORMAT_VERSION = len(_STEPS)

AMONG = "IN (SELECT value FROM json_each(?))"
"""Tests against a list of any length, which is passed as `listed(values)`."""

MOST_OWN = 400
"""A source with more playlists is taken for a public corpus, until a person says otherwise."""
IS_OWN = f"""coalesce(source.own, (
    SELECT 1 FROM playlist AS held WHERE held.source = source.id LIMIT 1 OFFSET {MOST_OWN}
) ISNULL)"""


def listed(values: Iterable[int] | Iterable[str]) -> str:
    return json.dumps(values.tolist() if hasattr(values, "tolist") else list(values))


def numbers(db: sqlite3.Connection, query: str, *values: object) -> NDArray[np.int64]:
    """The column `id` of a query. One long string crosses into Python faster than many rows."""
    [[text]] = db.execute(f"SELECT group_concat(id) FROM ({query})", values)
    return np.fromstring(text or "", np.int64, sep=",")


def last_spelling(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT coalesce(max(id), 0) FROM spelling").fetchone()[0])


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
        try:
            return _opened(file, "")
        except sqlite3.OperationalError as error:
            # With no room or no right to make the log's files, a closed library can still be read.
            log = file.with_name(f"{file.name}-wal")
            is_closed = file.exists() and not (log.exists() and log.stat().st_size)
            if not is_closed or error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY:
                raise
            return _opened(file, "?immutable=1")
    except (OSError, sqlite3.Error) as error:
        cause = explained(error)
        raise PlayscapeError(f"Cannot open the library in {file.parent}. {cause}") from error


def _opened(file: Path, options: str) -> sqlite3.Connection:
    target = file.as_uri() + options if options else file
    db = sqlite3.connect(target, timeout=30, isolation_level=None, uri=bool(options))
    try:
        _prepare(db, file)
    except BaseException:
        db.close()
        raise
    return db


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    """All of the block's changes are stored, or none."""
    try:
        db.execute("BEGIN IMMEDIATE")
        with db:
            yield
    except sqlite3.OperationalError as error:
        raise PlayscapeError(f"The library was not changed. {explained(error)}") from error


@contextmanager
def snapshot(db: sqlite3.Connection) -> Iterator[None]:
    """The block reads one state of the library, whatever other processes write meanwhile."""
    db.execute("SAVEPOINT snapshot")
    try:
        yield
    finally:
        db.execute("RELEASE snapshot")


def _prepare(db: sqlite3.Connection, file: Path) -> None:
    def version() -> int:
        """0 for a blank file."""
        if db.execute("SELECT 1 FROM sqlite_schema").fetchone() is None:
            return 0
        if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
            raise PlayscapeError(f"{file} is not a Playscape library")
        if (stored := int(db.execute("PRAGMA user_version").fetchone()[0])) > FORMAT_VERSION:
            raise PlayscapeError(
                f"The library in {file.parent} has format {stored}, from a newer Playscape."
                " Upgrade Playscape to open it."
            )
        return stored

    if version() == 0:
        db.execute("PRAGMA page_size = 16384")
        # With a write-ahead log the window can read while a job imports.
        db.execute("PRAGMA journal_mode = WAL")
    if version() < FORMAT_VERSION:
        with transaction(db):
            stored = version()
            for statement in "".join(_STEPS[stored:]).split(";\n"):
                db.execute(statement)
            if 0 < stored < 3:
                from engine.library.matching import fill_in_cores

                fill_in_cores(db)
            db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
            db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
    db.execute("PRAGMA cache_size = -262144")
    db.execute("PRAGMA temp_store = MEMORY")
    db.execute("PRAGMA journal_size_limit = 0")
