"""A text field that offers matches as a person types."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QModelIndex, QStringListModel, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCompleter, QLineEdit

from explorer.widgets import shortened

Matches = Sequence[tuple[str, Any]]
"""Each one's label, and the thing itself."""


class Finder(QLineEdit):
    found = Signal(object)

    def __init__(self, invitation: str, matching: Callable[[str], Matches]) -> None:
        super().__init__(placeholderText=invitation, maxLength=300)
        self.setObjectName("search")
        self.setAccessibleName(invitation)
        self._matching, self._labels = matching, QStringListModel(self)
        self._matches: Matches = ()
        self._offers = QCompleter(self._labels, self)
        self._offers.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self._offers.setWidget(self)
        self._offers.activated[QModelIndex].connect(lambda index: self._take(index.row()))  # type: ignore[index]
        self.textEdited.connect(self._offer)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.text():
            popup = self._offers.popup()
            self._take(max(popup.currentIndex().row(), 0) if popup else 0)
        else:
            super().keyPressEvent(event)

    def _offer(self, text: str) -> None:
        self._matches = self._matching(text) if text.strip() else ()
        self._labels.setStringList([shortened(label) for label, _ in self._matches])
        self._offers.complete()

    def _take(self, row: int) -> None:
        if row < len(self._matches):
            thing = self._matches[row][1]
            self.clear()
            self._offer("")
            self.found.emit(thing)
