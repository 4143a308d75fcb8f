"""The flows on screen, one for each measure. They are computed on a background thread."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from engine.audio import (
    MEASURES,
    AudioCollection,
    Flow,
    FlowSettings,
    Step,
    load_predictor,
    space_waypoints,
)
from engine.errors import PlayscapeError
from engine.library import Library

Result = TypeVar("Result")


class FlowState(QObject):
    loaded = Signal()
    changed = Signal()
    _finished = Signal(object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.collection: AudioCollection | None = None
        self.steps: dict[str, list[Step]] = {}
        self.sequencers: dict[str, Flow] = {}
        self.error = ""
        """Why the last computation failed."""
        self._folder = Path()
        self._stops: dict[int, int] = {}
        self._pool = ThreadPoolExecutor(1)
        self._pending: Future[Any] | None = None
        self._finished.connect(self._finish, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return self._pending is not None

    def load(self, folder: Path) -> None:
        def read() -> AudioCollection:
            with Library(folder) as library:
                return AudioCollection.of(library)

        def store(collection: AudioCollection) -> None:
            self.collection = collection
            self.loaded.emit()

        self._folder, self.collection, self.steps = folder, None, {}
        self._submit(read, store)

    def make(self, stops: Sequence[int], settings: FlowSettings, *, ends: bool) -> None:
        collection, folder = self.collection, self._folder
        assert collection

        def work() -> tuple[dict[int, int], dict[str, Flow], dict[str, list[Step]]]:
            positions = space_waypoints(stops, settings.length, ends=ends)
            predictor = load_predictor(folder, settings.predictor, collection.whitening.mean_tags)
            sequencers = {
                m: Flow(collection, predictor, replace(settings, measure=m)) for m in MEASURES
            }
            return (
                positions,
                sequencers,
                {m: sequencer.generate(positions) for m, sequencer in sequencers.items()},
            )

        def store(made: tuple[dict[int, int], dict[str, Flow], dict[str, list[Step]]]) -> None:
            self._stops, self.sequencers, self.steps = made

        self._submit(work, store)

    def swap(self, measure: str, position: int, row: int) -> None:
        """Puts track `row` at `position`, and chooses the tracks after it again."""
        sequencer, stops = self.sequencers[measure], self._stops
        prefix = [*(step.row for step in self.steps[measure][:position]), row]
        self._submit(
            lambda: sequencer.generate(stops, prefix), lambda s: self.steps.update({measure: s})
        )

    def close(self) -> None:
        self._pending = None
        self.blockSignals(True)
        self._pool.shutdown(wait=False, cancel_futures=True)

    def _submit(self, work: Callable[[], Result], then: Callable[[Result], object]) -> None:
        """Runs `work` in the background. A later request supersedes it."""
        if self._pending:
            self._pending.cancel()
        self._pending, self.error = self._pool.submit(work), ""
        self._pending.add_done_callback(lambda done: self._finished.emit(done, then))
        self.changed.emit()

    def _finish(self, done: Future[Any], then: Callable[[Any], object]) -> None:
        if done is self._pending:
            self._pending = None
            try:
                then(done.result())
            except (PlayscapeError, OSError) as error:
                self.error, self.steps = str(error), {}
            finally:
                self.changed.emit()
