"""Takes a source out of a library."""

import shutil
import sqlite3
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from engine.errors import PlayscapeError
from engine.formats.columns import TRACK_COLUMNS
from engine.library.parting import part_tracks
from engine.library.schema import AMONG, last_spelling, listed, numbers, transaction
from engine.library.store import Library


def remove_source(library: Library, source: int) -> int:
    """Deletes its playlists, and the tracks that only they held. Returns how many playlists.

    A model drops them from its map when it next catches up, and keeps what it learnt.
    """
    with transaction(library.db):
        removed = take_out(library, source)
    # This frees the space and wipes what was deleted. On a full disk the removal still stands.
    with suppress(sqlite3.OperationalError):
        library.db.execute("VACUUM")
        library.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    # What models note about playlists that came after them is made again when it is missing.
    for folder in list(library.folder.glob("models/[0-9]*/**/newcomers-*")):
        shutil.rmtree(folder, ignore_errors=True)
    return removed


def take_out(library: Library, source: int) -> int:
    """The same, inside a transaction."""
    db = library.db
    ids = numbers(db, "SELECT id FROM playlist WHERE source = ?", str(source))
    delete_playlists(library, ids)
    if not db.execute("DELETE FROM source WHERE id = ?", (str(source),)).rowcount:
        raise PlayscapeError(f"No source has the id {source}")
    # Until its parts are merged, the index of names still holds the deleted words.
    db.execute("INSERT INTO playlist_words (playlist_words) VALUES ('optimize')")
    _blank_unused_spellings(library)
    return len(ids)


def delete_playlists(library: Library, ids: NDArray[np.int64]) -> None:
    """Inside a transaction. Their tracks stay."""
    library.db.execute("UPDATE removal SET revision = ?", (library.next_revision,))
    for table in ("playlist", "entries", "playlist_words"):
        library.db.execute(f"DELETE FROM {table} WHERE rowid {AMONG}", (listed(ids),))
    library.notes.forget_playlists(ids)


def _blank_unused_spellings(library: Library) -> None:
    """Their rows stay, because models know tracks by these ids, and none may be used again."""
    db = library.db
    held = np.zeros(last_spelling(db) + 1, bool)
    rows = db.execute("SELECT spellings FROM entries")
    while some := rows.fetchmany(10_000):
        held[np.frombuffer(b"".join(blob for (blob,) in some), "<i4")] = True
    unused = listed(np.flatnonzero(~held))
    blanks = ", ".join(f"{column} = NULL" for column in (*TRACK_COLUMNS, "artist_key", "core"))
    db.execute(f"UPDATE spelling SET {blanks}, digest = id WHERE id {AMONG}", (unused,))
    db.execute(
        f"""UPDATE spelling SET track = NULL WHERE id {AMONG} AND NOT EXISTS (
                SELECT 1 FROM spelling AS twin WHERE twin.track = spelling.track AND digest != id
            )""",
        (unused,),
    )
    part_tracks(db, unused)
