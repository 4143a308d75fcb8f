"""Reads a library: its playlists, their tracks and their sources."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray

from engine.errors import PlayscapeError
from engine.library.corpus import Corpus
from engine.library.ragged import offsets_of
from engine.library.records import Playlist, Source, Track
from engine.library.schema import AMONG, connect, listed, snapshot, transaction

SortKey = Literal["id", "name", "length", "source"]

_PLAYLISTS = """
    SELECT playlist.id, source_id, playlist.name, length, source.name
    FROM playlist JOIN source ON source.id = playlist.source
"""
# A spelling that has only an id borrows its artist from another spelling of its track.
_ARTIST_KEY = """coalesce(
    artist_key, (SELECT max(artist_key) FROM spelling AS twin WHERE twin.track = spelling.track)
)"""


class Library:
    """One folder of playlists, and the models trained on them. It is created if it is new."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder).expanduser().absolute()
        self.db = connect(self.folder / "library.sqlite")

    def close(self) -> None:
        self.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __len__(self) -> int:
        return int(self.db.execute("SELECT count(*) FROM playlist").fetchone()[0])

    @property
    def revision(self) -> int:
        """Rises whenever a playlist is added or changed. 0 for an empty library."""
        return self.db.execute("SELECT max(revision) FROM playlist").fetchone()[0] or 0

    @property
    def simulated(self) -> bool:
        return self.db.execute("SELECT 1 FROM source WHERE simulated").fetchone() is not None

    def sources(self) -> list[Source]:
        rows = self.db.execute(
            """SELECT id, name, coalesce(marked, ordered), simulated,
                      (SELECT count(*) FROM playlist WHERE playlist.source = source.id)
               FROM source"""
        )
        return [Source(id, name, bool(a), bool(b), count) for id, name, a, b, count in rows]

    def set_ordered(self, source: int, ordered: bool) -> None:
        with transaction(self.db):
            changed = self.db.execute(
                "UPDATE source SET marked = ? WHERE id = ?", (ordered, str(source))
            )
            if not changed.rowcount:
                raise PlayscapeError(f"No source has the id {source}")

    def ids(self, sort: SortKey = "id", *, changed_after: int = 0) -> NDArray[np.int64]:
        if changed_after:
            rows = self.db.execute(
                "SELECT id FROM playlist INDEXED BY playlist_by_revision"
                f" WHERE revision > ? ORDER BY {sort}",
                (changed_after,),
            )
            return np.fromiter(chain.from_iterable(rows), np.int64)
        last = self.db.execute("SELECT max(id) FROM playlist").fetchone()[0]
        if sort == "id" and last == len(self):
            return np.arange(1, last + 1)
        # One long string crosses into Python five times faster than a million rows.
        query = f"SELECT group_concat(id) FROM (SELECT id FROM playlist ORDER BY {sort}, id)"
        return np.fromstring(self.db.execute(query).fetchone()[0] or "", np.int64, sep=",")

    def __iter__(self) -> Iterator[Playlist]:
        return (Playlist(*row) for row in self.db.execute(f"{_PLAYLISTS} ORDER BY playlist.id"))

    def playlists(self, ids: Iterable[int]) -> list[Playlist]:
        """The playlists with these ids, in the same order."""
        wanted = [int(id) for id in ids]
        rows = self.db.execute(f"{_PLAYLISTS} WHERE playlist.id {AMONG}", (listed(wanted),))
        found = {row[0]: Playlist(*row) for row in rows}
        try:
            return [found[id] for id in wanted]
        except KeyError as error:
            raise PlayscapeError(f"No playlist has the id {error}") from None

    def find(self, id_or_name: int | str) -> Playlist:
        """The one playlist with this id, or else this name, or else this id in its source."""
        text = str(id_or_name).strip()
        tests = ["playlist.id = ?"] if text.isascii() and text.isdigit() else []
        if isinstance(id_or_name, str):
            tests += ["playlist.name = ?1 AND playlist.name = ?1 COLLATE BINARY"]
            tests += ["playlist.name = ?", "source_id = ?"]
        for test in tests:
            rows = self.db.execute(f"{_PLAYLISTS} WHERE {test}", (text,)).fetchall()
            if len(rows) == 1:
                return Playlist(*rows[0])
            if rows:
                ids = ", ".join(str(row[0]) for row in rows[:8]) + (", …" if rows[8:] else "")
                raise PlayscapeError(
                    f"{len(rows)} playlists are called {text!r}. Give one of their ids: {ids}"
                )
        close = ", ".join(f"{p.label!r} ({p.id})" for p in self.search(text, limit=3))
        hint = f". Close to it: {close}" if close else ""
        raise PlayscapeError(f"No playlist has the id or name {text!r}{hint}")

    def search(self, text: str, limit: int = 200) -> list[Playlist]:
        """Playlists whose name starts with the text, has words that do, or whose id does."""
        if not (text := text.strip()):
            return []
        starts = (text, text + "\U0010ffff", limit)
        searches: list[tuple[str, tuple[object, ...]]] = [
            ("SELECT id FROM playlist WHERE name BETWEEN ? AND ? ORDER BY name LIMIT ?", starts)
        ]
        if words := re.findall(r"[^\W_]+", text):
            match = " ".join(f'"{word}"*' for word in words)
            searches.append(("SELECT rowid FROM playlist_words(?) LIMIT ?", (match, limit)))
        searches.append(("SELECT id FROM playlist WHERE source_id BETWEEN ? AND ? LIMIT ?", starts))
        ids = dict.fromkeys(id for search in searches for (id,) in self.db.execute(*search))
        return self.playlists(list(ids)[:limit])

    def entries(self, playlist: int) -> NDArray[np.int32]:
        """The spelling ids of a playlist, in order."""
        row = self.db.execute("SELECT spellings FROM entries WHERE playlist = ?", (int(playlist),))
        if (found := row.fetchone()) is None:
            raise PlayscapeError(f"No playlist has the id {playlist}")
        return np.frombuffer(found[0], "<i4")

    def tracks(self, playlist: int | Playlist) -> list[Track]:
        """A playlist's entries in order, repeats included."""
        return self.spelt(self.entries(id_of(playlist)))

    def identities(self, playlist: int) -> tuple[list[int], list[int]]:
        """The track id and the artist key of each entry, or 0. Quicker than `tracks`."""
        rows = self.db.execute(
            f"""SELECT coalesce(track, 0), coalesce({_ARTIST_KEY}, 0)
                FROM json_each(?) CROSS JOIN spelling ON spelling.id = value""",
            (listed(self.entries(playlist)),),
        ).fetchall()
        return [track for track, _ in rows], [artist for _, artist in rows]

    def spelt(self, spellings: NDArray[np.int32]) -> list[Track]:
        rows = self.db.execute(
            f"""SELECT id, artist, title, track_id, path, album, track, {_ARTIST_KEY}
                FROM spelling WHERE id {AMONG}""",
            (listed(spellings),),
        ).fetchall()
        ids: dict[int, dict[str, None]] = defaultdict(dict)
        names: dict[int, tuple[str | None, str | None]] = {}
        for track, track_id, artist, title in self.db.execute(
            f"SELECT track, track_id, artist, title FROM spelling WHERE track {AMONG}",
            (listed([row[6] for row in rows]),),
        ):
            if track_id:
                ids[track][track_id] = None
            if title:
                names.setdefault(track, (artist, title))

        tracks = {}
        for spelling, artist, title, track_id, path, album, track, artist_key in rows:
            twin_artist, twin_title = names.get(track, (None, None))
            source_ids = tuple(ids[track]) or ((track_id,) if track_id else ())
            tracks[spelling] = Track(
                artist or twin_artist,
                title or twin_title,
                source_ids,
                path,
                album,
                track,
                artist_key,
            )
        return [tracks[spelling] for spelling in spellings.tolist()]

    def corpus(self, ids: NDArray[np.int64] | None = None) -> Corpus:
        """Every playlist, or those with these ids, in rising order of id."""
        query = "SELECT name, spellings FROM playlist JOIN entries ON playlist = id"
        query += " ORDER BY id" if ids is None else f" WHERE id {AMONG} ORDER BY id"
        names, lengths, packed = [], [], bytearray()
        with snapshot(self.db):
            for name, blob in self.db.execute(query, () if ids is None else (listed(ids),)):
                names.append(name)
                lengths.append(len(blob) // 4)
                packed += blob
            entries = np.frombuffer(packed, "<i4")
            query = f"SELECT id, coalesce(track, 0), coalesce({_ARTIST_KEY}, 0) FROM spelling"
            if ids is None:
                rows = self.db.execute(f"{query} ORDER BY id")
            else:
                used = listed(np.unique(entries))
                rows = self.db.execute(f"{query} WHERE id {AMONG} ORDER BY id", (used,))
            table = np.fromiter(chain.from_iterable(rows), np.int64).reshape(-1, 3)
        spellings, tracks, artists = np.ascontiguousarray(table.T)
        row_of = np.zeros(spellings.max(initial=0) + 1, np.int32)
        row_of[spellings] = np.arange(len(spellings))
        return Corpus(names, offsets_of(lengths), row_of[entries], tracks, artists)


def id_of(playlist: int | Playlist) -> int:
    if not isinstance(playlist, Playlist):
        return int(playlist)
    if playlist.id is None:
        raise PlayscapeError(f"{playlist.label!r} is not in the library")
    return playlist.id
