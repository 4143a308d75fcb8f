"""What a person does to the window."""

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

LEFT, NO_BUTTON = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton
NO_KEY, SHIFT = Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ShiftModifier
CTRL, ALT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.AltModifier
Key = Qt.Key
PATIENCE = 120_000


def spots_of(window, ids):
    return window.map.view.to_pixels(window.map.renderer.points_of(np.array(ids)))


def spot_of(window, playlist):
    return QPointF(*spots_of(window, [playlist.id])[0]).toPoint()


def click_map(window, playlist, keys=NO_KEY):
    QTest.mouseClick(window.map.viewport(), LEFT, keys, spot_of(window, playlist))


def drag(window, corners, keys=NO_KEY):
    canvas, points = window.map.viewport(), [QPointF(*corner).toPoint() for corner in corners]
    QTest.mousePress(canvas, LEFT, keys, points[0])
    for point in points[1:]:
        QTest.mouseMove(canvas, point)
    QTest.mouseRelease(canvas, LEFT, keys, points[-1])


def click_row(view, row, keys=NO_KEY):
    index = view.model().index(row, 0)
    view.scrollTo(index)
    QTest.mouseClick(view.viewport(), LEFT, keys, view.visualRect(index).center())


def press(key, keys=NO_KEY):
    QTest.keyClick(QApplication.focusWidget(), key, keys)


def finish_jobs(qtbot, window):
    qtbot.waitUntil(lambda: not window.jobs.busy, timeout=PATIENCE)


def selected(window):
    return (
        sorted(window.selection_state.selection.ids.tolist())
        if window.selection_state.selection
        else []
    )


def listed(window):
    return window.playlists.rows.ids.tolist()
