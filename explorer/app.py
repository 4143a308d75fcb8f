"""Starts Qt and shows the window."""

import gc
import signal
import sys
import threading
from importlib.resources import files
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from engine.errors import EXPECTED_ERRORS
from explorer.dialogs import show_error
from explorer.map import warm_up
from explorer.state import Appearance
from explorer.window import MainWindow


def application() -> QApplication:
    threading.Thread(target=warm_up).start()
    app = QApplication(["playscape"])
    app.setOrganizationName("Playscape")
    app.setApplicationName("Playscape")
    app.setWindowIcon(QIcon(str(files("playscape_assets") / "icons" / "playscape.svg")))
    # A full garbage collection would scan every object that the imports made, and stall the window.
    gc.freeze()
    return app


class ErrorDialogs(QObject):
    """Shows each error that nothing caught, from any thread."""

    _raised = Signal(object)

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window, self._showing = window, set[str]()
        self._raised.connect(self._show, Qt.ConnectionType.QueuedConnection)
        sys.excepthook = lambda _, error, __: self._raised.emit(error)
        threading.excepthook = lambda thread: self._raised.emit(thread.exc_value)

    def _show(self, error: BaseException) -> None:
        # An error that recurs, as in painting, would otherwise open endless dialogs.
        if (text := repr(error)) not in self._showing:
            self._showing.add(text)
            box = show_error(self._window, "That did not work.", error)
            box.finished.connect(lambda: self._showing.discard(text))


def run_app(library: Path) -> None:
    # Qt's event loop would delay Ctrl+C. Jobs end with this process, and the library is safe.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    app = application()
    try:
        window = MainWindow(library.expanduser(), Appearance())
    except EXPECTED_ERRORS as error:
        # Someone who clicked an icon has no terminal to read it in.
        show_error(None, "Playscape cannot start.", error).exec()
        raise
    ErrorDialogs(window)
    window.workflow.begin()
    window.show()
    app.exec()
