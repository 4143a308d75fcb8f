"""The plays of imported listening histories: when each song was started."""

import sqlite3
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Ids, Mask
from engine.library.schema import json_list, select_matrix

_ACROSS_SERVICES = 600
"""Seconds by which two services' times for one play may differ: some note when it ended."""


class Plays(NamedTuple):
    """Parallel arrays. `union` gives them in order of time."""

    times: Ids
    """In seconds since 1970, or 0 if the history did not say."""
    spellings: Ids
    tracks: Ids
    """0 for a placeholder."""
    titles: Ids
    """A digest of the base title, which agrees even where services credit a song differently."""
    sources: Ids


def stored_plays(db: sqlite3.Connection, source: int) -> Plays:
    query = "SELECT times, spellings FROM plays WHERE source = ?"
    times, spellings = db.execute(query, (source,)).fetchone() or (b"", b"")
    return plays_of(db, source, np.frombuffer(times, "<i8"), np.frombuffer(spellings, "<i4"))


def plays_of(
    db: sqlite3.Connection, source: int, times: Ids, spellings: NDArray[np.int32]
) -> Plays:
    """Looks up the track and the title of each spelling."""
    distinct, rows = np.unique(spellings, return_inverse=True)
    query = """SELECT coalesce(track, 0), coalesce(core, track, value)
               FROM json_each(?) LEFT JOIN spelling ON spelling.id = value"""
    tracks, titles = select_matrix(db, 2, query, json_list(distinct))[rows].T
    return Plays(times, spellings.astype(np.int64), tracks, titles, np.full(len(times), source))


def store_plays(db: sqlite3.Connection, source: int, plays: Plays) -> None:
    db.execute(
        """INSERT INTO plays VALUES (?1, ?2, ?3)
           ON CONFLICT DO UPDATE SET times = ?2, spellings = ?3""",
        (source, plays.times.astype("<i8").tobytes(), plays.spellings.astype("<i4").tobytes()),
    )


def all_plays(db: sqlite3.Connection) -> Plays:
    """The plays of every history. One that several services recorded is in it once."""
    plays = Plays(*np.empty((len(Plays._fields), 0), np.int64))
    for (source,) in db.execute("SELECT source FROM plays ORDER BY source").fetchall():
        plays = union(plays, stored_plays(db, source), _ACROSS_SERVICES)
    return plays


def union(known: Plays, new: Plays, seconds: int) -> Plays:
    """Adds the `new` plays, except those with a known play of their song within `seconds`."""
    # Sorting a whole history again for each month's file would be slow.
    start, end = new.times.min(initial=1 << 33) - seconds, new.times.max(initial=0) + seconds
    near = slice(*np.searchsorted(known.times, [start, end + 1]))
    is_new = ~_is_repeated(Plays(*(column[near] for column in known)), new, seconds)
    joined = np.hstack([np.array(known), np.array(new)[:, is_new]])
    return Plays(*joined[:, np.argsort(joined[0], kind="stable")])


def _is_repeated(known: Plays, new: Plays, seconds: int) -> Mask:
    """Pairs plays one to one, so a song that was on repeat keeps its count."""
    titles = np.unique(np.concatenate([known.titles, new.titles]), return_inverse=True)[1]
    keys = (titles << 34) + np.concatenate([known.times, new.times])
    earlier, later = np.sort(keys[: len(known.times)]), keys[len(known.times) :]
    order = np.argsort(later, kind="stable")
    starts = np.searchsorted(earlier, later[order] - seconds)
    ends = np.searchsorted(earlier, later[order] + seconds, "right")
    is_repeated, unpaired = np.zeros(len(later), bool), 0
    for row, start, end in np.column_stack([order, starts, ends])[starts < ends].tolist():
        if (partner := max(start, unpaired)) < end:
            is_repeated[row], unpaired = True, partner + 1
    return is_repeated
