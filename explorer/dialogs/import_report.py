"""Says what an import kept, matched and left out, and offers to read a file another way."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QPlainTextEdit, QVBoxLayout, QWidget

from explorer.dialogs.columns import ask_columns
from explorer.jobs.workflow import Workflow
from explorer.widgets import shortened
from explorer.wording import counted

_MOST_TABLES = 3


class ImportReportDialog(QDialog):
    def __init__(self, parent: QWidget, workflow: Workflow, result: dict[str, Any]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Import report")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(720, 380)
        self.text = QPlainTextEdit("\n".join(result["details"]), readOnly=True)
        self.text.setAccessibleName("Report")
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        self.buttons.rejected.connect(self.reject)
        self._workflow = workflow
        for kind, other in (("unsure", "Title - Artist"), ("reversed", "Artist - Title")):
            if files := result[kind]:
                again = partial(workflow.import_files, files, title_first=kind == "unsure")
                self._offer(f"Read {counted(len(files), 'file')} as “{other}”", again)
        for table in result["tables"][:_MOST_TABLES]:
            name = shortened(Path(table).name, 24).replace("&", "&&")
            self._offer(f"Columns of {name}…", partial(ask_columns, parent, workflow, table))
        layout = QVBoxLayout(self)
        layout.addWidget(self.text)
        layout.addWidget(self.buttons)
        workflow.jobs.started.connect(self._enable)
        workflow.jobs.stopped.connect(self._enable)
        self._enable()

    def _offer(self, text: str, run: Callable[[], object]) -> None:
        button = self.buttons.addButton(text, QDialogButtonBox.ButtonRole.ActionRole)
        button.setAutoDefault(False)
        button.clicked.connect(self.accept)
        button.clicked.connect(lambda: run())

    def _enable(self) -> None:
        for button in self.buttons.buttons():
            if self.buttons.buttonRole(button) == QDialogButtonBox.ButtonRole.ActionRole:
                button.setEnabled(not self._workflow.jobs.busy)
