"""Starts the window's Spotify jobs, and holds the token between them where there is no keyring."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from engine.library import Library
from engine.sources import Spotify
from explorer.jobs.calls import Call, P, import_path
from explorer.jobs.online import SpotifyAction, SpotifyResult, run_spotify
from explorer.jobs.workflow import Workflow


class SpotifyJobs(QObject):
    """They always work on the user's own library, even while the sample is on screen."""

    failed = Signal(str, str)
    """The job's title, and the error message."""

    def __init__(self, workflow: Workflow) -> None:
        super().__init__()
        self.workflow = workflow
        self._tokens: dict[Path, str | None] = {}

    @property
    def running(self) -> bool:
        return self.workflow.jobs.busy and self.workflow.jobs.task is run_spotify

    @contextmanager
    def open_client(self) -> Iterator[Spotify]:
        """A client in the window's own process, for calls that need no network."""
        with Library(self.workflow.own_folder) as library, Spotify(library) as spotify:
            yield spotify

    def start(
        self,
        title: str,
        action: SpotifyAction[P],
        then: Callable[[list[str]], object],
        /,
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> None:
        """On success, `then` gets the lines of a summary."""
        workflow, folder = self.workflow, self.workflow.own_folder

        def finish(result: SpotifyResult) -> None:
            self._tokens[folder] = result["token"]
            if "error" in result:
                self.failed.emit(title, result["error"])
                return
            if "imported" in result:
                workflow.finish_import(result["imported"])
            elif result.get("removed_playlists"):
                workflow.update_map()
            then(result.get("lines", []))

        call = Call(function=import_path(action), args=args, kwargs=kwargs)
        workflow.run_on_own(title, run_spotify, finish, self._tokens.get(folder), call)
