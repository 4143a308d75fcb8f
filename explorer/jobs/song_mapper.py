"""Keeps the map of songs or artists up to date, with a job of its own beside the others."""

import tempfile
import threading
from functools import partial
from importlib import import_module
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from engine.errors import PlayscapeError
from engine.library import audio_tags_mtime
from engine.worker import WorkerCrashError
from explorer.jobs import tasks
from explorer.jobs.runner import JobRunner
from explorer.state import MINE, SMALL_LIBRARY, Scope, Session, SongMapState


class SongMapper(QObject):
    """A map of songs needs no model, so it does not wait for an import or for training."""

    crashed = Signal(str, PlayscapeError)
    """The job's title and its error, if that is no mere lack of songs."""

    def __init__(self, session: Session, song_map: SongMapState) -> None:
        super().__init__()
        self._session, self._song_map = session, song_map
        self.jobs = JobRunner()
        self._versions: dict[tuple[str, Scope], tuple[object, ...]] = {}
        """What each finished map was made from."""
        self._running: tuple[object, ...] | None = None
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        # One change to the library emits several signals, which start one job.
        self._soon = QTimer(self, singleShot=True, interval=0)

        self._soon.timeout.connect(self._update)
        for signal in (
            song_map.changed, session.library_changed, session.atlas_changed,
            session.notes_changed, self.jobs.stopped,
        ):  # fmt: skip
            signal.connect(self._soon.start)
        self.jobs.failed.connect(self._show_failure)
        session.library_switched.connect(self.jobs.cancel)
        session.closing.connect(self._close)

    def _version(self) -> tuple[object, ...]:
        """What the wanted map depends on. Only that of the user's own songs follows the library."""
        if self._song_map.scope is not MINE:
            return ()
        library, atlas = self._session.library, self._session.atlas
        # A model of a few playlists adds little, and is not worth moving every dot for.
        model = atlas.model.info.id if atlas and len(atlas.ids) >= SMALL_LIBRARY else None
        described = library.notes.genre_revision, audio_tags_mtime(library.folder)
        return library.revision, library.own_sources(), described, model

    def _update(self) -> None:
        song_map, session = self._song_map, self._session
        subject, scope = key = song_map.subject, song_map.scope
        if subject == "playlists" or song_map.error or not session.is_loaded:
            self.jobs.cancel()
            return
        version = self._version()
        if self.jobs.busy:
            if self._running != (key, version):
                self.jobs.cancel()
        elif song_map.map is None or self._versions.get(key, ()) != version:
            self._running = key, version
            self._discard_folder()
            self._folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
            tracks = None if scope.tracks is None else list(map(vars, scope.tracks))
            self.jobs.start(
                f"Mapping the {subject}", session.library.folder, tasks.save_song_map,
                partial(self._show, scope, version, Path(self._folder.name)),
                subject, scope.playlists, tracks, self._folder.name,
            )  # fmt: skip
            # polars loads while the job runs, and not when its result is waiting.
            threading.Thread(target=import_module, args=("engine.songs.maps",)).start()

    def _show(self, scope: Scope, version: tuple[object, ...], folder: Path, _: object) -> None:
        from engine.songs import SongMap

        found = SongMap.load(folder)
        self._discard_folder()
        self._versions = {
            key: each for key, each in self._versions.items() if key[1] in (MINE, scope)
        }
        self._versions[found.of, scope] = version
        self._song_map.set_map(scope, found)

    def _show_failure(self, title: str, error: PlayscapeError) -> None:
        self._song_map.set_error(str(error))
        if isinstance(error, WorkerCrashError):
            self.crashed.emit(title, error)

    def _discard_folder(self) -> None:
        if self._folder:
            self._folder.cleanup()
        self._folder = None

    def _close(self) -> None:
        self._soon.blockSignals(True)
        self.jobs.cancel()
        self._discard_folder()
