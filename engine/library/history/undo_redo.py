"""The library's history: its last changes, undo and redo, and each playlist's earlier versions."""

import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from engine.arrays import Ids
from engine.errors import PlayscapeError
from engine.library.history.undo_log import UndoLog
from engine.library.records import Playlist, Track
from engine.library.schema import IN_LIST, MAX_OWN, compact, json_list, transaction
from engine.library.store import Library, id_of

MAX_CHANGES = 200
_CHANGES = "SELECT id, description, time, undone, log, last_playlist, last_spelling FROM change"


@dataclass(frozen=True)
class Change:
    id: int
    description: str
    """Such as "Import Mix.csv"."""
    time: datetime
    undone: bool


@dataclass(frozen=True)
class Version:
    number: int
    """From 1, the oldest that is kept."""
    name: str
    tracks: list[Track]
    replaced_by: Change | None
    """None for the playlist as it is now."""


@contextmanager
def undoable(library: Library, description: str | Callable[[], str]) -> Iterator[None]:
    """A transaction that can be undone. If it changes nothing, the history does not list it.

    A `description` that is a function is called after the block.
    """
    db = library.db
    with transaction(db):
        log = UndoLog.new(db)
        with log.recording(db):
            before = db.total_changes
            yield
        if db.total_changes > before:
            _drop_changes(db, "undone")
            text = description() if callable(description) else description
            db.execute(
                "INSERT INTO change VALUES (NULL, ?, ?, 0, ?, ?, ?)",
                (text, int(time.time()), log.id, log.last_playlist, log.last_spelling),
            )
            _drop_changes(db, f"id <= (SELECT max(id) FROM change) - {MAX_CHANGES}")


def changes(library: Library) -> list[Change]:
    """Oldest first. Those that have been undone, and can be redone, come last."""
    return [change for change, _ in _read_changes(library.db, "ORDER BY id")]


def next_change(library: Library, *, undone: bool) -> Change | None:
    """The change that `redo` would make again if `undone`, or else the one `undo` takes back."""
    latest = _next_change(library.db, undone)
    return latest[0] if latest else None


def undo(library: Library) -> Change:
    """Takes back the last change, and returns it."""
    return _reverse(library, undone=False)


def redo(library: Library) -> Change:
    """Makes the change that was last undone again, and returns it."""
    return _reverse(library, undone=True)


def versions(library: Library, playlist: int | Playlist) -> list[Version]:
    """The playlist's earlier versions, oldest first, and then the playlist as it is now."""
    now = library.find(id_of(playlist))
    query = """SELECT name, spellings FROM old_playlist JOIN old_entries USING (log)
               WHERE log = ?1 AND id = ?2 AND playlist = ?2 AND old_entries.existed"""
    states: list[tuple[str, bytes, Change | None]] = [
        (name, entries, change)
        for change, log in _read_changes(library.db, "WHERE NOT undone ORDER BY id")
        for name, entries in library.db.execute(query, (log.id, now.id))
    ]
    states.append((now.name, library.entries(id_of(now)).tobytes(), None))
    return [
        Version(number, name, library.get_tracks(np.frombuffer(entries, "<i4")), change)
        for number, (name, entries, change) in enumerate(states, start=1)
    ]


def drop_history(db: sqlite3.Connection) -> None:
    """Forgets every change. Needs a transaction."""
    _drop_changes(db, "1")


def _reverse(library: Library, *, undone: bool) -> Change:
    db = library.db
    with transaction(db):
        if not (latest := _next_change(db, undone)):
            raise PlayscapeError(f"There is nothing to {'redo' if undone else 'undo'}")
        (change, log), inverse = latest, UndoLog.new(db)
        ids = log.playlists(db)
        # Undoing a corpus frees its space, so it cannot be redone.
        is_reversible = undone or len(ids) <= MAX_OWN
        with ExitStack() as stack:
            if is_reversible:
                stack.enter_context(inverse.recording(db))
            _revert(library, log, ids, is_redo=undone)
        log.delete(db)
        db.execute(
            """UPDATE change SET undone = ?, log = ?, last_playlist = ?, last_spelling = ?
               WHERE id = ?""",
            (not undone, inverse.id, inverse.last_playlist, inverse.last_spelling, change.id),
        )
        if not is_reversible:
            _drop_changes(db, "undone")
    if not is_reversible:
        compact(db)
    return change


def _revert(library: Library, log: UndoLog, ids: Ids, *, is_redo: bool) -> None:
    db, revision, id_list = library.db, library.next_revision, (json_list(ids),)
    library.notes.remember_members(log.added_playlists(db), again=is_redo)
    marks = db.execute("SELECT id, own, marked FROM source").fetchall()
    log.revert(db)
    # The user's marks are no part of any change, so they stay.
    db.executemany(
        """UPDATE source SET own = ?2, marked = ?3
           WHERE id = ?1 AND (own, marked) IS NOT (?2, ?3)""",
        marks,
    )
    # A model updates the playlists whose revision is later than its own.
    db.execute("UPDATE removal SET revision = ?", (revision,))
    db.execute(f"UPDATE playlist SET revision = {revision} WHERE id {IN_LIST}", id_list)
    if log.has_rows_of(db, "artist_genre"):
        db.execute("UPDATE genre_choice SET revision = revision + 1")
    db.execute(f"DELETE FROM playlist_words WHERE rowid {IN_LIST}", id_list)
    names = f"SELECT id, name FROM playlist WHERE id {IN_LIST}"
    db.execute(f"INSERT INTO playlist_words (rowid, name) {names}", id_list)


def _next_change(db: sqlite3.Connection, undone: bool) -> tuple[Change, UndoLog] | None:
    clause = "WHERE undone ORDER BY id" if undone else "WHERE NOT undone ORDER BY id DESC"
    return next(iter(_read_changes(db, f"{clause} LIMIT 1")), None)


def _read_changes(db: sqlite3.Connection, clause: str) -> list[tuple[Change, UndoLog]]:
    return [
        (Change(id, text, datetime.fromtimestamp(at).astimezone(), bool(undone)), UndoLog(*log))
        for id, text, at, undone, *log in db.execute(f"{_CHANGES} {clause}")
    ]


def _drop_changes(db: sqlite3.Connection, condition: str) -> None:
    for change, log in _read_changes(db, f"WHERE {condition}"):
        log.delete(db)
        db.execute("DELETE FROM change WHERE id = ?", (change.id,))
