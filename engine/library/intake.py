"""Writes the playlists of one file into the library."""

import sqlite3
from collections import Counter
from dataclasses import dataclass, field
from itertools import count

import numpy as np
import polars as pl

from engine.library import identity
from engine.library.arrival import Arrival
from engine.library.schema import AMONG, insert, listed
from engine.progress import Progress, Report

ALREADY_THERE = "the playlist is already in the library"
_BATCH = 50_000


@dataclass
class ImportReport:
    playlists: int = 0
    """Playlists that were added or updated."""
    entries: int = 0
    updated: int = 0
    """How many of `playlists` replaced an earlier version."""
    artists: int = 0
    """Artists whose genres a table gave."""
    skipped: Counter[str] = field(default_factory=Counter)
    """Entries that were left out, by reason."""
    failed: list[str] = field(default_factory=list)
    """Why files in folders or zips could not be read."""


def take_in(
    db: sqlite3.Connection,
    arrival: Arrival,
    name: str,
    revision: int,
    tally: ImportReport,
    report: Report,
    *,
    simulated: bool = False,
) -> None:
    """Writes what is new at `revision`, and adds the counts to `tally`. Needs a transaction."""
    found, rows = arrival.found, arrival.new_rows()
    kept = int(np.diff(found.offsets)[rows].sum())
    tally.skipped += found.skipped + Counter({ALREADY_THERE: len(found.entries) - kept})
    tally.playlists += len(rows)
    tally.entries += kept
    if not rows:
        return

    replaced = arrival.replaced(rows, revision)
    tally.updated += len(replaced)
    for table in ("playlist", "entries", "playlist_words"):
        db.execute(f"DELETE FROM {table} WHERE rowid {AMONG}", (listed(replaced.values()),))
    source = db.execute(
        """INSERT INTO source (id, name, location, digest, ordered, simulated)
           VALUES (?, ?, ?, ?, ?, ?)
           ON CONFLICT (id) DO UPDATE SET digest = excluded.digest, ordered = excluded.ordered
           RETURNING id""",
        (arrival.source, name, arrival.location, arrival.digest, found.ordered, simulated),
    ).fetchone()[0]

    chunks = [np.empty(0, np.int32)]
    for chunk in identity.store(db, found.spellings, arrival.written, source):
        chunks.append(chunk)
        report(Progress("Matching tracks", 0.7 * sum(map(len, chunks)) / len(found.spellings)))
    spelling_ids = np.concatenate(chunks).astype("<i4")

    # An id is never used twice, since models know playlists by it.
    last_id = db.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = 'playlist'")
    new_ids = count((last_id.fetchone()[0] or 0) + 1)
    headings = arrival.headings.with_columns(
        length=np.diff(found.offsets), digest=pl.Series(arrival.digests)
    )
    for start in range(0, len(rows), _BATCH):
        report(Progress("Storing playlists", 0.7 + 0.3 * start / len(rows)))
        some = rows[start : start + _BATCH]
        ids = pl.Series("id", [replaced.get(row) or next(new_ids) for row in some])
        batch = headings[some].with_columns(ids, source=source, revision=revision)
        insert(db, "playlist", batch)
        insert(db, "playlist_words", batch.select("name", rowid="id"))
        entries = [spelling_ids[found.entries_of(row)].tobytes() for row in some]
        insert(db, "entries", pl.DataFrame({"playlist": ids, "spellings": entries}))
