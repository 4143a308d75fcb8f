"""Takes a source out of a library, and wipes what the history keeps of it."""

import shutil
import sqlite3
from dataclasses import dataclass

import numpy as np

from engine.arrays import Ids
from engine.errors import PlayscapeError
from engine.library.history.undo_redo import drop_history, undoable
from engine.library.records import Source
from engine.library.schema import (
    BLANK_SPELLING,
    IN_LIST,
    MAX_OWN,
    compact,
    json_list,
    last_spelling,
    select_ids,
    transaction,
)
from engine.library.sessions import store_sessions
from engine.library.store import Library

_ONLY_IN_SOURCE = (
    "SELECT id FROM playlist WHERE source = ? AND id NOT IN (SELECT playlist FROM also_in)"
)


@dataclass(frozen=True)
class RemovalPlan:
    """What removing a source would take."""

    source: Source
    playlists: Ids
    """The ids of those that would go."""
    kept: int
    """How many of its playlists stay, because another source holds them too."""
    selections: dict[str, int]
    """For each saved selection that would shrink, by how many playlists."""


def plan_removal(library: Library, source: int) -> RemovalPlan:
    target = next((each for each in library.sources() if each.id == source), None)
    if target is None:
        raise PlayscapeError(f"No source has the id {source}")
    ids, notes = select_ids(library.db, _ONLY_IN_SOURCE, target.id), library.notes
    lost = {name: int(np.isin(notes.selection(name), ids).sum()) for name in notes.selections()}
    selections = {name: count for name, count in lost.items() if count}
    return RemovalPlan(target, ids, target.playlists - len(ids), selections)


def remove_source(library: Library, source: int) -> int:
    """Deletes the playlists and tracks that only it holds. Returns how many playlists.

    `undo` brings them back. A model drops them from its map when it is next updated.
    """
    target = plan_removal(library, source).source
    with undoable(library, f"Remove {target.name}"):
        removed = delete_source_rows(library, target.id)
    if removed > MAX_OWN:
        compact(library.db)
    return removed


def delete_source_rows(library: Library, source: int) -> int:
    """`remove_source`, inside a transaction."""
    removed = _delete_source(library, source)
    earlier_versions = "old_entries WHERE existed AND playlist IN (SELECT id FROM playlist)"
    _blank_spellings(library.db, _unused_spellings(library.db, earlier_versions))
    return removed


def delete_playlists(library: Library, ids: Ids, revision: int | None = None) -> None:
    """Deletes playlists, but not their tracks. Needs a transaction."""
    db = library.db
    db.execute("UPDATE removal SET revision = ?", (revision or library.next_revision,))
    library.notes.remember_members(ids)
    for table in ("playlist", "entries", "playlist_words"):
        db.execute(f"DELETE FROM {table} WHERE rowid {IN_LIST}", (json_list(ids),))
    db.execute(f"DELETE FROM also_in WHERE playlist {IN_LIST}", (json_list(ids),))


def erase_sources(library: Library, prefix: str) -> None:
    """Removes the sources whose location starts with `prefix` for good, from the history too."""
    db = library.db
    with transaction(db):
        query = "SELECT id FROM {} WHERE instr(location, ?) = 1"
        earlier = select_ids(db, query.format("old_source"), prefix).tolist()
        present = select_ids(db, query.format("source"), prefix).tolist()
        for source in present:
            _delete_source(library, source)
        sources = (json_list(earlier + present),)
        versions = f"SELECT log, id FROM old_playlist WHERE source {IN_LIST}"
        db.execute(f"DELETE FROM old_entries WHERE (log, playlist) IN ({versions})", sources)
        for table, column in (("playlist", "source"), ("also_in", "source"), ("source", "id")):
            db.execute(f"DELETE FROM old_{table} WHERE {column} {IN_LIST}", sources)
        _erase_unused_spellings(db)
    _wipe(library)


def clear_history(library: Library) -> None:
    """Forgets every change and earlier version, and wipes from the disk what was removed."""
    with transaction(library.db):
        drop_history(library.db)
        _erase_unused_spellings(library.db)
    _wipe(library)


def _delete_source(library: Library, source: int) -> int:
    db, ids = library.db, select_ids(library.db, _ONLY_IN_SOURCE, source)
    delete_playlists(library, ids)
    db.execute(
        """UPDATE playlist SET revision = ?2,
               source = (SELECT max(source) FROM also_in WHERE playlist = id) WHERE source = ?1""",
        (source, library.revision),
    )
    db.execute(
        """DELETE FROM also_in
           WHERE source IN (?, (SELECT source FROM playlist WHERE id = playlist))""",
        (source,),
    )
    db.execute("DELETE FROM source WHERE id = ?", (source,))
    if db.execute("DELETE FROM plays WHERE source = ?", (source,)).rowcount:
        # Other histories' sessions may have held its plays, and its sessions theirs.
        _, stale = store_sessions(db, library.revision)
        delete_playlists(library, stale, library.revision)
    return len(ids)


def _erase_unused_spellings(db: sqlite3.Connection) -> None:
    unused = _unused_spellings(db, "old_entries WHERE existed", "old_plays WHERE existed")
    _blank_spellings(db, unused)
    db.execute(f"DELETE FROM old_spelling WHERE id {IN_LIST}", (unused,))
    db.execute(f"DELETE FROM old_track_key WHERE spelling {IN_LIST}", (unused,))


def _wipe(library: Library) -> None:
    compact(library.db)
    # These hold playlists added since training, and models rebuild them when they are missing.
    for folder in list(library.folder.glob("models/[0-9]*/**/newcomers-*")):
        shutil.rmtree(folder, ignore_errors=True)


def _unused_spellings(db: sqlite3.Connection, *versions: str) -> str:
    """A JSON list of the spellings in no playlist or play, nor in these rows of the undo log."""
    is_used = np.zeros(last_spelling(db) + 1, bool)
    tables = ("entries", "plays", *versions)
    rows = db.execute(" UNION ALL ".join(f"SELECT spellings FROM {table}" for table in tables))
    while batch := rows.fetchmany(10_000):
        is_used[np.frombuffer(b"".join(blob for (blob,) in batch), "<i4")] = True
    return json_list(np.flatnonzero(~is_used))


def _blank_spellings(db: sqlite3.Connection, unused: str) -> None:
    from engine.library.identity import unmerge_removed  # polars is slow to import

    db.execute(f"{BLANK_SPELLING} WHERE id {IN_LIST} AND digest != id", (unused,))
    db.execute(
        f"""UPDATE spelling SET track = NULL WHERE id {IN_LIST} AND track NOTNULL AND NOT EXISTS (
                SELECT 1 FROM spelling AS twin WHERE twin.track = spelling.track AND digest != id
            )""",
        (unused,),
    )
    unmerge_removed(db, unused)
