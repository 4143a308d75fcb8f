"""The search box. It completes terms, and underlines a syntax error."""

from PySide6.QtCore import QModelIndex, QPointF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QStandardItem,
    QStandardItemModel,
)
from PySide6.QtWidgets import QCompleter, QLineEdit

from engine.query import Completion, complete
from explorer.state import State
from explorer.widgets import Role, truncate

_EXAMPLE = (
    'Search: rainy sunday jazz · an artist or a track · like:"Road trip" genre:rock length:~50'
)
_SONG_EXAMPLE = "Search: a song or an artist · genre:rock year:1990s"


class QueryBox(QLineEdit):
    results_requested = Signal()
    """The user pressed Enter or Down, to move to the results."""

    def __init__(self, state: State) -> None:
        super().__init__(placeholderText=_EXAMPLE, clearButtonEnabled=True)
        self.setObjectName("search")
        self.setAccessibleName("Search")
        self._state = state
        self.completions: list[Completion] = []
        self._rows = QStandardItemModel(self)
        self.suggestions = QCompleter(self._rows, self)
        self.suggestions.setWidget(self)
        self.suggestions.activated[QModelIndex].connect(self._accept)  # type: ignore[index]
        self.textChanged.connect(self._search)
        self.textEdited.connect(self._suggest)
        state.search.changed.connect(self._sync_text)
        state.song_map.changed.connect(self._show_example)

    def _show_example(self) -> None:
        self.setPlaceholderText(_SONG_EXAMPLE if self._state.song_map.is_shown else _EXAMPLE)

    def _search(self, text: str) -> None:
        if text != self._state.search.text:
            self._state.search.set_query(text)

    def _sync_text(self) -> None:
        if self.text() != self._state.search.text:
            self.setText(self._state.search.text)
        self.update()

    @property
    def _before_cursor(self) -> str:
        # Qt counts an emoji as two characters, and Python as one.
        return (
            self.text()
            .encode("utf-16-le")[: 2 * self.cursorPosition()]
            .decode("utf-16-le", "ignore")
        )

    def _suggest(self) -> None:
        atlas, popup = self._state.session.atlas, self.suggestions.popup()
        assert popup
        atlas = atlas and atlas.within(self._state.session.sheet)
        self.completions = complete(atlas, self._before_cursor) if atlas else []
        self._rows.clear()
        for number, completion in enumerate(self.completions):
            item = QStandardItem(
                truncate("  —  ".join(filter(None, (completion.text, completion.meaning))), 80)
            )
            item.setData(number, Role.UserRole)
            self._rows.appendRow(item)
        if self.completions:
            below = self.rect()
            below.setWidth(min(self.width(), 380))
            self.suggestions.complete(below)
        else:
            popup.hide()

    def _accept(self, index: QModelIndex) -> None:
        completion, before = self.completions[index.data(Role.UserRole)], self._before_cursor
        is_field = completion.text.endswith(":")
        start = before[: completion.start] + completion.text + " " * (not is_field)
        self.setText(start + self.text()[len(before) :].lstrip('"').lstrip())
        self.setCursorPosition(len(start.encode("utf-16-le")) // 2)
        if is_field:
            self._suggest()

    def _close_suggestions(self, *, accept_first: bool) -> bool:
        """Returns whether one was accepted."""
        popup = self.suggestions.popup()
        if not (popup and popup.isVisible()):
            return False
        row = max(popup.currentIndex().row(), 0 if accept_first else -1)
        popup.hide()
        if row >= 0:
            self._accept(self._rows.index(row, 0))
        return row >= 0

    def focusNextPrevChild(self, forward: bool) -> bool:
        """Tab completes."""
        return self._close_suggestions(accept_first=forward) or super().focusNextPrevChild(forward)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.key()
        enter = key in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if enter and self._close_suggestions(accept_first=False):
            return None
        if enter and event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            return self._state.search.select_all()
        if enter or key == Qt.Key.Key_Down:
            return self.results_requested.emit()
        return super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if error := self._state.search.error:
            width, cursor = self.fontMetrics().horizontalAdvance, self.cursorRect()
            origin = cursor.center().x() + 1 - width(self._before_cursor)
            left, right = (origin + width(self.text()[:at]) for at in (error.start, error.end))
            with QPainter(self) as painter:
                painter.setPen(QPen(QColor(self._state.appearance.theme.alarm), 2))
                painter.drawLine(
                    QPointF(left, cursor.bottom() + 1), QPointF(right, cursor.bottom() + 1)
                )
