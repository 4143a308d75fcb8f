"""Starts the window's jobs, and chains them so that an import ends with an up-to-date map."""

import tempfile
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Concatenate, Unpack

from PySide6.QtCore import QObject, Signal

from engine.arrays import Ids
from engine.errors import EXPECTED_ERRORS
from engine.files import partial_of
from engine.library import Library, copy_saved_playlists
from engine.model import folders, pending_training
from engine.progress import Report
from engine.settings import Settings
from explorer.jobs import tasks
from explorer.jobs.calls import OnSuccess, P, R, Task
from explorer.jobs.results import ImportOptions, ImportResult, MissingOption
from explorer.jobs.runner import JobRunner
from explorer.paths import sample_library
from explorer.state import Session
from explorer.wording import format_count


class Workflow(QObject):
    imported = Signal(list, bool)
    """The lines of the summary, and whether some files could not be read."""
    import_reported = Signal(object)
    """The whole `ImportResult`."""
    columns_needed = Signal(str)
    """The path of a table whose columns the user must assign."""
    encoding_needed = Signal(str)
    """The path of a file whose encoding could not be detected."""
    playlists_placed = Signal(list)
    """The ids of newly imported playlists, once they are on the map."""

    def __init__(self, own_folder: Path) -> None:
        super().__init__()
        self.own_folder = own_folder
        """The user's library. The session may be showing the sample instead."""
        self.session = Session(own_folder)
        self.jobs = JobRunner()
        self._partial: Path | None = None
        self.jobs.stopped.connect(self._clean_up)

    def begin(self) -> None:
        """Shows the user's library, or the sample if that is empty."""
        copies = []
        # Playscape 0.2.0 saved playlists into the sample. A damaged cache or a read-only library
        # must not stop the launch, and the next one tries again.
        with suppress(*EXPECTED_ERRORS):
            copies = copy_saved_playlists(sample_library(), self.session.library)
        if self.session.library.revision:
            self.show_own(self.own_folder)
        else:
            self.show_sample()
        if copies:
            line = f"Copied {format_count(len(copies), 'playlist')} that you saved in the sample."
            self.imported.emit([line], False)

    def show_own(self, folder: Path) -> None:
        Library(folder).close()  # Refuses a bad folder before anything changes.
        self.own_folder = folder
        self.session.open(folder)
        self.update_map()

    def show_sample(self) -> None:
        self.session.open(sample_library())
        if self.session.model is None:
            self.run("Preparing the sample", tasks.build_sample)
        else:
            self.update_map()

    def use_model(self, model: int) -> None:
        self.session.use_model(model)
        self.update_map()

    def import_files(self, paths: Sequence[str], **options: Unpack[ImportOptions]) -> None:
        self.run_on_own("Importing", tasks.import_files, self.finish_import, list(paths), options)

    def import_text(self, text: str, name: str, title_first: bool | None) -> None:
        self.run_on_own("Importing", tasks.import_text, self.finish_import, text, name, title_first)

    def remove_source(self, source: int) -> None:
        self._run_deleting("Removing", tasks.remove_source, source)

    def undo(self, *, redo: bool = False) -> None:
        self._run_deleting("Redoing" if redo else "Undoing", tasks.undo, redo)

    def merge_playlists(self, pairs: list[list[int]]) -> None:
        self.session.open(self.own_folder)
        self._run_deleting("Merging", tasks.merge_playlists, pairs)

    def train(self, settings: Settings) -> None:
        self.run("Training", tasks.train, settings=asdict(settings))

    def update_map(self) -> None:
        """Adds the playlists and genres that are newer than the map, if there are any."""
        if self.session.is_behind:
            self.run("Updating the map", tasks.update_map)

    def map_selection(self, ids: Ids) -> None:
        """Lays out these playlists on a sheet of their own, and shows it."""
        into = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)

        def show(_: object) -> None:
            if self.session.atlas:
                self.session.show_sheet(self.session.atlas.open_sheet(Path(into.name)))
            into.cleanup()

        self.run("Mapping the selection", tasks.map_selection, show, ids.tolist(), into.name)

    def save_table(
        self, kind: tasks.TableKind, file: Path, ids: Sequence[int] = (), **columns: list[float]
    ) -> None:
        self.save(tasks.save_table, file, kind, list(ids), columns)

    def save(
        self,
        task: Callable[Concatenate[Library, Report, str, P], None],
        file: Path,
        /,
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> None:
        """Starts a task that writes `file`. If it is stopped, the partial file is deleted."""
        self._partial = partial_of(file)
        self.run("Saving", task, None, str(file), *args, **kwargs)

    def run(
        self,
        title: str,
        task: Task[P, R],
        then: OnSuccess[R] = None,
        /,
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> None:
        """Starts a task on the library that is on screen."""
        self.jobs.start(title, self.session.library.folder, task, then, *args, **kwargs)

    def run_on_own(
        self, title: str, task: Task[P, R], then: OnSuccess[R], /, *args: P.args, **kwargs: P.kwargs
    ) -> None:
        """Starts a task on the user's library, even while the sample is on screen."""
        self.jobs.start(title, self.own_folder, task, then, *args, **kwargs)

    def close(self) -> None:
        self.session.closing.emit()
        self.jobs.blockSignals(True)
        self.jobs.cancel()
        self._discard_partial()
        folders.sweep(self.session.library.folder)
        self.session.library.close()

    def finish_import(self, result: ImportResult | MissingOption) -> None:
        if "missing" in result:
            needed = self.columns_needed if result["missing"] == "columns" else self.encoding_needed
            needed.emit(result["path"])
            return
        self.map_own_library()
        if result["ids"] and not self.jobs.busy:
            self.playlists_placed.emit(result["ids"])
        self.imported.emit(result["summary"], result["has_failures"])
        self.import_reported.emit(result)

    def map_own_library(self) -> None:
        """Shows the user's library, and starts whichever job its map needs."""
        self.session.open(self.own_folder)
        self._train_or_update()

    def _run_deleting(
        self, title: str, task: Task[P, None], /, *args: P.args, **kwargs: P.kwargs
    ) -> None:
        """Starts a task that may delete playlists. The window shows none until it has ended."""
        self.session.unload()
        self.run(title, task, lambda _: self._train_or_update(), *args, **kwargs)

    def _train_or_update(self) -> None:
        if settings := pending_training(self.session.library):
            self.train(settings)
        else:
            self.update_map()

    def _discard_partial(self) -> None:
        if self._partial:
            with suppress(OSError):
                self._partial.unlink()
        self._partial = None

    def _clean_up(self) -> None:
        self._discard_partial()
        # A killed job leaves its temporary folder behind, which can be gigabytes.
        threading.Thread(target=folders.sweep, args=(self.session.library.folder,)).start()
        self.session.refresh()
