"""Open the window."""

import os
import sys
from argparse import Namespace

from engine.errors import PlayscapeError
from explorer import qt_libraries


def run(arguments: Namespace) -> None:
    # Qt would abort the process over either of these, with a message that helps nobody.
    if sys.platform == "linux":
        if not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
            raise PlayscapeError("There is no display for the window. See playscape --help.")
        if command := qt_libraries.install_command(for_x11=qt_libraries.uses_x11()):
            raise PlayscapeError(f"Qt needs system libraries. Install them with: {command}")

    from explorer.app import run_app

    run_app(arguments.library)
