"""Opens and migrates the library's SQLite file, and has the helpers for queries on it."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from engine.errors import PlayscapeError, describe_error
from engine.formats import TRACK_COLUMNS
from engine.library.migrations import FORMAT_VERSION, migrate

if TYPE_CHECKING:
    import polars as pl

_APPLICATION_ID = int.from_bytes(b"PLSC")

IN_LIST = "IN (SELECT value FROM json_each(?))"
"""SQL that tests membership in a list of any length, which is bound as `json_list(values)`."""

MAX_OWN = 400
"""A source with more playlists is taken for a public corpus, until the user says otherwise."""
IS_OWN = f"""coalesce(source.own, (
    SELECT 1 FROM playlist AS held WHERE held.source = source.id LIMIT 1 OFFSET {MAX_OWN}
) ISNULL)"""
HISTORIES = "SELECT source FROM plays"
"""The ids of the sources that are listening histories."""
BLANK_SPELLING = "UPDATE spelling SET digest = id, artist_key = NULL, core = NULL, " + ", ".join(
    f"{column} = NULL" for column in TRACK_COLUMNS
)
"""Clears a spelling. Its row stays, as models refer to tracks by id. `digest = id` marks it."""


def json_list(values: Iterable[int] | Iterable[str]) -> str:
    return json.dumps(values.tolist() if hasattr(values, "tolist") else list(values))


def select_ids(db: sqlite3.Connection, query: str, *values: object) -> NDArray[np.int64]:
    """The column `id` of a query. It is fetched as one string, which is faster than rows."""
    [[text]] = db.execute(f"SELECT group_concat(id) FROM ({query})", values)
    return np.fromstring(text or "", np.int64, sep=",")


def select_matrix(
    db: sqlite3.Connection, columns: int, query: str, *values: object
) -> NDArray[np.int64]:
    """The rows of a query whose columns are all integers."""
    rows = db.execute(query, values)
    return np.fromiter(chain.from_iterable(rows), np.int64).reshape(-1, columns)


def last_spelling(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT coalesce(max(id), 0) FROM spelling").fetchone()[0])


def last_playlist(db: sqlite3.Connection) -> int:
    """The highest id that any playlist has had. Models know playlists by their ids."""
    query = "SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'playlist'"
    return int(db.execute(query).fetchone()[0])


def compact(db: sqlite3.Connection) -> None:
    """Frees the space of deleted rows, and wipes them. On a full disk it does nothing."""
    with suppress(sqlite3.OperationalError):
        # Until its parts are merged, the index of names still holds deleted words.
        db.execute("INSERT INTO playlist_words (playlist_words) VALUES ('optimize')")
        db.execute("VACUUM")
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")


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
            return _open(file, "")
        except sqlite3.OperationalError as error:
            # With no room or no right to make the log's files, a closed library can still be read.
            log = file.with_name(f"{file.name}-wal")
            is_closed = file.exists() and not (log.exists() and log.stat().st_size)
            if not is_closed or error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY:
                raise
            return _open(file, "?immutable=1")
    except (OSError, sqlite3.Error) as error:
        cause = describe_error(error)
        raise PlayscapeError(f"Cannot open the library in {file.parent}. {cause}") from error


def _open(file: Path, options: str) -> sqlite3.Connection:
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
        raise PlayscapeError(f"The library was not changed. {describe_error(error)}") from error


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
            migrate(db, version())
            db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
            db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
    db.execute("PRAGMA cache_size = -262144")
    db.execute("PRAGMA temp_store = MEMORY")
    db.execute("PRAGMA journal_size_limit = 0")
