"""Takes a playlist that the user types or pastes."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QPlainTextEdit, QWidget

from engine.library import MAX_NAME_LENGTH
from explorer.dialogs.base import Dialog
from explorer.jobs import Workflow

_ORDERS = {"Let the library decide": None, "Artist - Title": False, "Title - Artist": True}


class PasteDialog(Dialog):
    def __init__(self, parent: QWidget, workflow: Workflow, text: str) -> None:
        super().__init__(parent, "Paste a playlist", 560, 480)
        self._workflow = workflow
        self.name = QLineEdit(maxLength=MAX_NAME_LENGTH, placeholderText="Pasted playlist")
        self.text = QPlainTextEdit(text, tabChangesFocus=True)
        self.text.setPlaceholderText(
            "Nina Simone - Sinnerman\nPortishead - Roads\n\n"
            "Links from Spotify or YouTube work too, and so do two columns of a spreadsheet."
        )
        self.order = QComboBox()
        self.order.addItems(list(_ORDERS))
        self.start = self.add_primary("Import", self._import)
        form = QFormLayout(self)
        for label, field in (("&Name", self.name), ("&Tracks", self.text), ("&Order", self.order)):
            form.addRow(label, field)
        form.addRow(self.buttons)
        for signal in (self.text.textChanged, workflow.jobs.started, workflow.jobs.stopped):
            signal.connect(self._enable)
        self._enable()

    def _enable(self) -> None:
        self.start.setEnabled(
            bool(self.text.toPlainText().strip()) and not self._workflow.jobs.busy
        )

    def _import(self) -> None:
        """It stays open until the import has worked, so that nothing typed is lost."""
        self._workflow.imported.connect(self.accept, Qt.ConnectionType.UniqueConnection)
        name = self.name.text().strip() or self.name.placeholderText()
        self._workflow.import_text(self.text.toPlainText(), name, _ORDERS[self.order.currentText()])
