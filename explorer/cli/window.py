"""Open the window."""

import os
import sys
from argparse import Namespace

from engine.errors import PlayscapeError
from explorer import qt_libraries


def require_qt(*, for_x11: bool) -> None:
    """Raises a helpful error if a system library is missing, over which Qt would abort."""
    if command := qt_libraries.install_command(for_x11=for_x11):
        raise PlayscapeError(f"Qt needs system libraries. Install them with: {command}")


def run(arguments: Namespace) -> None:
    displays = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, displays)):
        raise PlayscapeError("There is no display for the window. See playscape --help.")
    require_qt(for_x11=qt_libraries.uses_x11())

    from explorer.app import run_app

    run_app(arguments.library)
