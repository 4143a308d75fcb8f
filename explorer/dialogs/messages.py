"""Message boxes that show their text as text, and do not stop the event loop."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from engine.errors import describe_error
from explorer.log import log_error, log_file


def show_message(
    parent: QWidget | None, headline: str, text: str, details: str = ""
) -> QMessageBox:
    box = QMessageBox(QMessageBox.Icon.NoIcon, "Playscape", f"{headline}\n\n{text}", parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setStandardButtons(QMessageBox.StandardButton.Ok)
    box.setDetailedText(details)
    box.open()
    return box


def show_error(parent: QWidget | None, headline: str, error: BaseException) -> QMessageBox:
    details = log_error(error)
    logged = f"\n\nThe details are in {log_file()}" * bool(details)
    return show_message(parent, headline, describe_error(error) + logged, details)
