"""Message boxes that show their text as text, and do not stop the event loop."""

import traceback

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from engine.errors import PlayscapeError
from engine.worker import WorkerCrashError


def tell(parent: QWidget | None, headline: str, text: str, details: str = "") -> QMessageBox:
    box = QMessageBox(QMessageBox.Icon.NoIcon, "Playscape", f"{headline}\n\n{text}", parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setStandardButtons(QMessageBox.StandardButton.Ok)
    box.setDetailedText(details)
    box.open()
    return box


def tell_error(parent: QWidget | None, headline: str, error: BaseException) -> QMessageBox:
    if isinstance(error, WorkerCrashError):
        details = error.details
    elif isinstance(error, PlayscapeError | OSError):
        details = ""
    else:
        details = "".join(traceback.format_exception(error))
    return tell(parent, headline, str(error) or type(error).__name__, details)
