"""The open library, its model, and the playlist that is picked."""

import threading
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from engine.errors import PlayscapeError
from engine.library.records import Playlist, Track
from engine.library.store import Library
from engine.model import folders
from engine.model.model import Model, Neighbour, open_model
from engine.query.reasons import Reason, explain

NEIGHBOURS = 12


@dataclass(frozen=True)
class Pick:
    playlist: Playlist
    tracks: list[Track]
    neighbours: list[Neighbour] | None
    """None if the playlist is not on a map."""
    reasons: list[Reason]


class Browser(QObject):
    library_changed = Signal()
    model_changed = Signal()
    pick_changed = Signal()
    pointed_at = Signal(object)
    """The id of the playlist that the pointer rests on in a list, or None."""
    reveal_wanted = Signal()
    """The pick was made away from the map, which should bring it into view."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.library = Library(folder)
        self.model: Model | None = None
        self.model_fault: str | None = None
        """Why the current model could not be opened."""
        self.pick: Pick | None = None
        self._seen_revision: int | None = None

    def open(self, folder: Path) -> None:
        if folder.absolute() != self.library.folder:
            earlier, self.library = self.library, Library(folder)
            self.model = self.pick = self._seen_revision = None
            earlier.close()
        self.refresh()

    def refresh(self) -> None:
        """Catches up with whatever a job or another program did to the library."""
        library, model = self.library, self.model
        fresh = self._seen_revision is None
        if library.revision != self._seen_revision:
            self._seen_revision = library.revision
            self.library_changed.emit()
        current = folders.current(library)
        if fresh or current != (model and model.info.id) or (model and model.is_behind):
            self.model = self.model_fault = None
            try:
                self.model = None if current is None else open_model(library, follow=False)
            except PlayscapeError as error:
                self.model_fault = str(error)
            if self.model:
                threading.Thread(target=self.model.warm_up).start()
            self.model_changed.emit()
            self.choose(self.pick.playlist.id if self.pick else None)

    def use_model(self, model: int) -> None:
        folders.use_model(self.library, model)
        self.refresh()

    def choose(self, id: int | None, *, reveal: bool = False) -> None:
        self.pick = None if id is None else self._picked(id)
        self.pick_changed.emit()
        if reveal:
            self.reveal_wanted.emit()

    def _picked(self, id: int) -> Pick:
        [playlist] = self.library.playlists([id])
        tracks = self.library.tracks(id)
        if self.model is None or id not in self.model:
            return Pick(playlist, tracks, None, [])
        neighbours = self.model.neighbours(id, NEIGHBOURS)
        reasons = explain(self.library, playlist, [near.playlist for near in neighbours])
        return Pick(playlist, tracks, neighbours, reasons)
