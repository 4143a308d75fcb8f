"""Cuts the library's plays into listening sessions, which it stores as playlists."""

import sqlite3
from collections.abc import Iterator
from datetime import datetime
from itertools import count, pairwise

import numpy as np

from engine.arrays import Ids
from engine.hashing import digest
from engine.library.notes import DELETED_MEMBERS
from engine.library.plays import all_plays
from engine.library.schema import HISTORIES, last_playlist

_MAX_GAP = 30 * 60
"""Seconds from the start of one play to that of the next."""
_MAX_LENGTH = 100


def store_sessions(db: sqlite3.Connection, revision: int) -> tuple[int, Ids]:
    """Adds the sessions that the library lacks. Needs a transaction.

    Returns how many, and the ids of stored sessions that the plays no longer give.
    """
    plays = all_plays(db)
    stale = dict(db.execute(f"SELECT digest, id FROM playlist WHERE source IN ({HISTORIES})"))
    former_ids = {content: id for id, content in db.execute(DELETED_MEMBERS)}
    new_ids, added = count(last_playlist(db) + 1), 0
    for rows in _cut(plays.times):
        times, spellings = plays.times[rows], plays.spellings[rows].astype("<i4").tobytes()
        source = int(plays.sources[rows].min())
        # Only their position tells apart undated sessions of the same songs.
        content = digest(f"{source} {times[0] or rows.start} ".encode() + spellings)
        if stale.pop(content, None):
            continue
        id = former_ids.pop(content, None) or next(new_ids)
        name = f"{datetime.fromtimestamp(times[0]):%Y-%m-%d %H:%M}" if times[0] else ""
        db.execute(
            """INSERT INTO playlist (id, source, name, length, digest, revision)
               VALUES (?, ?, ?, ?, ?, ?)""",
            (id, source, name, len(times), content, revision),
        )
        db.execute("INSERT INTO entries VALUES (?, ?)", (id, spellings))
        db.execute("INSERT INTO playlist_words (rowid, name) VALUES (?, ?)", (id, name))
        added += 1
    return added, np.fromiter(stale.values(), np.int64)


def _cut(times: Ids) -> Iterator[slice]:
    """Cuts at each pause, and what is then too long into equal parts."""
    pauses = np.flatnonzero(np.diff(times) > _MAX_GAP) + 1
    for start, end in pairwise([0, *pauses.tolist(), len(times)]):
        parts = -((start - end) // _MAX_LENGTH)
        yield from (
            slice(*ends) for ends in pairwise(np.linspace(start, end, parts + 1, dtype=int))
        )
