"""A text field that suggests matches while the user types."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QModelIndex, QStringListModel, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCompleter, QLineEdit

from explorer.widgets import truncate

Matches = Sequence[tuple[str, Any]]
"""The label and the value of each match."""


class SearchField(QLineEdit):
    found = Signal(object)

    def __init__(self, placeholder: str, search: Callable[[str], Matches]) -> None:
        super().__init__(placeholderText=placeholder, maxLength=300)
        self.setObjectName("search")
        self.setAccessibleName(placeholder)
        self._search, self._labels = search, QStringListModel(self)
        self._matches: Matches = ()
        self._completer = QCompleter(self._labels, self)
        self._completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self._completer.setWidget(self)
        self._completer.activated[QModelIndex].connect(lambda index: self._accept(index.row()))  # type: ignore[index]
        self.textEdited.connect(self._complete)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.text():
            popup = self._completer.popup()
            self._accept(max(popup.currentIndex().row(), 0) if popup else 0)
        else:
            super().keyPressEvent(event)

    def _complete(self, text: str) -> None:
        self._matches = self._search(text) if text.strip() else ()
        self._labels.setStringList([truncate(label) for label, _ in self._matches])
        self._completer.complete()

    def _accept(self, row: int) -> None:
        if row < len(self._matches):
            value = self._matches[row][1]
            self.clear()
            self._complete("")
            self.found.emit(value)
