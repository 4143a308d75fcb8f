"""The base class of the dialogs that are created for one use."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QPushButton, QWidget


class Dialog(QDialog):
    """Deletes itself when it is closed. A subclass adds `buttons` to its layout."""

    def __init__(self, parent: QWidget, title: str, *size: int) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if size:
            self.resize(*size)
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        self.buttons.rejected.connect(self.reject)

    def add_primary(self, text: str, run: Callable[[], object]) -> QPushButton:
        """Adds the button that confirms the dialog, and turns Close into Cancel."""
        self.buttons.setStandardButtons(QDialogButtonBox.StandardButton.Cancel)
        button = self.buttons.addButton(text, QDialogButtonBox.ButtonRole.AcceptRole)
        button.setObjectName("primary")
        self.buttons.accepted.connect(run)
        return button

    def add_button(self, text: str, run: Callable[[], object]) -> QPushButton:
        """Adds a button that Enter does not press."""
        button = self.buttons.addButton(text, QDialogButtonBox.ButtonRole.ActionRole)
        button.setAutoDefault(False)
        button.clicked.connect(lambda: run())
        return button
