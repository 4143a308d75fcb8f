"""Writes the playlists of one file into the library."""

import sqlite3
from collections import Counter
from dataclasses import dataclass, field
from itertools import count
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from engine.formats.collector import Playlists
from engine.library import identity, matching
from engine.library.arrival import Arrival
from engine.library.schema import AMONG, MOST_OWN, insert, last_spelling, listed, numbers
from engine.library.store import Library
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
    replaced: list[str] = field(default_factory=list)
    """Which those were, for files with few of them."""
    matched: int = 0
    """Entries whose track the library already had."""
    artists: int = 0
    """Artists whose genres a table gave."""
    skipped: Counter[str] = field(default_factory=Counter)
    """Entries that were left out, by reason."""
    passed_over: Counter[str] = field(default_factory=Counter)
    """What was left out and is no entry, such as rows for albums, by what it is."""
    notes: list[str] = field(default_factory=list)
    unsure: list[str] = field(default_factory=list)
    """Files that were read as "Artist - Title" with nothing to confirm it."""
    reversed: list[str] = field(default_factory=list)
    """Files that turned out to say "Title - Artist"."""
    ignored: list[str] = field(default_factory=list)
    """Files in folders or zips that are of another kind."""
    failed: list[str] = field(default_factory=list)
    """Why files in folders or zips could not be read."""
    tables: list[str] = field(default_factory=list)
    """Those of them that are tables whose columns a person could assign."""


@dataclass(frozen=True)
class Since:
    """Where an import starts."""

    revision: int
    last_spelling: int

    @classmethod
    def now(cls, library: Library) -> Self:
        return cls(library.next_revision, last_spelling(library.db))


def take_in(
    db: sqlite3.Connection,
    arrival: Arrival,
    name: str,
    since: Since,
    tally: ImportReport,
    report: Report,
    *,
    simulated: bool = False,
) -> None:
    """Writes what is new, and adds the counts to `tally`. Needs a transaction."""
    found, rows, revision = arrival.found, arrival.new_rows(), since.revision
    kept = int(np.diff(found.offsets)[rows].sum())
    tally.skipped += found.skipped + Counter({ALREADY_THERE: len(found.entries) - kept})
    tally.passed_over += found.passed_over
    tally.playlists += len(rows)
    tally.entries += kept
    if not rows:
        return

    replaced, carried = arrival.replaced(rows), arrival.carried_over(name)
    tally.updated += len(replaced)
    if 0 < len(replaced) <= 20:
        names = ", ".join(f'"{each}"' for each in arrival.headings["name"].gather(sorted(replaced)))
        tally.replaced.append(f"{name} replaced {names}.")
    for table in ("playlist", "entries", "playlist_words"):
        db.execute(f"DELETE FROM {table} WHERE rowid {AMONG}", (listed(replaced.values()),))
    source = db.execute(
        """INSERT INTO source (id, name, location, digest, ordered, simulated, saved)
           VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
           ON CONFLICT (id) DO UPDATE SET digest = ?4, ordered = ?5, saved = ?7
           RETURNING id""",
        (
            arrival.source,
            name,
            arrival.location,
            arrival.digest,
            found.ordered,
            simulated,
            arrival.saved,
        ),
    ).fetchone()[0]

    last_old = last_spelling(db)
    chunks = [np.empty(0, np.int32)]
    for chunk in identity.store(db, found.spellings, arrival.written, source):
        chunks.append(chunk)
        report(Progress("Matching tracks", 0.7 * sum(map(len, chunks)) / len(found.spellings)))
    spelling_ids = np.concatenate(chunks).astype("<i4")
    if last_old and (len(found.playlists) <= MOST_OWN or last_old <= matching.SMALL_LIBRARY):
        matching.join_lookalikes(db, last_old)
    if last_old and len(found.playlists) <= MOST_OWN:
        matching.credit_lead_artists(db, last_old)
    if since.last_spelling:
        tally.matched += _matched(db, arrival.found, rows, spelling_ids, since.last_spelling)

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
    moving = f"UPDATE playlist SET source = ?, revision = ? WHERE id {AMONG}"
    db.execute(moving, (source, revision, listed(carried)))
    if replaced or len(carried):
        db.execute(
            "DELETE FROM source WHERE NOT EXISTS (SELECT 1 FROM playlist WHERE source = source.id)"
        )


def _matched(
    db: sqlite3.Connection, found: Playlists, rows: list[int], ids: NDArray[np.int32], last: int
) -> int:
    # A track has the number of its first spelling.
    query = f"SELECT id FROM spelling WHERE id {AMONG} AND +track <= ?"
    is_known = np.isin(ids, numbers(db, query, listed(ids), last))[found.entries]
    return sum(int(is_known[found.offsets[row] : found.offsets[row + 1]].sum()) for row in rows)
