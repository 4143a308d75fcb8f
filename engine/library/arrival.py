"""Compares the playlists of one file with a library that may already hold some of them.

- A file with the same playlists as a known source is that source, and adds nothing.
- A playlist is passed over if the library has it, written the same way. With bare track ids
  that holds only inside one source, since the same ids mean other songs elsewhere.
- A playlist replaces one from an earlier import if both have the same service's id and a track in
  common, or if it comes from the same path under the same id and still has half of its tracks
  (most of them, if it has another name too).
- Between two small files, a playlist without an id replaces its namesake from an older file, if
  it still has 70% of its tracks, and those are a quarter of its own. A mere copy is passed over.
- Anything else is added. A file that has no playlist in common with the last one at its path,
  or numbers its tracks differently, is a new source.
"""

import sqlite3
from collections.abc import Iterator
from functools import cached_property, lru_cache

import numpy as np
import polars as pl
from numpy.typing import NDArray

from engine.formats.collector import Playlists
from engine.library import identity
from engine.library.descriptions import written
from engine.library.digest import digest, digests
from engine.library.schema import AMONG, IS_OWN, MOST_OWN, listed, numbers


class Arrival:
    def __init__(
        self,
        db: sqlite3.Connection,
        found: Playlists,
        location: str,
        saved: int | None = None,
        revision: int = 0,
    ) -> None:
        """`saved` is when the file was last changed. None for playlists from no file.

        What the library got at `revision` or later is of the same import, and is never replaced.
        """
        self._revision = revision
        self._db, self.found, self.location, self.saved = db, found, location, saved
        self.written = identity.text_digests(found.spellings)
        heading = pl.concat_str(pl.all().fill_null("") + "\x1f").cast(pl.Binary)
        self.digests = digests(
            text + self.written[found.entries_of(row)].astype("<i8").tobytes()
            for row, text in enumerate(found.playlists.select(heading).to_series().to_list())
        ).tolist()
        self._tracks: dict[int | None, NDArray[np.int64]] = {}
        # Namesakes are each compared with each.
        self._given = lru_cache(1000)(self._tracks_given)
        self._held = lru_cache(1000)(self._tracks_held)
        self.digest = digest(np.sort(np.array(self.digests, "<i8")).tobytes())

    @cached_property
    def source(self) -> int | None:
        """The known source that this file is, or is a newer save of."""
        same = self._db.execute("SELECT id FROM source WHERE digest = ?", (self.digest,))
        if row := same.fetchone():
            return int(row[0])
        query = "SELECT max(id) FROM source WHERE location = ?"
        earlier: int | None = self._db.execute(query, (self.location,)).fetchone()[0]
        if earlier is None:
            return None
        unchanged = any(earlier in sources for sources in self._holders.values())
        edited = (self._earlier_version(row, earlier) for row in range(len(self.digests)))
        if self.saved is not None and not (unchanged or any(edited)):
            return None
        return None if identity.is_renumbered(self._db, self.found.spellings, earlier) else earlier

    @cached_property
    def headings(self) -> pl.DataFrame:
        return self.found.playlists.select(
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
        for held, source in self._db.execute(query, (listed(self.digests),)):
            holders.setdefault(held, set()).add(source)
        return holders

    def new_rows(self) -> list[int]:
        found = self.found
        only_bare = (
            identity.has_bare_id(found.spellings) & found.spellings["title"].is_null().to_numpy()
        )
        rows = [
            row
            for row, content in enumerate(self.digests)
            if content not in self._holders
            or (
                self.source not in self._holders[content] and only_bare[found.entries_of(row)].any()
            )
        ]
        return [row for row in rows if not self._is_copy(row)]

    def replaced(self, rows: list[int]) -> dict[int, int]:
        """The library's playlist that each row is a newer version of. None is claimed twice."""
        service_ids = self.headings["service_id"].gather(rows)
        query = f"""SELECT service_id, playlist.id FROM playlist JOIN source ON source.id = source
                    WHERE +revision < ? AND coalesce(saved <= ?, 1) AND service_id {AMONG}
                      AND NOT source.id {AMONG}"""
        # A corpus may hold an old copy of one of the person's own playlists.
        own = f"SELECT id FROM source WHERE ? AND id IS NOT ? AND {IS_OWN}"
        spared = numbers(self._db, own, len(self.digests) > MOST_OWN, self.source)
        asked = self._revision, self.saved, listed(service_ids.drop_nulls()), listed(spared)
        by_service, row_of = dict(self._db.execute(query, asked)), {}
        for row, service_id in zip(rows, service_ids, strict=True):
            earlier = by_service.get(service_id)
            # A file may give an id wrongly, and the service itself does not.
            if earlier is None or (self.saved and self._overlap(row, earlier, self.source)[0] == 0):
                earlier = self.source and self._earlier_version(row, self.source)
            if earlier:
                row_of[earlier] = row
        left = set(rows) - set(row_of.values())
        for _, id, row in sorted(
            ((fit, id, r) for r in left for fit, id in self._exports(r)), reverse=True
        ):
            if row in left and id not in row_of:
                row_of[id] = row
                left.remove(row)
        return {row: id for id, row in row_of.items()}

    def carried_over(self, name: str) -> NDArray[np.int64]:
        """The unchanged playlists of an older download with the same file name."""
        query = f"""SELECT playlist.id FROM playlist JOIN source ON source.id = source
                    WHERE playlist.digest {AMONG} AND +revision < ? AND source.name = ?
                      AND source.id IS NOT ? AND saved <= ? AND {IS_OWN}"""
        asked = listed(self._holders), self._revision, name, self.source, self.saved
        return numbers(self._db, query, *asked)

    def _exports(self, row: int) -> Iterator[tuple[float, int]]:
        """Other files' playlists that may be earlier exports of it, and how well each fits."""
        if self.saved is None or len(self.digests) > MOST_OWN:
            return
        source_id, name, owner, *_ = self.headings.row(row)
        namesakes = self._db.execute(
            f"""SELECT playlist.id, playlist.digest FROM playlist JOIN source ON source.id = source
                WHERE playlist.name = ? AND +source_id ISNULL AND owner IS ? AND +revision < ?
                  AND source.id IS NOT ? AND saved <= ? AND {IS_OWN}""",
            (name, owner, self._revision, self.source, self.saved),
        )
        for id, content in [] if source_id else namesakes.fetchall():
            kept, familiar = self._overlap(row, id, self.source)
            if content not in self._holders and kept >= 0.7 and familiar >= 0.25:
                yield kept + familiar, id

    def _is_copy(self, row: int) -> bool:
        """Whether the library has these very tracks under this name, and knows as much of them."""
        for _, id in self._exports(row):
            if self._held(id) == self._given(row, self.source):
                held = written(self._db, np.unique(self._entries(id)))
                given = self.found.spellings[self.found.entries_of(row)]
                return all(held[column.name].count() or not column.count() for column in given)
        return False

    def _earlier_version(self, row: int, source: int) -> int | None:
        source_id, name, owner, *_ = self.headings.row(row)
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
        before, now = set(self._held(playlist)), self._given(row, source)
        both = len(before.intersection(now))
        return (both / len(before), both / max(len(now), 1)) if before else (1, 1)

    def _tracks_given(self, row: int, source: int | None) -> list[int | str | None]:
        """Each entry's track in the library, or else its title."""
        spellings = self.found.spellings
        if source not in self._tracks:
            self._tracks[source] = identity.recognise(self._db, spellings, source)[0]
        entries = self.found.entries_of(row)
        tracks, titles = self._tracks[source][entries].tolist(), spellings["title"].gather(entries)
        return [track or title for track, title in zip(tracks, titles, strict=True)]

    def _tracks_held(self, playlist: int) -> list[int | str | None]:
        query = """SELECT coalesce(track, title)
                   FROM json_each(?) CROSS JOIN spelling ON spelling.id = value"""
        return [track for (track,) in self._db.execute(query, (listed(self._entries(playlist)),))]

    def _entries(self, playlist: int) -> NDArray[np.int64]:
        [[blob]] = self._db.execute("SELECT spellings FROM entries WHERE playlist = ?", (playlist,))
        return np.frombuffer(blob, "<i4").astype(np.int64)
