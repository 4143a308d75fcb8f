"""Chains jobs, so that opening playlists ends with them on a map."""

import tempfile
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QObject, Signal

from engine.files import partial_of
from engine.library.store import Library
from engine.model import folders
from engine.model.model import pending_training
from engine.settings import Settings
from explorer.jobs.runner import JobRunner
from explorer.places import sample_library
from explorer.state.session import Session


class Workflow(QObject):
    imported = Signal(list, bool)
    """The lines of the summary, and whether some files could not be read."""
    reported = Signal(dict)
    """All that `tasks.reported` says of an import."""
    columns_wanted = Signal(str)
    """The path of a table that could not be read without them."""
    encoding_wanted = Signal(str)
    """The path of a file whose encoding cannot be told."""
    landed = Signal(list)
    """The ids of a person's new playlists, once they are on the map."""

    def __init__(self, own_folder: Path) -> None:
        super().__init__()
        self.own_folder = own_folder
        self.session = Session(own_folder)
        self.jobs = JobRunner()
        self._partial: Path | None = None
        self.jobs.stopped.connect(self._tidy)

    def begin(self) -> None:
        if self.session.library.revision:
            self.show_own(self.own_folder)
        else:
            self.show_sample()

    def show_own(self, folder: Path) -> None:
        Library(folder).close()  # Refuses a bad folder before anything changes.
        self.own_folder = folder
        self.session.open(folder)
        self.update_map()

    def show_sample(self) -> None:
        self.session.open(sample_library())
        if self.session.model is None:
            self.run("Preparing the sample", "build_sample")
        else:
            self.update_map()

    def use_model(self, model: int) -> None:
        self.session.use_model(model)
        self.update_map()

    def import_files(self, paths: Sequence[str], **hints: object) -> None:
        """Always into the person's own library, even while the sample is on screen."""
        self._import("import_files", paths=paths, **hints)

    def import_text(self, text: str, name: str, title_first: bool | None) -> None:
        self._import("import_text", text=text, name=name, title_first=title_first)

    def remove_source(self, source: int) -> None:
        self._delete("Removing", "remove_source", source=source)

    def undo(self, *, redo: bool = False) -> None:
        self._delete("Redoing" if redo else "Undoing", "undo", redo=redo)

    def merge_playlists(self, pairs: Sequence[Sequence[int]]) -> None:
        self.session.open(self.own_folder)
        self._delete("Merging", "merge_playlists", pairs=pairs)

    def train(self, settings: Settings) -> None:
        self.run("Training", "train", settings=asdict(settings))

    def update_map(self) -> None:
        """Takes in the playlists and genres that the map has not seen, if there are any."""
        if self.session.is_behind:
            self.run("Updating the map", "update_map")

    def map_again(self, ids: NDArray[np.int64]) -> None:
        """Ends with these playlists on a sheet of their own."""
        into = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)

        def show(_: object) -> None:
            if self.session.atlas:
                self.session.show_sheet(self.session.atlas.open_sheet(Path(into.name)))
            into.cleanup()

        arguments = {"ids": ids.tolist(), "into": into.name}
        self.run("Mapping the selection", "map_again", show, **arguments)

    def find_duplicates(self, then: Callable[[list[list[int]]], object]) -> None:
        self.run("Finding near-duplicates", "find_duplicates", then)

    def save_table(
        self, kind: str, file: Path, ids: Sequence[int] = (), **columns: Sequence[float]
    ) -> None:
        self.save("save_table", file, kind=kind, ids=ids, columns=columns)

    def save(self, task: str, file: Path, **arguments: object) -> None:
        """Starts a task that writes a file. If it is stopped, no half of one is left."""
        self._partial = partial_of(file)
        self.run("Saving", task, None, file=str(file), **arguments)

    def run(
        self,
        title: str,
        task: str,
        then: Callable[[Any], object] | None = None,
        **arguments: object,
    ) -> None:
        """Starts a task on the library that is on screen."""
        self.jobs.start(title, task, then, folder=str(self.session.library.folder), **arguments)

    def close(self) -> None:
        self.jobs.blockSignals(True)
        self.jobs.cancel()
        self._discard_partial()
        folders.sweep(self.session.library.folder)
        self.session.library.close()

    def map_import(self, result: dict[str, Any]) -> None:
        if "table" in result:
            return self.columns_wanted.emit(result["table"])
        if "undecoded" in result:
            return self.encoding_wanted.emit(result["undecoded"])
        self.map_own()
        if result["ids"] and not self.jobs.busy:
            self.landed.emit(result["ids"])
        self.imported.emit(result["summary"], result["has_failures"])
        return self.reported.emit(result)

    def map_own(self) -> None:
        """Shows the person's library, and starts whatever its map needs."""
        self.session.open(self.own_folder)
        self._map()

    def _delete(self, title: str, task: str, **arguments: object) -> None:
        """Starts a task that may delete playlists. None is shown until it has ended."""
        self.session.put_away()
        self.run(title, task, lambda _: self._map(), **arguments)

    def _map(self) -> None:
        if settings := pending_training(self.session.library):
            self.train(settings)
        else:
            self.update_map()

    def _import(self, task: str, **arguments: object) -> None:
        self.jobs.start(
            "Importing", task, self.map_import, folder=str(self.own_folder), **arguments
        )

    def _discard_partial(self) -> None:
        if self._partial:
            with suppress(OSError):
                self._partial.unlink()
        self._partial = None

    def _tidy(self) -> None:
        self._discard_partial()
        # A killed job leaves its temporary folder behind, which can be gigabytes.
        threading.Thread(target=folders.sweep, args=(self.session.library.folder,)).start()
        self.session.refresh()
