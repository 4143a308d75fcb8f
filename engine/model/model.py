"""An open model: where each playlist lies, and which are its neighbours."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine import encoders
from engine.arrays import Points, Vectors
from engine.errors import PlayscapeError
from engine.library.bags import Rows, places_in
from engine.library.corpus import Corpus
from engine.library.records import Playlist
from engine.library.schema import snapshot
from engine.library.store import Library, id_of
from engine.model import folders, newcomers
from engine.model.ranking import Scores, rank
from engine.model.regions import Regions
from engine.model.shelf import Shelf


@dataclass(frozen=True)
class Neighbour:
    playlist: Playlist
    score: float
    """From 0 to 1, which is a playlist with the same tracks and name."""


def open_model(library: Library, model: int | None = None, *, follow: bool = True) -> "Model":
    """The current model, or the one with this id.

    It follows the library: playlists added later are placed as soon as anything is asked of it.
    That can take long, so a window passes `follow=False` and leaves it to a job.
    """
    if model is None and (model := folders.current(library)) is None:
        raise PlayscapeError("This library has no model yet. Train one first.")
    return Model(library, folders.read_info(library, model), follow)


class Model:
    def __init__(self, library: Library, info: folders.ModelInfo, follow: bool) -> None:
        if library.revision < info.revision:
            raise PlayscapeError(f"Model {info.id} is from another library. Train again.")
        self.library, self.info, self._follow = library, info, follow
        self._folder = folders.folder_of(library, info.id)
        with folders.reading(info.id):
            self._trained = Shelf.open(self._folder / "trained")
            self._encoder = encoders.method(info.settings.encoder).load(self._folder / "encoder")
            self.regions = Regions.open(self._folder / "regions")
        self._shelves, self._revision = [self._trained], info.revision
        # Windows cannot delete files that a window has open, so older ones may still be there.
        with suppress(OSError, EOFError, ValueError, TypeError):
            saved = self._folder.glob("newcomers-*")
            latest = max(int(folder.name.removeprefix("newcomers-")) for folder in saved)
            self._shelves.append(Shelf.open(self._folder / f"newcomers-{latest}"))
            self._revision = latest

    @property
    def is_behind(self) -> bool:
        """Whether the library has playlists that are not placed yet."""
        return self.library.revision != self._revision

    @property
    def ids(self) -> NDArray[np.int64]:
        """Every playlist of the library, in rising order."""
        return self._merged("ids")

    @property
    def xy(self) -> Points:
        """The place of each of `ids` on the map."""
        return self._merged("xy")

    @property
    def vectors(self) -> Vectors:
        """The vector of each of `ids`. It is all zeros if the model knows nothing in it."""
        return self._merged("vectors")

    @property
    def newcomers(self) -> int:
        """How many playlists were added or changed after training."""
        return sum(len(shelf.ids) for shelf in self._up_to_date()[1:])

    def warm_up(self) -> None:
        """Loads the index, which the first search would wait for. Safe in any thread."""
        self._trained.index.search(self._trained.vectors[:1], 1)

    def __contains__(self, playlist: int) -> bool:
        return any(places_in(s.ids, np.array([playlist]))[0] >= 0 for s in self._up_to_date())

    def neighbours(self, playlist: int | Playlist, k: int = 10) -> list[Neighbour]:
        """Best first. Fewer than `k`, or none, if too few playlists have anything in common."""
        id = id_of(playlist)
        shelves = self._up_to_date()
        for shelf in reversed(shelves):
            row = places_in(shelf.ids, np.array([id]))
            if row[0] >= 0:
                return self._listed(*self._rank(shelf.bags.rows(row), shelf.vectors[row[0]], k, id))
        raise PlayscapeError(f"No playlist has the id {id}")

    def neighbours_of_file(
        self, path: str | os.PathLike[str], k: int = 10, source: int | None = None
    ) -> list[tuple[Playlist, list[Neighbour]]]:
        """Answers for each playlist in a file, and leaves the library unchanged.

        The file's bare track ids are read as those of the library's `source`, if one is given.
        """
        from engine.library.importing import read_file  # polars and Arrow are slow to import

        return [
            (playlist, self._listed(*found))
            for playlists, corpus in read_file(self.library, path, source)
            for playlist, found in zip(playlists, self._nearest(corpus, k), strict=True)
        ]

    def encode(self, corpus: Corpus) -> Vectors:
        return newcomers.vectors_of(corpus, self._encoder, self._trained)

    def _nearest(self, corpus: Corpus, k: int) -> Iterator[tuple[NDArray[np.int64], Scores]]:
        self._up_to_date()
        for row, vector in enumerate(self.encode(corpus)):
            yield self._rank(corpus.bags.rows(np.array([row])), vector, k)

    def _rank(
        self, bag: Rows, vector: Vectors, k: int, itself: int | None = None
    ) -> tuple[NDArray[np.int64], Scores]:
        if k < 1:
            raise PlayscapeError("Ask for at least one neighbour")
        return rank(self._shelves, bag, vector, k, itself)

    def _listed(self, ids: NDArray[np.int64], scores: Scores) -> list[Neighbour]:
        return list(map(Neighbour, self.library.playlists(ids), scores.tolist()))

    def _merged(self, column: str) -> NDArray[Any]:
        """A column of both shelves by id, where a newcomer hides its own older version."""
        newest_first = self._up_to_date()[::-1]
        if len(newest_first) == 1:
            return np.asarray(getattr(self._trained, column))
        ids = np.concatenate([shelf.ids for shelf in newest_first])
        rows = np.unique(ids, return_index=True)[1]
        return np.concatenate([getattr(shelf, column) for shelf in newest_first])[rows]

    def _up_to_date(self) -> list[Shelf]:
        if self._follow and self.is_behind:
            self._place_newcomers()
        return self._shelves

    def _place_newcomers(self) -> None:
        with snapshot(self.library.db):
            revision = self.library.revision
            ids = self.library.ids(changed_after=self.info.revision)
            corpus = self.library.corpus(ids)
        shelf = newcomers.shelve(ids, corpus, self._encoder, self._trained)
        self._shelves, self._revision = [self._trained, shelf], revision
        # Saving only spares the next opening this work, so a read-only library can do without.
        with suppress(OSError), folders.scratch(self.library) as scratch:
            shelf.save(scratch / "shelf")
            for earlier in self._folder.glob("newcomers-*"):
                shutil.rmtree(earlier, ignore_errors=True)
            (scratch / "shelf").rename(self._folder / f"newcomers-{revision}")
