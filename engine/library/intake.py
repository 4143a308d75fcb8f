"""Fits the playlists of one file into a library that may already hold some of them.

- A file with the same playlists as a known source is that source, and adds nothing.
- A playlist is passed over if the library has it, written the same way. With bare track ids
  that holds only inside one source, since the same ids mean other songs elsewhere.
- A playlist replaces one from an earlier import if both have the same service's id and a track in
  common, or if it comes from the same path under the same id and still has half of its tracks
  (most of them, if it has another name too).
- Anything else is added. A file that has no playlist in common with the last one at its path,
  or numbers its tracks differently, is a new source.
"""

import sqlite3
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count

import numpy as np
import polars as pl
from numpy.typing import NDArray

from engine.formats.collector import Playlists
from engine.library import identity
from engine.library.digest import digest, digests
from engine.library.schema import AMONG, insert, listed
from engine.progress import Progress, Report, between

ALREADY_THERE = "the playlist is already in the library"


@dataclass
class ImportReport:
    playlists: int = 0
    """Playlists that were added or updated."""
    entries: int = 0
    updated: int = 0
    """How many of `playlists` replaced an earlier version."""
    skipped: Counter[str] = field(default_factory=Counter)
    """Entries that were left out, by reason."""
    failed: list[str] = field(default_factory=list)
    """Why files in folders or zips could not be read."""


class Intake:
    def __init__(self, db: sqlite3.Connection, found: Playlists, location: str) -> None:
        self._db, self._found, self._location = db, found, location
        self._written = identity.text_digests(found.spellings)
        heading = pl.concat_str(pl.all().fill_null("") + "\x1f").cast(pl.Binary)
        self._digests = digests(
            text + self._written[found.entries_of(row)].astype("<i8").tobytes()
            for row, text in enumerate(found.playlists.select(heading).to_series().to_list())
        ).tolist()
        self._tracks: dict[int | None, NDArray[np.int64]] = {}
        self._digest = digest(np.sort(np.array(self._digests, "<i8")).tobytes())

    @cached_property
    def source(self) -> int | None:
        """The known source that this file is, or is a newer save of."""
        same = self._db.execute("SELECT id FROM source WHERE digest = ?", (self._digest,))
        if row := same.fetchone():
            return int(row[0])
        query = "SELECT max(id) FROM source WHERE location = ?"
        earlier: int | None = self._db.execute(query, (self._location,)).fetchone()[0]
        continues = earlier is not None and (
            any(earlier in sources for sources in self._holders.values())
            or any(self._earlier_version(row, earlier) for row in range(len(self._digests)))
        )
        if earlier is None or not continues:
            return None
        return None if identity.is_renumbered(self._db, self._found.spellings, earlier) else earlier

    def store(
        self, name: str, simulated: bool, revision: int, tally: ImportReport, report: Report
    ) -> None:
        """Writes what is new at `revision`, and adds the counts to `tally`. Needs a transaction."""
        found, db = self._found, self._db
        rows = self._new_rows()
        kept = int(np.diff(found.offsets)[rows].sum())
        tally.skipped += found.skipped + Counter({ALREADY_THERE: len(found.entries) - kept})
        tally.playlists += len(rows)
        tally.entries += kept
        if not rows:
            return

        replaced = self._replaced(rows, revision)
        tally.updated += len(replaced)
        if (source := self.source) is None:
            source = db.execute(
                "INSERT INTO source VALUES (NULL, ?, ?, ?, ?, NULL, ?) RETURNING id",
                (name, self._location, self._digest, found.ordered, simulated),
            ).fetchone()[0]
        else:
            query = "UPDATE source SET digest = ?, ordered = ? WHERE id = ?"
            db.execute(query, (self._digest, found.ordered, source))

        chunks = [np.empty(0, np.int32)]
        for chunk in identity.store(db, found.spellings, self._written, source):
            chunks.append(chunk)
            report(Progress("Matching tracks", 0.75 * sum(map(len, chunks)) / len(found.spellings)))
        spelling_ids = np.concatenate(chunks).astype("<i4")

        self._write(rows, replaced, spelling_ids, source, revision, between(report, 0.75, 1))

    def _write(
        self,
        rows: list[int],
        replaced: dict[int, int],
        spelling_ids: NDArray[np.int32],
        source: int,
        revision: int,
        report: Report,
    ) -> None:
        found, db = self._found, self._db
        # An id is never used twice, since models know playlists by it.
        last_id = db.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = 'playlist'")
        new_ids = count((last_id.fetchone()[0] or 0) + 1)
        for table in ("playlist", "entries", "playlist_words"):
            db.execute(f"DELETE FROM {table} WHERE rowid {AMONG}", (listed(replaced.values()),))

        headings = self._headings.with_columns(
            length=np.diff(found.offsets), digest=pl.Series(self._digests)
        )
        for start in range(0, len(rows), 50_000):
            report(Progress("Storing playlists", start / len(rows)))
            some = rows[start : start + 50_000]
            ids = pl.Series("id", [replaced.get(row) or next(new_ids) for row in some])
            batch = headings[some].with_columns(ids, source=source, revision=revision)
            insert(db, "playlist", batch)
            insert(db, "playlist_words", batch.select("name", rowid="id"))
            entries = [spelling_ids[found.entries_of(row)].tobytes() for row in some]
            insert(db, "entries", pl.DataFrame({"playlist": ids, "spellings": entries}))

    @cached_property
    def _headings(self) -> pl.DataFrame:
        return self._found.playlists.select(
            source_id="playlist_id",
            name=pl.col("playlist_name").fill_null(""),
            owner="owner",
            genre="playlist_genre",
            service_id=identity.service_id(pl.col("playlist_id")),
        )

    @cached_property
    def _holders(self) -> dict[int, set[int]]:
        """For each of the file's playlist digests that the library has, the sources with it."""
        holders: dict[int, set[int]] = {}
        query = f"SELECT digest, source FROM playlist WHERE digest {AMONG}"
        for held, source in self._db.execute(query, (listed(self._digests),)):
            holders.setdefault(held, set()).add(source)
        return holders

    def _new_rows(self) -> list[int]:
        found = self._found
        only_bare = (
            identity.has_bare_id(found.spellings) & found.spellings["title"].is_null().to_numpy()
        )
        return [
            row
            for row, content in enumerate(self._digests)
            if content not in self._holders
            or (
                self.source not in self._holders[content] and only_bare[found.entries_of(row)].any()
            )
        ]

    def _replaced(self, rows: list[int], revision: int) -> dict[int, int]:
        """The library's playlist that each row is a newer version of. None is claimed twice."""
        service_ids = self._headings["service_id"].gather(rows)
        query = f"SELECT service_id, id FROM playlist WHERE +revision < ? AND service_id {AMONG}"
        by_service = dict(self._db.execute(query, (revision, listed(service_ids.drop_nulls()))))
        row_of = {}
        for row, service_id in zip(rows, service_ids, strict=True):
            earlier = by_service.get(service_id)
            if (earlier is not None and self._overlap(row, earlier, self.source)[0] > 0) or (
                self.source and (earlier := self._earlier_version(row, self.source))
            ):
                row_of[earlier] = row
        return {row: id for id, row in row_of.items()}

    def _earlier_version(self, row: int, source: int) -> int | None:
        source_id, name, owner, *_ = self._headings.row(row)
        namesakes = self._db.execute(
            f"""SELECT id, name, digest FROM playlist
                WHERE {"source_id = ?" if source_id else "name = ? AND +source_id ISNULL"}
                  AND +source = ? AND owner IS ? ORDER BY id DESC""",
            (source_id or name, source, owner),
        )
        for id, earlier_name, content in namesakes.fetchall():
            if content not in self._holders:
                kept, familiar = self._overlap(row, id, source)
                if kept >= 0.5 if name == earlier_name else min(kept, familiar) >= 0.8:
                    return int(id)
        return None

    def _overlap(self, row: int, playlist: int, source: int | None) -> tuple[float, float]:
        """The tracks in both, as a share of the library's playlist and as a share of the file's."""
        spellings = self._found.spellings
        if source not in self._tracks:
            self._tracks[source] = identity.recognise(self._db, spellings, source)[0]
        entries = self._found.entries_of(row)
        tracks, titles = self._tracks[source][entries].tolist(), spellings["title"].gather(entries)
        now = {track or title for track, title in zip(tracks, titles, strict=True)}
        [[blob]] = self._db.execute("SELECT spellings FROM entries WHERE playlist = ?", (playlist,))
        query = f"SELECT coalesce(track, title) FROM spelling WHERE id {AMONG}"
        before = {
            track for (track,) in self._db.execute(query, (listed(np.frombuffer(blob, "<i4")),))
        }
        both = len(before & now)
        return (
            (both / len(before), both / max(len(now), len(set(entries.tolist())), 1))
            if before
            else (1, 1)
        )
