"""Compares the playlists of one file with a library that may already hold some of them.

- A file with the same playlists as a known source is that source, and adds nothing.
- A playlist is passed over if the library has it, written the same way. With bare track ids
  that holds only inside one source, since the same ids mean other songs elsewhere.
- A playlist replaces one from an older file if both have the same service's id and a track in
  common, or if it comes from the same path under the same id and still has half of its tracks
  (most of them, if it has another name too), unless an unrelated file of the user's holds it too.
- Between two small files, a playlist without an id that has the name and the very tracks of
  another is a copy. It replaces that one if it fills more columns, and is else passed over.
- Anything else is added. A file is a new source if it numbers its tracks differently from the last
  one at its path, or has under half of the smaller one's playlists in common (a corpus: none).

Namesakes are playlists with the same name and many tracks in common.
"""

import sqlite3
from functools import cached_property, lru_cache
from itertools import chain, islice

import numpy as np
import polars as pl
from numpy.typing import NDArray

from engine.formats import ParsedFile
from engine.hashing import digest, digests
from engine.library.identity import dedup, keys
from engine.library.metadata import spellings_as_written
from engine.library.schema import IN_LIST, IS_OWN, MAX_OWN, json_list, select_ids

_NAMESAKE_OVERLAP = 0.25, 0.7
"""The least shares of the longer and of the shorter playlist that namesakes have in common."""


def playlists_of(db: sqlite3.Connection, source: int) -> set[int]:
    """The ids of the playlists that a source holds, alone or with others."""
    query = """SELECT id FROM playlist WHERE source = ?1
               UNION SELECT playlist FROM also_in WHERE source = ?1"""
    return set(select_ids(db, query, source).tolist())


class ImportPlan:
    def __init__(
        self,
        db: sqlite3.Connection,
        parsed: ParsedFile,
        location: str,
        saved: int | None = None,
        revision: int = 0,
    ) -> None:
        """`saved` is when the file was last changed. None for playlists from no file.

        Playlists stored at `revision` or later belong to this import, and are never replaced.
        """
        self._revision = revision
        self._db, self.parsed, self.location, self.saved = db, parsed, location, saved
        self.spelling_digests = keys.text_digests(parsed.spellings)
        heading = pl.concat_str(pl.all().fill_null("") + "\x1f").cast(pl.Binary)
        self.digests = digests(
            text + self.spelling_digests[parsed.entries_of(row)].astype("<i8").tobytes()
            for row, text in enumerate(parsed.playlists.select(heading).to_series().to_list())
        ).tolist()
        self._tracks: dict[int | None, NDArray[np.int64]] = {}
        # Namesakes are compared in all pairs.
        self._file_tracks = lru_cache(1000)(self._read_file_tracks)
        self._stored_tracks = lru_cache(1000)(self._read_stored_tracks)
        self.digest = digest(np.sort(np.array(self.digests, "<i8")).tobytes())

    @cached_property
    def source(self) -> int | None:
        """The known source that this file is, or is a newer save of."""
        same = self._db.execute("SELECT id FROM source WHERE digest = ?", (self.digest,))
        if row := same.fetchone():
            return int(row[0])
        query = "SELECT id, saved FROM source WHERE location = ? ORDER BY saved DESC, id DESC"
        earlier, saved = self._db.execute(query, (self.location,)).fetchone() or (None, None)
        if earlier is None:
            return None
        if (self.saved or 0) < (saved or 0):
            # A download seems older once the playlist that was edited last is deleted.
            adds_nothing = all(earlier in self._stored_copies.get(d, ()) for d in self.digests)
            return earlier if adds_nothing else None
        if self.saved is not None and not self._continues(earlier):
            return None
        return None if dedup.is_renumbered(self._db, self.parsed.spellings, earlier) else earlier

    @cached_property
    def headings(self) -> pl.DataFrame:
        return self.parsed.playlists.select(
            source_id="playlist_id",
            name=pl.col("playlist_name").fill_null(""),
            owner="owner",
            genre="playlist_genre",
            service_id=keys.service_id(pl.col("playlist_id")),
        )

    @cached_property
    def _stored_copies(self) -> dict[int, dict[int, int]]:
        """For each of the file's playlist digests that the library has, its id in each source."""
        copies: dict[int, dict[int, int]] = {}
        query = f"""SELECT digest, source, id FROM playlist WHERE digest {IN_LIST} UNION ALL
                    SELECT digest, also_in.source, id FROM playlist JOIN also_in ON playlist = id
                    WHERE digest {IN_LIST}"""
        for content, source, id in self._db.execute(query, (json_list(self.digests),) * 2):
            copies.setdefault(content, {})[source] = id
        return copies

    @cached_property
    def unchanged(self) -> dict[int, int]:
        """The rows that the library has already, each with that playlist's id."""
        parsed, unchanged = self.parsed, {}
        only_bare = (
            keys.has_bare_id(parsed.spellings) & parsed.spellings["title"].is_null().to_numpy()
        )
        for row, content in enumerate(self.digests):
            copies = self._stored_copies.get(content, {})
            if self.source in copies:
                unchanged[row] = copies[self.source]
            elif copies and not only_bare[parsed.entries_of(row)].any():
                unchanged[row] = min(copies.values())
            elif (copy := self._copy_of(row)) and not self._adds_columns(row, copy):
                unchanged[row] = copy
        return unchanged

    def replaced(self, rows: list[int]) -> dict[int, int]:
        """The library's playlist that each row is a newer version of. None is claimed twice."""
        service_ids = self.headings["service_id"].gather(rows)
        query = f"""SELECT service_id, playlist.id FROM playlist JOIN source ON source.id = source
                    WHERE +revision < ? AND coalesce(saved <= ?, 1) AND service_id {IN_LIST}
                      AND NOT source.id {IN_LIST}"""
        # A corpus may hold an old copy of one of the user's own playlists.
        own = f"SELECT id FROM source WHERE ? AND id IS NOT ? AND {IS_OWN}"
        protected = select_ids(self._db, own, len(self.digests) > MAX_OWN, self.source)
        values = (
            self._revision,
            self.saved,
            json_list(service_ids.drop_nulls()),
            json_list(protected),
        )
        by_service, row_of = dict(self._db.execute(query, values)), {}
        for row, service_id in zip(rows, service_ids, strict=True):
            earlier = by_service.get(service_id)
            # A file's id may be wrong, so it needs a track in common. The service's own does not.
            if earlier is None or (self.saved and self._overlap(row, earlier, self.source)[0] == 0):
                earlier = self.source and self._earlier_version(row, self.source)
                if earlier and self.saved and self._is_in_unrelated_file(earlier):
                    earlier = None
            if earlier:
                row_of[earlier] = row
        for row in set(rows) - set(row_of.values()):
            if copy := self._copy_of(row):
                row_of.setdefault(copy, row)
        return {row: id for id, row in row_of.items()}

    def namesakes(self, row: int) -> list[int]:
        """The person's playlists from other files with this name and many of these tracks.

        The closest comes first. Any may be an earlier export of the row, or someone else's list.
        """
        if self.saved is None or len(self.digests) > MAX_OWN:
            return []
        source_id, name, owner, *_ = self.headings.row(row)
        if source_id:
            return []
        named = self._db.execute(
            f"""SELECT playlist.id, playlist.digest FROM playlist JOIN source ON source.id = source
                WHERE playlist.name = ? AND +source_id ISNULL AND owner IS ? AND +revision < ?
                  AND source.id IS NOT ? AND saved NOTNULL AND {IS_OWN}""",
            (name, owner, self._revision, self.source),
        )
        others = [id for id, content in named.fetchall() if content not in self._stored_copies]
        shares = {id: sorted(self._overlap(row, id, self.source)) for id in others}
        close = (id for id in others if np.greater_equal(shares[id], _NAMESAKE_OVERLAP).all())
        return sorted(close, key=lambda id: (sum(shares[id]), id), reverse=True)

    def _continues(self, source: int) -> bool:
        """Whether enough of a source's playlists recur in this file, unchanged or edited."""
        rows, needed = len(self.digests), 1
        if rows <= MAX_OWN:
            # Every Spotify download has the same file name, a friend's too.
            needed = max(1, (min(rows, len(playlists_of(self._db, source))) + 1) // 2)
        unchanged = (copies.get(source) for copies in self._stored_copies.values())
        edited = (self._earlier_version(row, source) for row in range(rows))
        return len(list(islice(filter(None, chain(unchanged, edited)), needed))) == needed

    def _is_in_unrelated_file(self, playlist: int) -> bool:
        """Whether another own source holds it, most of whose playlists this one lacks."""
        query = f"""SELECT source.id FROM also_in JOIN source ON source.id = source
                    WHERE playlist = ? AND {IS_OWN}"""
        others = select_ids(self._db, query, playlist).tolist()
        held = (playlists_of(self._db, other) for other in others)
        return any(len(ids & self._source_playlists) < len(ids) / 2 for ids in held)

    @cached_property
    def _source_playlists(self) -> set[int]:
        return playlists_of(self._db, self.source) if self.source else set()

    def _copy_of(self, row: int) -> int | None:
        """A namesake with the very same tracks in the same order."""
        for id in self.namesakes(row):
            if self._stored_tracks(id) == self._file_tracks(row, self.source):
                return id
        return None

    def _adds_columns(self, row: int, playlist: int) -> bool:
        """Whether the file fills a column that the library's playlist has empty."""
        stored = spellings_as_written(self._db, np.unique(self._entries(playlist)))
        given = self.parsed.spellings[self.parsed.entries_of(row)]
        return any(column.count() and not stored[column.name].count() for column in given)

    def _earlier_version(self, row: int, source: int) -> int | None:
        source_id, name, owner, *_ = self.headings.row(row)
        namesakes = self._db.execute(
            f"""SELECT id, name, digest FROM playlist
                WHERE {"source_id = ?" if source_id else "name = ? AND +source_id ISNULL"}
                  AND +source = ? AND owner IS ? ORDER BY id DESC""",
            (source_id or name, source, owner),
        )
        for id, earlier_name, content in namesakes.fetchall():
            if content not in self._stored_copies:
                kept, familiar = self._overlap(row, id, source)
                if kept >= 0.5 if name == earlier_name else min(kept, familiar) >= 0.8:
                    return int(id)
        return None

    def _overlap(self, row: int, playlist: int, source: int | None) -> tuple[float, float]:
        """The tracks in both, as a share of the library's playlist and as a share of the file's."""
        before, now = set(self._stored_tracks(playlist)), self._file_tracks(row, source)
        both = len(before.intersection(now))
        return (both / len(before), both / max(len(now), 1)) if before else (1, 1)

    def _read_file_tracks(self, row: int, source: int | None) -> list[int | str | None]:
        """Each entry's track in the library, or else its title."""
        spellings = self.parsed.spellings
        if source not in self._tracks:
            self._tracks[source] = dedup.find_tracks(self._db, spellings, source)[0]
        entries = self.parsed.entries_of(row)
        tracks, titles = self._tracks[source][entries].tolist(), spellings["title"].gather(entries)
        return [track or title for track, title in zip(tracks, titles, strict=True)]

    def _read_stored_tracks(self, playlist: int) -> list[int | str | None]:
        query = """SELECT coalesce(track, title)
                   FROM json_each(?) CROSS JOIN spelling ON spelling.id = value"""
        return [
            track for (track,) in self._db.execute(query, (json_list(self._entries(playlist)),))
        ]

    def _entries(self, playlist: int) -> NDArray[np.int64]:
        [[blob]] = self._db.execute("SELECT spellings FROM entries WHERE playlist = ?", (playlist,))
        return np.frombuffer(blob, "<i4").astype(np.int64)
