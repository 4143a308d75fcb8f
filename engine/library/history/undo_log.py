"""A row-level undo log, kept by SQLite triggers (the method of sqlite.org/undoredo.html).

While a log is open, the first change to a row copies the row to an `old_` table. Rows that
are added with new ids are not copied: the log only notes the highest ids there were before. So
importing a corpus adds next to nothing to the log, and removing one moves its rows there.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Self

from engine.arrays import Ids
from engine.library.schema import BLANK_SPELLING, last_playlist, last_spelling, select_ids

_KEYS = {
    "source": ("id",),
    "playlist": ("id",),
    "entries": ("playlist",),
    "spelling": ("id",),
    "track_key": ("key",),
    "also_in": ("playlist", "source"),
    "artist_genre": ("artist", "genre"),
    "plays": ("source",),
}


@dataclass(frozen=True)
class UndoLog:
    id: int
    last_playlist: int
    last_spelling: int

    @classmethod
    def new(cls, db: sqlite3.Connection) -> Self:
        [[last]] = db.execute("SELECT coalesce(max(log), 0) FROM change")
        return cls(last + 1, last_playlist(db), last_spelling(db))

    @contextmanager
    def recording(self, db: sqlite3.Connection) -> Iterator[None]:
        """Logs what the block changes. Needs a transaction, whose rollback drops the triggers."""
        triggers = [(table, event) for table in _KEYS for event in ("INSERT", "UPDATE", "DELETE")]
        for table, event in triggers:
            db.execute(self._trigger(table, event))
        yield
        for table, event in triggers:
            db.execute(f"DROP TRIGGER log_{event}_{table}")

    def playlists(self, db: sqlite3.Connection) -> Ids:
        """The ids of the playlists that `revert` would change, add or delete."""
        query = (
            "SELECT id FROM old_playlist WHERE log = ? UNION SELECT id FROM playlist WHERE id > ?"
        )
        return select_ids(db, query, self.id, self.last_playlist)

    def added_playlists(self, db: sqlite3.Connection) -> Ids:
        """The ids of the playlists that `revert` would delete."""
        query = """SELECT id FROM old_playlist WHERE log = ? AND NOT existed
                   UNION SELECT id FROM playlist WHERE id > ?"""
        return select_ids(db, query, self.id, self.last_playlist)

    def has_rows_of(self, db: sqlite3.Connection, table: str) -> bool:
        return bool(db.execute(f"SELECT 1 FROM old_{table} WHERE log = ?", (self.id,)).fetchone())

    def revert(self, db: sqlite3.Connection) -> None:
        """Puts every row back as it was when the log was opened."""
        for table, added in self._added.items():
            if table == "spelling":
                db.execute(f"{BLANK_SPELLING}, track = NULL WHERE {added} AND digest != id")
            else:
                db.execute(f"DELETE FROM {table} WHERE {added}")
        for table, key in _KEYS.items():
            keys, logged = ", ".join(key), f"FROM old_{table} WHERE log = {self.id}"
            columns = ", ".join(name for _, name, *_ in db.execute(f"PRAGMA table_info({table})"))
            db.execute(f"DELETE FROM {table} WHERE ({keys}) IN (SELECT {keys} {logged})")
            db.execute(f"INSERT INTO {table} SELECT {columns} {logged} AND existed")

    def delete(self, db: sqlite3.Connection) -> None:
        for table in _KEYS:
            db.execute(f"DELETE FROM old_{table} WHERE log = ?", (self.id,))

    @property
    def _added(self) -> dict[str, str]:
        """For each large table, the test for a row with a new id."""
        return {
            "playlist": f"id > {self.last_playlist}",
            "entries": f"playlist > {self.last_playlist}",
            "spelling": f"id > {self.last_spelling}",
            "track_key": f"spelling > {self.last_spelling}",
        }

    def _trigger(self, table: str, event: str) -> str:
        row, key = "new" if event == "INSERT" else "old", _KEYS[table]
        keys = ", ".join(key)
        is_row = f"({keys}) = ({', '.join(f'{row}.{column}' for column in key)})"
        # Not INSERT OR IGNORE: the conflict clause of the statement that fires it would win.
        unlogged = f"NOT EXISTS (SELECT 1 FROM old_{table} WHERE log = {self.id} AND {is_row})"
        if table in self._added:
            unlogged = f"NOT {row}.{self._added[table]} AND {unlogged}"
        if event == "INSERT":
            when, copy = "AFTER", f"(log, existed, {keys}) SELECT {self.id}, 0, {keys}"
        else:
            when, copy = "BEFORE", f"SELECT {self.id}, 1, *"
        return f"""CREATE TEMP TRIGGER log_{event}_{table} {when} {event} ON {table} WHEN {unlogged}
                   BEGIN INSERT INTO old_{table} {copy} FROM {table} WHERE {is_row}; END"""
