"""The column-mapping dialog: previews a table, and the user assigns each column."""

from functools import partial
from pathlib import Path

from PySide6.QtGui import QFont
from PySide6.QtWidgets import (
    QComboBox,
    QSpinBox,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
    QWidget,
)

from engine.errors import PlayscapeError, UnknownEncodingError
from engine.formats import COLUMNS, detect_columns, is_readable
from explorer.dialogs.base import Dialog
from explorer.dialogs.library.encoding import EncodingDialog
from explorer.dialogs.messages import show_error
from explorer.jobs import Workflow
from explorer.widgets import plain_label, row_of, truncate

_LABELS = {"isrc": "ISRC", "released": "Year", "duration_ms": "Duration", "path": "File path"}
_FIRST = ("title", "artist", "album", "playlist_name")
_MAX_COLUMNS = 200


def ask_columns(
    parent: QWidget, workflow: Workflow, path: str, encoding: str | None = None
) -> None:
    from engine.formats import first_rows  # polars and Arrow are slow to import

    try:
        ColumnsDialog(parent, workflow, path, first_rows(Path(path), encoding), encoding).open()
    except UnknownEncodingError:
        EncodingDialog(parent, path, partial(ask_columns, parent, workflow, path)).open()
    except PlayscapeError as error:
        show_error(parent, "That is not a table.", error)


class ColumnsDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        workflow: Workflow,
        path: str,
        rows: list[list[str]],
        encoding: str | None,
    ) -> None:
        super().__init__(parent, f"Columns of {truncate(Path(path).name, 60)}", 860, 460)
        self._workflow, self._path, self._rows = workflow, path, rows
        self._encoding = encoding
        width = min(max(map(len, rows)), _MAX_COLUMNS)
        self.table = QTableWidget(len(rows) + 1, width)
        self.table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.table.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.table.setTabKeyNavigation(False)
        self.table.setWordWrap(False)
        self.table.setVerticalHeaderLabels(["", *map(str, range(1, len(rows) + 1))])
        self.table.horizontalHeader().hide()
        self.table.horizontalHeader().setDefaultSectionSize(160)
        for number, row in enumerate(rows, start=1):
            for index, value in enumerate(row[:width]):
                self.table.setItem(number, index, QTableWidgetItem(truncate(value)))
        self.choices = [self._add_choice(index) for index in range(width)]
        self.header_line = QSpinBox(maximum=len(rows))
        self.header_line.setSpecialValueText("none")
        self.header_line.setAccessibleName("Header line")
        self.start = self.add_primary("Import", self._import)

        layout = QVBoxLayout(self)
        layout.addWidget(
            plain_label("Say what each column holds. A title or a track id is enough.")
        )
        layout.addWidget(self.table)
        layout.addWidget(row_of(plain_label("The header is on line"), self.header_line, None))
        layout.addWidget(self.buttons)
        self.header_line.valueChanged.connect(self._show_header)
        self._guess()

    @property
    def columns(self) -> dict[str, int]:
        chosen = enumerate((choice.currentData() for choice in self.choices), start=1)
        return {column: number for number, column in chosen if column}

    def _add_choice(self, index: int) -> QComboBox:
        choice = QComboBox(maxVisibleItems=20)
        choice.setAccessibleName(f"Column {index + 1}")
        choice.addItem("(leave out)")
        for column in dict.fromkeys((*_FIRST, *COLUMNS)):
            choice.addItem(_LABELS.get(column, column.replace("_", " ").capitalize()), column)
        choice.currentIndexChanged.connect(lambda: self._chosen(choice))
        self.table.setCellWidget(0, index, choice)
        return choice

    def _guess(self) -> None:
        """Detects the header line. With no known heading there is none: row 1 may be a track."""
        self.start.setEnabled(False)
        known = list(map(detect_columns, self._rows))
        if best := max(known, key=len):
            self.header_line.setValue(known.index(best) + 1)
        for column, index in best.items():
            if index < len(self.choices):
                self.choices[index].setCurrentIndex(max(self.choices[index].findData(column), 0))

    def _chosen(self, choice: QComboBox) -> None:
        for other in self.choices:
            if other is not choice and choice.currentIndex() == other.currentIndex() != 0:
                other.setCurrentIndex(0)
        self.start.setEnabled(is_readable(self.columns))

    def _show_header(self, line: int) -> None:
        for number in range(1, self.table.rowCount()):
            font = QFont(self.font())
            font.setBold(number == line)
            font.setStrikeOut(number < line)
            for index in range(self.table.columnCount()):
                if item := self.table.item(number, index):
                    item.setFont(font)

    def _import(self) -> None:
        if not self._workflow.jobs.busy:
            self.accept()
            line = self.header_line.value()
            self._workflow.import_files(
                [self._path], columns=self.columns, header_line=line, encoding=self._encoding
            )
