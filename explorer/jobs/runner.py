"""Runs one job at a time in a child process, and reports on it with Qt signals."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal

from engine.errors import PlayscapeError
from engine.progress import Progress
from engine.worker import Worker
from explorer.jobs.calls import Call, OnSuccess, P, R, Task, import_path, run_task


class JobRunner(QObject):
    started = Signal()
    progressed = Signal(Progress)
    previewed = Signal(object)
    """The points of the map so far."""
    stopped = Signal()
    """The job is over, however it ended."""
    failed = Signal(str, PlayscapeError)
    """The job's title, and the error."""
    _ended = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.title = ""
        self.task: Callable[..., object] | None = None
        """The function of the running job, or of the last one."""
        self._worker: Worker | None = None
        self._listener: threading.Thread | None = None
        self._then: OnSuccess[Any] = None
        self._cancelled = False
        self._start_time = 0.0
        self._ended.connect(self._end)

    @property
    def busy(self) -> bool:
        return self._worker is not None

    def start(
        self,
        title: str,
        folder: Path,
        task: Task[P, R],
        then: OnSuccess[R] = None,
        /,
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> None:
        """Runs `task` on the library in `folder`. On success, `then` gets its result."""
        assert not self.busy
        self.title, self.task, self._then = title, task, then
        self._cancelled, self._start_time = False, time.monotonic()
        self._worker = Worker(import_path(run_task))
        call = Call(function=import_path(task), args=args, kwargs=kwargs)
        self._listener = threading.Thread(target=self._listen, args=(self._worker, folder, call))
        self._listener.start()
        self.started.emit()

    def seconds_left(self, done: float) -> float | None:
        elapsed = time.monotonic() - self._start_time
        return elapsed * (1 - done) / done if done > 0.1 and elapsed > 3 else None

    def cancel(self) -> None:
        """Returns once the job's process is gone."""
        if self._worker and self._listener:
            self._cancelled = True
            self._worker.kill()
            self._listener.join()

    def _listen(self, worker: Worker, folder: Path, call: Call) -> None:
        try:
            with worker:
                outcome = worker.call(self._relay, folder=str(folder), call=call)
        except PlayscapeError as error:
            outcome = error
        self._ended.emit(outcome)

    def _relay(self, progress: Progress) -> None:
        self.progressed.emit(progress)
        if progress.preview:
            # A job that has just ended has deleted its preview files.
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
