"""Shows a file's text in each encoding that fits, and the user picks the one that reads right."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QHBoxLayout, QListWidget, QPlainTextEdit, QVBoxLayout, QWidget

from engine.errors import PlayscapeError
from explorer.dialogs.base import Dialog
from explorer.widgets import plain_label, truncate


class EncodingDialog(Dialog):
    """Calls `then` with the chosen codec. `path` may name a file inside a zip."""

    def __init__(self, parent: QWidget, path: str, then: Callable[[str], None]) -> None:
        from engine.formats import (
            ENCODINGS,
            RARE_ENCODINGS,
            lines_by_encoding,  # polars and Arrow are slow to import
        )

        super().__init__(parent, f"Encoding of {truncate(Path(path).name, 60)}", 860, 420)
        self._then = then
        self.encodings = QListWidget()
        self.encodings.setAccessibleName("Encoding")
        self.preview = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.preview.setAccessibleName("Preview")
        self.start = self.add_primary("Import", self._import)

        sides = QHBoxLayout()
        sides.addWidget(self.encodings, 2)
        sides.addWidget(self.preview, 3)
        layout = QVBoxLayout(self)
        layout.addWidget(plain_label("Choose the encoding in which the names read right."))
        layout.addLayout(sides)
        layout.addWidget(self.buttons)
        self.encodings.currentRowChanged.connect(self._show_preview)

        try:
            self._previews = list(lines_by_encoding(Path(path)).items())
        except PlayscapeError as error:
            self.preview.setPlainText(str(error))
            self.start.setEnabled(False)
        else:
            names = ENCODINGS | RARE_ENCODINGS
            self.encodings.addItems([names.get(codec, codec) for codec, _ in self._previews])
            self.encodings.setCurrentRow(0)

    def _show_preview(self, row: int) -> None:
        _, lines = self._previews[row]
        self.preview.setPlainText("\n".join(truncate(line, 300) for line in lines))

    def _import(self) -> None:
        codec, _ = self._previews[self.encodings.currentRow()]
        self.accept()
        self._then(codec)
