"""Runs one job at a time, and tells the window about it."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal

from engine.errors import PlayscapeError
from engine.progress import Progress
from engine.worker import Worker


class JobRunner(QObject):
    started = Signal()
    progressed = Signal(Progress)
    previewed = Signal(object)
    """The points of the map so far."""
    stopped = Signal()
    """The job is over, however it ended."""
    failed = Signal(str, PlayscapeError)
    """The job's title, and why."""
    _ended = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.title = self.task = ""
        self._worker: Worker | None = None
        self._listener: threading.Thread | None = None
        self._then: Callable[[Any], object] | None = None
        self._cancelled = False
        self._began = 0.0
        self._ended.connect(self._end)

    @property
    def busy(self) -> bool:
        return self._worker is not None

    def start(
        self,
        title: str,
        task: str,
        then: Callable[[Any], object] | None = None,
        **arguments: object,
    ) -> None:
        """On success `then` gets the result.

        `task` names a function of `explorer.jobs.tasks`, or of a sibling as "module:function".
        """
        assert not self.busy
        self.title, self.task, self._then = title, task, then
        self._cancelled, self._began = False, time.monotonic()
        self._worker = Worker("explorer.jobs." + (task if ":" in task else f"tasks:{task}"))
        self._listener = threading.Thread(target=self._listen, args=(self._worker, arguments))
        self._listener.start()
        self.started.emit()

    def seconds_left(self, done: float) -> float | None:
        elapsed = time.monotonic() - self._began
        return elapsed * (1 - done) / done if done > 0.1 and elapsed > 3 else None

    def cancel(self) -> None:
        """Returns once the job's process is gone."""
        if self._worker and self._listener:
            self._cancelled = True
            self._worker.kill()
            self._listener.join()

    def _listen(self, worker: Worker, arguments: dict[str, object]) -> None:
        try:
            with worker:
                outcome = worker.call(self._relay, **arguments)
        except PlayscapeError as error:
            outcome = error
        self._ended.emit(outcome)

    def _relay(self, progress: Progress) -> None:
        self.progressed.emit(progress)
        if progress.preview:
            # A job that has just ended has taken its previews with it.
            with suppress(OSError):
                self.previewed.emit(np.load(progress.preview))

    def _end(self, outcome: object) -> None:
        title, then, cancelled = self.title, self._then, self._cancelled
        self._worker = self._listener = self._then = None
        self.stopped.emit()
        if cancelled:
            return
        if isinstance(outcome, PlayscapeError):
            self.failed.emit(title, outcome)
        elif then:
            then(outcome)
