"""Writes the playlists of one file into the library."""

import sqlite3
from collections import Counter
from dataclasses import dataclass, field
from itertools import count
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from engine.formats import ParsedFile
from engine.library.identity import dedup, fuzzy_merge
from engine.library.importer.plan import ImportPlan
from engine.library.metadata import outdate_estimates
from engine.library.notes import DELETED_MEMBERS
from engine.library.schema import (
    HISTORIES,
    IN_LIST,
    MAX_OWN,
    insert,
    json_list,
    last_playlist,
    last_spelling,
    select_ids,
)
from engine.library.store import Library
from engine.progress import Progress, Report

ALREADY_THERE = "the playlist is already in the library"
_BATCH = 50_000


@dataclass
class ImportReport:
    playlists: int = 0
    """Playlists that were added or updated."""
    entries: int = 0
    plays: int = 0
    """How many of `entries` are plays of listening histories."""
    sessions: int = 0
    """Listening sessions that were added or changed. They are not among `playlists`."""
    updated: int = 0
    """How many of `playlists` replaced an earlier version."""
    replaced: list[str] = field(default_factory=list)
    """Which those were, for files with few of them."""
    namesakes: list[tuple[int, int]] = field(default_factory=list)
    """Pairs of ids, the older first, with one name and many of the same tracks. Both were kept."""
    matched: int = 0
    """Playlists' entries whose track the library already had."""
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
    encodings: dict[str, str | None] = field(default_factory=dict)
    """The codec of each file that is not Unicode. None if it could not be detected."""
    ignored: list[str] = field(default_factory=list)
    """Files in folders or zips that are of another kind."""
    failed: list[str] = field(default_factory=list)
    """Why files in folders or zips could not be read."""
    tables: list[str] = field(default_factory=list)
    """Those of them that are tables whose columns the user could assign."""


@dataclass(frozen=True)
class ImportStart:
    """The library's next revision and last spelling id when an import starts."""

    revision: int
    last_spelling: int

    @classmethod
    def now(cls, library: Library) -> Self:
        return cls(library.next_revision, last_spelling(library.db))


def write_playlists(
    db: sqlite3.Connection,
    plan: ImportPlan,
    name: str,
    start: ImportStart,
    summary: ImportReport,
    report: Report,
    *,
    simulated: bool = False,
) -> None:
    """Writes what is new, and adds the counts to `summary`. Needs a transaction."""
    parsed, unchanged, revision = plan.parsed, plan.unchanged, start.revision
    rows = [row for row in range(len(parsed.playlists)) if row not in unchanged]
    kept = int(np.diff(parsed.offsets)[rows].sum())
    summary.skipped += parsed.skipped + Counter({ALREADY_THERE: len(parsed.entries) - kept})
    summary.passed_over += parsed.passed_over
    summary.playlists += len(rows)
    summary.entries += kept
    replaced = plan.replaced(rows)
    namesakes = {row: plan.namesakes(row) for row in rows if row not in replaced}
    source = plan.source
    if rows or source is None:
        source = _store_source(db, plan, name, simulated)
    db.execute(
        f"""INSERT OR IGNORE INTO also_in
            SELECT id, ?1 FROM playlist WHERE source != ?1 AND id {IN_LIST}""",
        (source, json_list(unchanged.values())),
    )
    if not rows:
        return
    note_replaced(summary, name, plan.headings["name"].gather(sorted(replaced)).to_list())
    for table in ("playlist", "entries", "playlist_words"):
        db.execute(f"DELETE FROM {table} WHERE rowid {IN_LIST}", (json_list(replaced.values()),))
    db.execute(f"DELETE FROM also_in WHERE playlist {IN_LIST}", (json_list(replaced.values()),))
    spelling_ids = store_tracks(
        db, parsed.spellings, plan.spelling_digests, source, report,
        is_small=len(parsed.playlists) <= MAX_OWN,
    )  # fmt: skip
    if start.last_spelling:
        summary.matched += _count_matched(db, plan.parsed, rows, spelling_ids, start.last_spelling)

    former_ids = {content: id for id, content in db.execute(DELETED_MEMBERS)}
    new_ids = count(last_playlist(db) + 1)
    id_of = {
        row: replaced.get(row) or former_ids.pop(plan.digests[row], None) or next(new_ids)
        for row in rows
    }
    summary.namesakes += [(older[0], id_of[row]) for row, older in namesakes.items() if older]
    headings = plan.headings.with_columns(
        length=np.diff(parsed.offsets), digest=pl.Series(plan.digests)
    )
    for first in range(0, len(rows), _BATCH):
        report(Progress("Storing playlists", 0.7 + 0.3 * first / len(rows)))
        batch_rows = rows[first : first + _BATCH]
        ids = pl.Series("id", [id_of[row] for row in batch_rows])
        batch = headings[batch_rows].with_columns(ids, source=source, revision=revision)
        insert(db, "playlist", batch)
        insert(db, "playlist_words", batch.select("name", rowid="id"))
        entries = [spelling_ids[parsed.entries_of(row)].tobytes() for row in batch_rows]
        insert(db, "entries", pl.DataFrame({"playlist": ids, "spellings": entries}))
    if replaced:
        drop_empty_sources(db)


def store_tracks(
    db: sqlite3.Connection,
    spellings: pl.DataFrame,
    digests: NDArray[np.int64],
    source: int,
    report: Report,
    *,
    is_small: bool,
) -> NDArray[np.int32]:
    """Stores and matches the new spellings, and returns the ids of all. A corpus is not small."""
    last_old = last_spelling(db)
    chunks = [np.empty(0, np.int32)]
    for chunk in dedup.store_spellings(db, spellings, digests, source):
        chunks.append(chunk)
        report(Progress("Matching tracks", 0.7 * sum(map(len, chunks)) / len(spellings)))
    if last_old and (is_small or last_old <= fuzzy_merge.SMALL_LIBRARY):
        fuzzy_merge.merge_fuzzy_matches(db, last_old)
    if last_old and is_small:
        fuzzy_merge.credit_lead_artists(db, last_old)
    outdate_estimates(db, last_old)
    return np.concatenate(chunks).astype("<i4")


def note_replaced(summary: ImportReport, by: str, names: list[str]) -> None:
    summary.updated += len(names)
    if 0 < len(names) <= 20:
        summary.replaced.append(f"{by} replaced " + ", ".join(f'"{name}"' for name in names) + ".")


def drop_empty_sources(db: sqlite3.Connection) -> None:
    db.execute(
        f"""DELETE FROM source WHERE id NOT IN ({HISTORIES})
            AND NOT EXISTS (SELECT 1 FROM playlist WHERE source = source.id)
            AND NOT EXISTS (SELECT 1 FROM also_in WHERE source = source.id)"""
    )


def _store_source(db: sqlite3.Connection, plan: ImportPlan, name: str, simulated: bool) -> int:
    parsed = plan.parsed
    is_corpus = parsed.public or (plan.saved is not None and len(parsed.playlists) > MAX_OWN)
    row = {
        "id": plan.source,
        "name": name,
        "location": plan.location,
        "digest": plan.digest,
        "ordered": parsed.ordered,
        "simulated": simulated,
        "saved": plan.saved,
        "own": False if is_corpus else None,
    }
    [[source]] = db.execute(
        f"""INSERT INTO source ({", ".join(row)}) VALUES (:{", :".join(row)})
            ON CONFLICT (id) DO UPDATE SET digest = :digest, ordered = :ordered, saved = :saved
            RETURNING id""",
        row,
    )
    return int(source)


def _count_matched(
    db: sqlite3.Connection, parsed: ParsedFile, rows: list[int], ids: NDArray[np.int32], last: int
) -> int:
    # A track has the number of its first spelling.
    query = f"SELECT id FROM spelling WHERE id {IN_LIST} AND +track <= ?"
    is_known = np.isin(ids, select_ids(db, query, json_list(ids), last))[parsed.entries]
    return sum(int(is_known[parsed.offsets[row] : parsed.offsets[row + 1]].sum()) for row in rows)
