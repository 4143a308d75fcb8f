"""Reads a library: its playlists, their tracks and their sources."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from itertools import chain
from pathlib import Path
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Ids
from engine.errors import PlayscapeError
from engine.features import AudioTags, Corpus
from engine.library.audio_tags import audio_tags_mtime, read_audio_tags, tags_by_file
from engine.library.identity import Fields, fill_gaps
from engine.library.notes import Notes
from engine.library.outputs import protect
from engine.library.records import Playlist, Source, Track
from engine.library.schema import (
    HISTORIES,
    IN_LIST,
    IS_OWN,
    connect,
    json_list,
    select_ids,
    select_matrix,
    snapshot,
    transaction,
)
from engine.ragged import offsets_of

PlaylistRefs = Playlist | int | Iterable[Playlist | int]
"""One or several, or their ids."""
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
        protect(self.folder)
        self.notes = Notes(self.db)
        self._source_sizes: tuple[int, dict[int, int]] = 0, {}
        self._audio_tags = (0, 0), AudioTags()

    def snapshot(self) -> AbstractContextManager[None]:
        """Inside this block, reads see one state of the library, whatever others write."""
        return snapshot(self.db)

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
        """Rises whenever a playlist is added, changed or removed. 0 for an empty library."""
        query = "SELECT max((SELECT max(revision) FROM playlist), revision) FROM removal"
        return self.db.execute(query).fetchone()[0] or 0

    @property
    def next_revision(self) -> int:
        return max(self.revision, self.last_removal) + 1

    @property
    def last_removal(self) -> int:
        """The revision at which playlists were last removed, or 0."""
        return int(self.db.execute("SELECT revision FROM removal").fetchone()[0])

    @property
    def audio_tags(self) -> AudioTags:
        """The audio tags of the tracks that have been analysed."""
        if (state := (self.revision, audio_tags_mtime(self.folder))) != self._audio_tags[0]:
            self._audio_tags = state, read_audio_tags(self.db, self.folder)
        return self._audio_tags[1]

    def analysed_files(self) -> Ids:
        """(files, 2): the track and the spelling of each analysed file."""
        return tags_by_file(self.db, self.folder)[:, :2]

    @property
    def simulated(self) -> bool:
        return self.db.execute("SELECT 1 FROM source WHERE simulated").fetchone() is not None

    def sources(self) -> list[Source]:
        with snapshot(self.db):
            # Counting a million playlists takes too long to do for each query.
            if self._source_sizes[0] != self.revision:
                counts = self.db.execute("SELECT source, count(*) FROM playlist GROUP BY source")
                self._source_sizes = self.revision, dict(counts)
            shared = self.db.execute("SELECT source, count(*) FROM also_in GROUP BY source")
            rows = self.db.execute(
                f"""SELECT id, name, coalesce(marked, ordered), simulated, location,
                           id IN ({HISTORIES}) FROM source"""
            )
            own, sizes = (
                set(self.own_sources()),
                Counter(self._source_sizes[1]) + Counter(dict(shared)),
            )
            return [
                Source(
                    id,
                    name,
                    bool(ordered),
                    bool(simulated),
                    sizes[id],
                    id in own,
                    location,
                    bool(history),
                )
                for id, name, ordered, simulated, location, history in rows
            ]

    def own_sources(self) -> list[int]:
        return select_ids(self.db, f"SELECT id FROM source WHERE {IS_OWN}").tolist()

    def own_playlists(self) -> Ids:
        """The ids of the user's own playlists, rising, without listening sessions."""
        sources = f"SELECT id FROM source WHERE {IS_OWN} AND id NOT IN ({HISTORIES})"
        return np.sort(select_ids(self.db, f"SELECT id FROM playlist WHERE source IN ({sources})"))

    def sessions(self) -> Ids:
        """The ids of the playlists that are sessions of a listening history, rising."""
        query = f"SELECT id FROM playlist WHERE source IN ({HISTORIES})"
        return np.sort(select_ids(self.db, query))

    def set_ordered(self, source: int, ordered: bool) -> None:
        self._mark(source, "marked", ordered)

    def set_own(self, source: int, own: bool) -> None:
        self._mark(source, "own", own)

    def _mark(self, source: int, column: str, value: bool) -> None:
        with transaction(self.db):
            statement = f"UPDATE source SET {column} = ? WHERE id = ?"
            if not self.db.execute(statement, (value, str(source))).rowcount:
                raise PlayscapeError(f"No source has the id {source}")

    def ids(self, sort: SortKey = "id", *, changed_after: int = 0) -> Ids:
        """The ids of all playlists, or of those changed after a revision."""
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
        return select_ids(self.db, f"SELECT id FROM playlist ORDER BY {sort}, id")

    def __iter__(self) -> Iterator[Playlist]:
        return (Playlist(*row) for row in self.db.execute(f"{_PLAYLISTS} ORDER BY playlist.id"))

    def playlists(self, ids: Iterable[int]) -> list[Playlist]:
        """The playlists with these ids, in the same order."""
        wanted = [int(id) for id in ids]
        rows = self.db.execute(f"{_PLAYLISTS} WHERE playlist.id {IN_LIST}", (json_list(wanted),))
        by_id = {row[0]: Playlist(*row) for row in rows}
        try:
            return [by_id[id] for id in wanted]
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
        ids = dict.fromkeys(np.concatenate(self.matching(text, limit)).tolist())
        return self.playlists(list(ids)[:limit])

    def matching(self, text: str, limit: int = -1) -> list[Ids]:
        """The ids for each of the three ways in which `search` matches."""
        if not (text := text.strip()):
            return [np.empty(0, np.int64)] * 3
        starts = (text, text + "\U0010ffff", limit)
        between = "SELECT id FROM playlist WHERE {0} BETWEEN ? AND ? ORDER BY {0} LIMIT ?"
        return [
            select_ids(self.db, between.format("name"), *starts),
            self.with_words(re.findall(r"[^\W_]+", text), limit, "*"),
            select_ids(self.db, between.format("source_id"), *starts),
        ]

    def ids_named(self, name: str) -> Ids:
        """The ids of all playlists with this name, ignoring case."""
        return select_ids(self.db, "SELECT id FROM playlist WHERE name = ?", name.strip())

    def with_words(self, words: Iterable[str], limit: int, end: str = "") -> Ids:
        """The ids of playlists whose names have all the words, as prefixes if `end` is "*"."""
        match = " ".join(f'"{word}"{end}' for word in words) or '""'
        query = "SELECT rowid AS id FROM playlist_words(?) LIMIT ?"
        return select_ids(self.db, query, match, limit)

    def with_source_id(self, source_id: str) -> Ids:
        return select_ids(self.db, "SELECT id FROM playlist WHERE source_id = ?", source_id)

    def entries(self, playlist: int) -> NDArray[np.int32]:
        """The spelling ids of a playlist, in order."""
        row = self.db.execute("SELECT spellings FROM entries WHERE playlist = ?", (int(playlist),))
        if (stored := row.fetchone()) is None:
            raise PlayscapeError(f"No playlist has the id {playlist}")
        return np.frombuffer(stored[0], "<i4")

    def tracks(self, playlist: int | Playlist) -> list[Track]:
        """A playlist's entries in order, repeats included."""
        return self.get_tracks(self.entries(id_of(playlist)))

    def identities(self, playlist: int) -> tuple[list[int], list[int]]:
        """The track id and the artist key of each entry, or 0. Quicker than `tracks`."""
        tracks, artists = self.tracks_and_artists(self.entries(playlist)).T.tolist()
        return tracks, artists

    def tracks_and_artists(self, spellings: NDArray[np.integer]) -> Ids:
        """(n, 2): the track id and the artist key of each spelling, or 0."""
        query = f"""SELECT coalesce(track, 0), coalesce({_ARTIST_KEY}, 0)
                    FROM json_each(?) LEFT JOIN spelling ON spelling.id = value"""
        return select_matrix(self.db, 2, query, json_list(spellings))

    def spellings_of(self, track: int) -> Ids:
        """All spellings of a track, which the id of any of them names, even after a merge."""
        query = "SELECT id FROM spelling WHERE track = (SELECT track FROM spelling WHERE id = ?)"
        return select_ids(self.db, query, track)

    def get_tracks(self, spellings: NDArray[np.int32]) -> list[Track]:
        """A `Track` for each spelling id, with gaps filled from others of the same recording."""
        columns = ", ".join(Fields._fields)
        rows = self.db.execute(
            f"SELECT id, track, {_ARTIST_KEY}, {columns} FROM spelling WHERE id {IN_LIST}",
            (json_list(spellings),),
        ).fetchall()
        by_track: dict[int | None, list[Fields]] = defaultdict(list)
        query = f"SELECT track, {columns} FROM spelling WHERE track {IN_LIST} AND digest != id"
        for track, *values in self.db.execute(query, (json_list([row[1] for row in rows]),)):
            by_track[track].append(Fields(*values))

        tracks = {}
        for spelling, track, artist_key, *own in rows:
            fields, ids = fill_gaps(Fields(*own), by_track[track])
            _, artist, title, path, album, isrc, _ = fields
            tracks[spelling] = Track(
                artist, title, ids, path, album, track, artist_key, spelling, isrc, fields.length
            )
        return [tracks[spelling] for spelling in spellings.tolist()]

    def corpus(self, ids: Ids | None = None) -> Corpus:
        """Every playlist, or those with these ids, in rising order of id."""
        query = "SELECT name, spellings FROM playlist JOIN entries ON playlist = id"
        query += " ORDER BY id" if ids is None else f" WHERE id {IN_LIST} ORDER BY id"
        names, lengths, packed = [], [], bytearray()
        with snapshot(self.db):
            for name, blob in self.db.execute(query, () if ids is None else (json_list(ids),)):
                names.append(name)
                lengths.append(len(blob) // 4)
                packed += blob
            entries = np.frombuffer(packed, "<i4")
            query = f"SELECT id, coalesce(track, 0), coalesce({_ARTIST_KEY}, 0) FROM spelling"
            if ids is None:
                rows = self.db.execute(f"{query} ORDER BY id")
            else:
                is_used = np.zeros(entries.max(initial=0) + 1, bool)
                is_used[entries] = True
                used = json_list(np.flatnonzero(is_used))
                rows = self.db.execute(f"{query} WHERE id {IN_LIST} ORDER BY id", (used,))
            table = np.fromiter(chain.from_iterable(rows), np.int64).reshape(-1, 3)
        spellings, tracks, artists = np.ascontiguousarray(table.T)
        row_of = np.zeros(spellings.max(initial=0) + 1, np.int32)
        row_of[spellings] = np.arange(len(spellings))
        offsets = offsets_of(lengths)
        return Corpus(names, offsets, row_of[entries], tracks, artists, spellings, self.audio_tags)


def ids_of(playlists: PlaylistRefs) -> Ids:
    if isinstance(playlists, np.ndarray):
        return playlists.astype(np.int64, copy=False)
    given = playlists if isinstance(playlists, Iterable) else [playlists]
    return np.array([id_of(playlist) for playlist in given], np.int64)


def id_of(playlist: int | Playlist) -> int:
    if not isinstance(playlist, Playlist):
        return int(playlist)
    if playlist.id is None:
        raise PlayscapeError(f"{playlist.label!r} is not in the library")
    return playlist.id
