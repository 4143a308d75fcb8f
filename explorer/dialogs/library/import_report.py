"""Shows what an import kept, matched and left out, and offers to read a file another way."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialogButtonBox,
    QListWidget,
    QListWidgetItem,
    QPlainTextEdit,
    QVBoxLayout,
    QWidget,
)

from explorer.dialogs.base import Dialog
from explorer.dialogs.library.columns import ask_columns
from explorer.dialogs.library.encoding import EncodingDialog
from explorer.jobs import ImportResult, Workflow
from explorer.widgets import Role, plain_label, truncate
from explorer.wording import format_count

_MAX_FILES = 3


def ask_encoding(parent: QWidget, workflow: Workflow, path: str) -> None:
    EncodingDialog(parent, path, lambda codec: workflow.import_files([path], encoding=codec)).open()


class ImportReportDialog(Dialog):
    def __init__(self, parent: QWidget, workflow: Workflow, result: ImportResult) -> None:
        super().__init__(parent, "Import report", 720, 380)
        self.text = QPlainTextEdit("\n".join(result["details"]), readOnly=True)
        self.text.setAccessibleName("Report")
        self._workflow = workflow
        for files, title_first in ((result["unsure"], True), (result["reversed"], False)):
            if files:
                options = result["options"] | {"title_first": title_first}
                again = partial(workflow.import_files, files, **options)
                other = "Title - Artist" if title_first else "Artist - Title"
                self._add_follow_up(f"Read {format_count(len(files), 'file')} as “{other}”", again)
        for files, what, ask in (
            (result["tables"], "Columns", ask_columns),
            (list(result["encodings"]), "Encoding", ask_encoding),
        ):
            for file in files[:_MAX_FILES]:
                name = truncate(Path(file).name, 24).replace("&", "&&")
                self._add_follow_up(f"{what} of {name}…", partial(ask, parent, workflow, file))
        layout = QVBoxLayout(self)
        layout.addWidget(self.text)
        self.namesakes = QListWidget()
        if result["namesakes"]:
            self._add_merge_list(layout, result["namesakes"])
        layout.addWidget(self.buttons)
        workflow.jobs.started.connect(self._enable)
        workflow.jobs.stopped.connect(self._enable)
        self._enable()

    def _add_merge_list(self, layout: QVBoxLayout, namesakes: list[tuple[str, int, int]]) -> None:
        self.namesakes.setAccessibleName("Playlists to merge")
        for name, *pair in namesakes:
            item = QListWidgetItem(truncate(name), self.namesakes)
            item.setData(Role.UserRole, pair)
            item.setCheckState(Qt.CheckState.Checked)
        hint = "Merging adds the new tracks to the playlist that you had, and removes none."
        layout.addWidget(plain_label(hint, "faint", wrap=True))
        layout.addWidget(self.namesakes)
        self._add_follow_up("Merge the ticked playlists", self._merge)

    def _merge(self) -> None:
        items = map(self.namesakes.item, range(self.namesakes.count()))
        ticked = (item for item in items if item.checkState() == Qt.CheckState.Checked)
        self._workflow.merge_playlists([item.data(Role.UserRole) for item in ticked])

    def _add_follow_up(self, text: str, run: Callable[[], object]) -> None:
        button = self.add_button(text, self.accept)
        button.clicked.connect(lambda: run())

    def _enable(self) -> None:
        for button in self.buttons.buttons():
            if self.buttons.buttonRole(button) == QDialogButtonBox.ButtonRole.ActionRole:
                button.setEnabled(not self._workflow.jobs.busy)
