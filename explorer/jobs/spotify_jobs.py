"""Starts the window's Spotify jobs, and holds the token between them where there is no keyring."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from engine.library.store import Library
from engine.sources.spotify.client import Spotify
from explorer.jobs.workflow import Workflow

_TASK = "online:spotify"


class SpotifyJobs(QObject):
    """Always for the person's own library, even while the sample is on screen."""

    refused = Signal(str, str)
    """The job's title, and why."""

    def __init__(self, workflow: Workflow) -> None:
        super().__init__()
        self.workflow = workflow
        self._tokens: dict[Path, str | None] = {}

    @property
    def running(self) -> bool:
        return self.workflow.jobs.busy and self.workflow.jobs.task == _TASK

    @contextmanager
    def opened(self) -> Iterator[Spotify]:
        """For what needs no network."""
        with Library(self.workflow.own_folder) as library, Spotify(library) as spotify:
            yield spotify

    def start(
        self, title: str, action: str, then: Callable[[list[str]], object], **arguments: object
    ) -> None:
        """`then` gets the lines that say how it went."""
        workflow, folder = self.workflow, self.workflow.own_folder

        def finish(result: dict[str, Any]) -> None:
            self._tokens[folder] = result["token"]
            if "refusal" in result:
                return self.refused.emit(title, result["refusal"])
            if "imported" in result:
                workflow.map_import(result["imported"])
            elif result.get("withdrawn"):
                workflow.update_map()
            then(result.get("lines", []))
            return None

        given = {"folder": str(folder), "token": self._tokens.get(folder), "action": action}
        workflow.jobs.start(title, _TASK, finish, **given, **arguments)
