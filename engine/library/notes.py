"""The user's annotations: saved selections, region names, genre corrections, rejected songs.

They are stored with the playlists, so they outlive models.
"""

import sqlite3
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.arrays import Ids
from engine.errors import PlayscapeError
from engine.library.records import Track
from engine.library.schema import (
    IN_LIST,
    json_list,
    last_playlist,
    select_ids,
    select_matrix,
    transaction,
)

MAX_NAME_LENGTH = 100
DELETED_MEMBERS = "SELECT id, digest FROM deleted_member WHERE id NOT IN (SELECT id FROM playlist)"


@dataclass(frozen=True)
class RegionName:
    """A name for a region. Regions change with the model, so it is stored with sample members."""

    name: str
    sample: NDArray[np.int32]
    playlists: int
    """The size of the region when it was named."""


class Notes:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def selections(self) -> dict[str, int]:
        """The name and size of each saved selection."""
        rows = self._db.execute("SELECT name, playlists FROM selection")
        return {name: len(self._present(members)) for name, members in rows}

    def has_selection(self, name: str) -> bool:
        query = "SELECT 1 FROM selection WHERE name = ?"
        return self._db.execute(query, (checked_name(name),)).fetchone() is not None

    def selection(self, name: str) -> Ids:
        query = "SELECT playlists FROM selection WHERE name = ?"
        if (row := self._db.execute(query, (" ".join(name.split()),)).fetchone()) is None:
            raise PlayscapeError(f"No selection is saved as {name!r}")
        return self._present(row[0])

    def save_selection(self, name: str, playlists: ArrayLike) -> None:
        """Replaces one of the same name."""
        row = checked_name(name), _to_blob(np.unique(playlists))
        with transaction(self._db):
            self._db.execute("INSERT OR REPLACE INTO selection VALUES (?, ?)", row)

    def forget_selection(self, name: str) -> None:
        self.selection(name)
        with transaction(self._db):
            self._db.execute("DELETE FROM selection WHERE name = ?", (checked_name(name),))

    def remember_members(self, ids: Ids, *, again: bool = False) -> None:
        """Notes those of these playlists that are in a selection, before they are deleted.

        Selections keep their ids, so they are whole again after an undo or another import.
        If they are deleted `again`, by a redo, what was noted the first time stays.
        """
        for (members,) in self._db.execute("SELECT playlists FROM selection").fetchall():
            self._db.execute(
                f"""INSERT OR {"IGNORE" if again else "REPLACE"} INTO deleted_member
                    SELECT id, digest FROM playlist WHERE id {IN_LIST}""",
                (json_list(np.intersect1d(self._present(members), ids)),),
            )

    def merge_member(self, deleted: int, kept: int) -> None:
        """Lets `kept` stand for a member while that is deleted. Its id takes the digest's place."""
        self._db.execute("UPDATE deleted_member SET digest = ? WHERE id = ?", (kept, deleted))

    def expect_members(self, digests: Iterable[tuple[int, int]]) -> None:
        """Lets a deleted member with a pair's first digest come back with the second."""
        new = dict(digests)
        rows = [(new[old], id) for id, old in self._db.execute(DELETED_MEMBERS) if old in new]
        self._db.executemany("UPDATE deleted_member SET digest = ? WHERE id = ?", rows)

    def _present(self, members: bytes) -> Ids:
        ids = _from_blob(members).astype(np.int64)
        merged = f"{DELETED_MEMBERS} AND digest BETWEEN 1 AND {last_playlist(self._db)}"
        pairs = select_matrix(self._db, 2, merged)
        # The playlist that was kept may have been merged into another since.
        while len(kept := np.setdiff1d(pairs[np.isin(pairs[:, 0], ids), 1], ids)):
            ids = np.union1d(ids, kept)
        return ids[~np.isin(ids, select_ids(self._db, DELETED_MEMBERS))]

    def region_names(self) -> list[RegionName]:
        """Oldest first."""
        rows = self._db.execute("SELECT name, sample, playlists FROM region_name ORDER BY rowid")
        return [RegionName(name, _from_blob(sample), size) for name, sample, size in rows]

    def replace_region_name(self, earlier: str | None, named: RegionName | None) -> None:
        with transaction(self._db):
            self._db.execute("DELETE FROM region_name WHERE name = ?", (earlier,))
            if named:
                row = named.name, _to_blob(named.sample), named.playlists
                self._db.execute("INSERT INTO region_name VALUES (?, ?, ?)", row)

    def reject(self, track: Track) -> None:
        """Remembers that the user does not want this song suggested."""
        row = track.artist_label, track.label
        with transaction(self._db):
            self._db.execute("INSERT OR IGNORE INTO rejection VALUES (?, ?)", row)

    def rejected(self) -> list[tuple[str, str]]:
        """The artist and title of each rejected song, oldest first."""
        return self._db.execute("SELECT artist, title FROM rejection ORDER BY rowid").fetchall()

    def forget_rejections(self) -> None:
        with transaction(self._db):
            self._db.execute("DELETE FROM rejection")

    @property
    def genre_revision(self) -> int:
        """Rises with each change to the genre set, the corrections or the artists' genres."""
        return int(self._db.execute("SELECT revision FROM genre_choice").fetchone()[0])

    @property
    def genre_set(self) -> str:
        return str(self._db.execute("SELECT genre_set FROM genre_choice").fetchone()[0])

    def genre_corrections(self) -> dict[str, NDArray[np.int32]]:
        """The spellings that the user has given each genre."""
        rows = self._db.execute("SELECT genre, spellings FROM genre_correction")
        return {genre: _from_blob(spellings) for genre, spellings in rows}

    def correct_genres(
        self, genre_set: str, spellings: Mapping[str | None, NDArray[np.integer]]
    ) -> None:
        """Gives each genre its spellings. Those under None lose their correction."""
        changed = np.concatenate([np.empty(0, np.int32), *spellings.values()])
        with transaction(self._db):
            kept = {g: s[~np.isin(s, changed)] for g, s in self.genre_corrections().items()}
            for genre, added in spellings.items():
                if genre is not None:
                    kept[genre] = np.append(kept.get(genre, added[:0]), added)
            rows = [(genre, _to_blob(ids)) for genre, ids in kept.items()]
            self._db.executemany("INSERT OR REPLACE INTO genre_correction VALUES (?, ?)", rows)
            self._db.execute(
                "UPDATE genre_choice SET genre_set = ?, revision = revision + 1", (genre_set,)
            )


def checked_name(name: str) -> str:
    """The name with its white space collapsed. Raises if it is empty or too long."""
    name = " ".join(name.split())
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise PlayscapeError(f"A name must have from 1 to {MAX_NAME_LENGTH} characters")
    return name


def _to_blob(select_ids: NDArray[np.integer]) -> bytes:
    return select_ids.astype("<i4").tobytes()


def _from_blob(blob: bytes) -> NDArray[np.int32]:
    return np.frombuffer(blob, "<i4")
