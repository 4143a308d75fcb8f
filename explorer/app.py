"""Starts Qt and shows the window."""

import signal
import sys
import threading
from importlib.resources import files
from pathlib import Path

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from explorer.dialogs.messages import tell_error
from explorer.map.raster import warm_up
from explorer.state.appearance import Appearance
from explorer.window import MainWindow


def application() -> QApplication:
    threading.Thread(target=warm_up).start()
    app = QApplication(["playscape"])
    app.setOrganizationName("Playscape")
    app.setApplicationName("Playscape")
    app.setWindowIcon(QIcon(str(files("playscape_assets") / "icons" / "playscape.svg")))
    return app


def run_app(library: Path) -> None:
    # Qt's loop would hold Ctrl+C back. Jobs end with this process, and the library is safe.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    app = application()
    window = MainWindow(library.expanduser(), Appearance())
    sys.excepthook = lambda _, error, __: tell_error(window, "That did not work.", error)
    window.workflow.begin()
    window.show()
    app.exec()
