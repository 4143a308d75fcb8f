"""Adds the plays of listening histories to a library, in one source for each service.

The files' names and paths are not stored, since exporters put the account's name in them.
"""

import sqlite3

import numpy as np
import polars as pl

from engine.formats import REPEATED, ParsedFile
from engine.hashing import digest
from engine.library.history import delete_playlists
from engine.library.identity import keys
from engine.library.importer.write import ImportReport, store_tracks
from engine.library.plays import all_plays, plays_of, store_plays, stored_plays, union
from engine.library.sessions import store_sessions
from engine.library.store import Library
from engine.progress import Report

_WITHIN_SERVICE = 60
"""Seconds by which two exports' times for one play may differ: some give only the minute."""


def write_histories(
    library: Library,
    histories: dict[str, list[ParsedFile]],
    revision: int,
    summary: ImportReport,
    report: Report,
) -> None:
    """Stores each service's files, and adds the counts to `summary`. Needs a transaction."""
    db, before, given = library.db, len(all_plays(library.db).times), 0
    for service, files in histories.items():
        for parsed in files:
            summary.skipped += parsed.skipped
            summary.passed_over += parsed.passed_over
            given += len(parsed.entries)
        if with_plays := [parsed for parsed in files if len(parsed.entries)]:
            _write_plays(db, _source_of(db, service), with_plays, report)
    summary.sessions, stale = store_sessions(db, revision)
    if len(stale):
        delete_playlists(library, stale, revision)
    summary.plays = len(all_plays(db).times) - before
    summary.entries += summary.plays
    if given > summary.plays:
        summary.skipped[REPEATED] += given - summary.plays


def _source_of(db: sqlite3.Connection, service: str) -> int:
    location = f"playscape:history/{service}"
    [source] = (
        db.execute("SELECT id FROM source WHERE location = ?", (location,)).fetchone()
        or db.execute(
            """INSERT INTO source (name, location, digest, ordered, simulated, own)
               VALUES (?, ?, 0, 1, 0, 1) RETURNING id""",
            (f"{service} listening history", location),
        ).fetchone()
    )
    return int(source)


def _write_plays(
    db: sqlite3.Connection, source: int, files: list[ParsedFile], report: Report
) -> None:
    # Of two exports of a play, the first is kept, so those with tracks' ids go first.
    files = sorted(files, key=lambda parsed: not parsed.spellings["track_id"].count())
    spellings = pl.concat(parsed.spellings for parsed in files)
    digests = keys.text_digests(spellings)
    _, first, distinct = np.unique(digests, return_index=True, return_inverse=True)
    rows = np.sort(first)
    ids = store_tracks(db, spellings[rows], digests[rows], source, report, is_small=True)
    ids = ids[np.searchsorted(rows, first[distinct])]

    plays = known = stored_plays(db, source)
    for parsed in files:
        assert parsed.history
        own, ids = np.split(ids, [len(parsed.spellings)])
        new = plays_of(db, source, parsed.history.times, own[parsed.entries])
        plays = union(plays, new, _WITHIN_SERVICE)
    if len(plays.times) > len(known.times):
        store_plays(db, source, plays)
        content = digest(plays.times.tobytes() + plays.titles.tobytes())
        db.execute("UPDATE source SET digest = ? WHERE id = ?", (content, source))
