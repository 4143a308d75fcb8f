"""How quickly the real window answers on a trained library. Needs a display of 2400×1200 or more.

With --train it times a training job instead. With an empty library it times the sample's making.
"""

import time

LAUNCHED = time.perf_counter()

import argparse
import resource
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEventLoop, QPoint, QPointF, QRectF, QSettings, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from benchmarks.timing import print_latency, timed
from engine.settings import Settings
from explorer.app import application
from explorer.state.appearance import Appearance
from explorer.window import MainWindow

SIZE = (1600, 1000)


def frames(window: MainWindow) -> None:
    camera, whole = window.map, window.map.box.viewRect()
    assert camera.map
    xy = camera.map.cloud.xy
    random = np.random.default_rng(0)

    def views(zooms: list[float]) -> list[QRectF]:
        """Centred on playlists, so mostly where the map is crowded."""
        areas = [QRectF(QPointF(), whole.size() / zoom) for zoom in zooms]
        for area, zoom in zip(areas, zooms, strict=True):
            area.moveCenter(QPointF(*(xy[random.integers(len(xy))] * (1 - 0.95 / zoom)).tolist()))
        return areas

    def show(area: QRectF) -> None:
        camera.box.setRange(area)
        camera.viewport().repaint()

    print_latency("Frame, panning the whole map", show, views([1.0] * 100))
    print_latency("Frame, zooming from 1× to 100×", show, views(np.geomspace(1, 100, 200).tolist()))
    show(whole)

    peer = pg.PlotWidget()
    peer.setFixedSize(*SIZE)
    peer.addItem(pg.ScatterPlotItem(pos=xy, size=2, pen=None))
    peer.show()
    QTest.qWaitForWindowExposed(peer)

    def show_peer(area: QRectF) -> None:
        peer.setRange(area)
        peer.viewport().repaint()

    print_latency("Frame, pyqtgraph's ScatterPlotItem", show_peer, views([1.0] * 12))
    peer.close()


def until_shown(act: Callable[[Any], object]) -> Callable[[Any], None]:
    def shown(given: Any) -> None:
        act(given)
        QApplication.processEvents()

    return shown


def pointer_and_keys(window: MainWindow) -> None:
    camera, model = window.map, window.session.model
    assert model
    rows = np.random.default_rng(1).choice(len(model.ids), 200)
    spots = [QPointF(*at).toPoint() for at in camera.view.to_pixels(model.xy[rows])]
    names = [playlist.label for playlist in model.library.playlists(model.ids[rows[:20]])]
    typed = [name[:length] for name in names for length in range(1, 12)]

    def click(at: QPoint) -> None:
        QTest.mouseClick(camera.viewport(), Qt.MouseButton.LeftButton, pos=at)

    def type_in(text: str) -> None:
        window.search.setText(text)
        window.search.textEdited.emit(text)

    print_latency("Hover", until_shown(camera.hover_at), map(QPointF, spots))
    print_latency("Click to filled panels", until_shown(click), spots)
    window.selection_state.choose(None)
    print_latency("Search, each key, with completions", until_shown(type_in), typed)
    type_in("")
    QTest.qWait(200)


def finish_job(window: MainWindow) -> None:
    running = QEventLoop()
    window.jobs.stopped.connect(running.quit)
    running.exec()
    window.repaint()


@contextmanager
def stalls() -> Iterator[list[float]]:
    ticks, timer = [time.perf_counter()], QTimer(interval=5)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start()
    yield ticks
    print(f"Longest stall: {1000 * np.diff([*ticks, time.perf_counter()]).max():.0f} ms")


def adding_one(window: MainWindow) -> None:
    tracks = window.session.library.tracks(int(window.session.library.ids()[0]))
    lines = "\n".join(f"{track.artist} - {track.label}" for track in tracks)
    with stalls() as ticks:
        window.workflow.import_text(lines, f"Pasted at {ticks[0]}", title_first=False)
        while window.jobs.busy:
            finish_job(window)
        print(f"One pasted playlist, to its place: {time.perf_counter() - ticks[0]:.2f} s")


def training(window: MainWindow) -> None:
    first_map = []
    window.jobs.previewed.connect(lambda _: first_map.append(time.perf_counter()))
    window.training.present()
    with stalls() as ticks:
        window.training.start.click()
        finish_job(window)
        first, last = first_map[0] - ticks[0], time.perf_counter() - ticks[0]
        print(f"First map after {first:.1f} s, finished in {last:.1f} s")


@contextmanager
def opened_window(library: Path) -> Iterator[MainWindow]:
    application()
    with tempfile.TemporaryDirectory() as settings:
        QSettings.setPath(QSettings.Format.NativeFormat, QSettings.Scope.UserScope, settings)
        window = MainWindow(library, Appearance())
        window.map.setFixedSize(*SIZE)
        failures: list[Exception] = []
        window.jobs.failed.connect(lambda _, error: failures.append(error))
        window.workflow.begin()
        window.show()
        QTest.qWaitForWindowExposed(window)
        window.repaint()
        yield window
        window.close()
        if failures:
            raise SystemExit(f"A job failed, so these times mean nothing: {failures[0]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path)
    parser.add_argument("--train", action="store_true")
    parser.add_argument("--add", action="store_true", help="also paste a playlist into it")
    arguments = parser.parse_args()
    with opened_window(arguments.library) as window:
        print(f"Launch to a drawn window: {time.perf_counter() - LAUNCHED:.2f} s")
        print(f"Resident: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB")
        if window.jobs.busy:
            finish_job(window)
            print(f"Launch to the sample's map: {time.perf_counter() - LAUNCHED:.1f} s")
        elif arguments.train:
            training(window)
        else:
            QTest.qWait(2000)
            pointer_and_keys(window)
            frames(window)
            if arguments.add:
                adding_one(window)
        window.workflow.train(Settings())
        QTest.qWait(3000)
        print(f"Cancel: {1000 * timed(window.jobs.cancel)[0]:.0f} ms")


if __name__ == "__main__":
    main()
