"""The open library, its atlas, and the sheet of it that is on screen."""

import math
import threading
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from engine.atlas import Atlas, Sheet, saved_atlas
from engine.errors import PlayscapeError
from engine.library import Library
from engine.model import Model, folders, open_model
from engine.query import name_keys


class Session(QObject):
    library_switched = Signal()
    """Another folder was opened, or playlists were removed: ids held so far are invalid."""
    library_changed = Signal()
    atlas_changed = Signal()
    sheet_changed = Signal()
    notes_changed = Signal()
    """A region's name, a source's mark or a saved selection has changed."""
    closing = Signal()
    """The window is closing. The library is still open."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.library = Library(folder)
        self.model: Model | None = None
        self.model_error: str | None = None
        """Why the current model could not be opened."""
        self.atlas: Atlas | None = None
        self.sheet: Sheet | None = None
        self._seen_revision: int | None = None

    @property
    def is_behind(self) -> bool:
        """Whether the map is out of date, and a job could update it."""
        return self.model is not None and (self.atlas is None or self.atlas.is_behind)

    @property
    def is_loaded(self) -> bool:
        """False between `unload` and the next `refresh`."""
        return self._seen_revision is not None

    @property
    def inset(self) -> Sheet | None:
        """The sheet on screen, if it is a separate map of a selection."""
        return self.sheet if self.atlas and self.sheet is not self.atlas.sheet else None

    def open(self, folder: Path) -> None:
        if folder.absolute() != self.library.folder:
            earlier, self.library = self.library, Library(folder)
            self._reset()
            earlier.close()
        self.refresh()

    def refresh(self) -> None:
        """Reloads whatever a job or another program has changed in the library."""
        if self.library.last_removal > (self._seen_revision or math.inf):
            self._reset()
        library, before = self.library, self._version()
        fresh, changed = self._seen_revision is None, library.revision != self._seen_revision
        self._seen_revision, current = library.revision, folders.current(library)
        if fresh or current != (self.model and self.model.info.id) or self.is_behind:
            kept = self.model, self.atlas
            self._open_model(current)
            if fresh or self._version() != before:
                self.sheet = self.atlas.sheet if self.atlas else None
                threading.Thread(target=_warm_up, args=(self.model,)).start()
                self.sheet_changed.emit()
                self.atlas_changed.emit()
            else:
                self.model, self.atlas = kept
        if changed:
            self.library_changed.emit()

    def unload(self) -> None:
        """Drops the model and the atlas until the next `refresh`, while a job removes playlists."""
        self._reset()
        for signal in (self.sheet_changed, self.atlas_changed, self.library_changed):
            signal.emit()

    def use_model(self, model: int) -> None:
        folders.use_model(self.library, model)
        self.refresh()

    def show_sheet(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.sheet_changed.emit()

    def _reset(self) -> None:
        self.model = self.atlas = self.sheet = self._seen_revision = None
        self.library_switched.emit()

    def _open_model(self, current: int | None) -> None:
        self.model = self.model_error = None
        try:
            self.model = None if current is None else open_model(self.library, follow=False)
        except PlayscapeError as error:
            self.model_error = str(error)
        self.atlas = saved_atlas(self.model) if self.model else None
        self.model = self.atlas.model if self.atlas else self.model

    def _version(self) -> tuple[object, ...]:
        model = self.model and (self.model.info.id, self.model.revision)
        return model, self.atlas and self.atlas.genre_revision, self.model_error


def _warm_up(model: Model | None) -> None:
    """Loads what the first click and the first search would wait for."""
    if model:
        model.warm_up()
        name_keys("")
