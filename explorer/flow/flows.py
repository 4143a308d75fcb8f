"""The flows on screen, one for each measure. They are worked out away from the window's thread."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from engine.audio.collection import Collection
from engine.audio.sequencing import Flow, Step, places_of
from engine.audio.settings import MEASURES, FlowSettings
from engine.audio.transitions.predictors import predictor_for
from engine.errors import PlayscapeError
from engine.library.store import Library

Result = TypeVar("Result")


class Flows(QObject):
    loaded = Signal()
    changed = Signal()
    _answered = Signal(object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.collection: Collection | None = None
        self.steps: dict[str, list[Step]] = {}
        self.makers: dict[str, Flow] = {}
        self.fault = ""
        """Why there are no flows."""
        self._folder = Path()
        self._stops: dict[int, int] = {}
        self._pool = ThreadPoolExecutor(1)
        self._awaited: Future[Any] | None = None
        self._answered.connect(self._take, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return self._awaited is not None

    def load(self, folder: Path) -> None:
        def read() -> Collection:
            with Library(folder) as library:
                return Collection.of(library)

        def keep(collection: Collection) -> None:
            self.collection = collection
            self.loaded.emit()

        self._folder, self.collection, self.steps = folder, None, {}
        self._ask(read, keep)

    def make(self, stops: Sequence[int], settings: FlowSettings, *, ends: bool) -> None:
        collection, folder = self.collection, self._folder
        assert collection

        def work() -> tuple[dict[int, int], dict[str, Flow], dict[str, list[Step]]]:
            places = places_of(stops, settings.length, ends=ends)
            predictor = predictor_for(folder, settings.predictor, collection.whitening.usual)
            makers = {
                m: Flow(collection, predictor, replace(settings, measure=m)) for m in MEASURES
            }
            return places, makers, {m: maker.around(places) for m, maker in makers.items()}

        def keep(made: tuple[dict[int, int], dict[str, Flow], dict[str, list[Step]]]) -> None:
            self._stops, self.makers, self.steps = made

        self._ask(work, keep)

    def swap(self, measure: str, place: int, row: int) -> None:
        """What follows the new track is chosen again, to follow from it."""
        maker, stops = self.makers[measure], self._stops
        kept = [*(step.row for step in self.steps[measure][:place]), row]
        self._ask(lambda: maker.around(stops, kept), lambda s: self.steps.update({measure: s}))

    def close(self) -> None:
        self._awaited = None
        self.blockSignals(True)
        self._pool.shutdown(wait=False, cancel_futures=True)

    def _ask(self, work: Callable[[], Result], then: Callable[[Result], object]) -> None:
        """Only the latest question is answered."""
        if self._awaited:
            self._awaited.cancel()
        self._awaited, self.fault = self._pool.submit(work), ""
        self._awaited.add_done_callback(lambda done: self._answered.emit(done, then))
        self.changed.emit()

    def _take(self, done: Future[Any], then: Callable[[Any], object]) -> None:
        if done is self._awaited:
            self._awaited = None
            try:
                then(done.result())
            except (PlayscapeError, OSError) as error:
                self.fault, self.steps = str(error), {}
            finally:
                self.changed.emit()
