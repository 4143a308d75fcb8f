"""The editor's list. Each row has a track, why it is there, and its buttons, and can be dragged."""

from collections.abc import Sequence

from PySide6.QtCore import QAbstractListModel, QItemSelectionModel, QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QApplication,
    QListView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from engine.compose.draft import Row
from explorer.editor.icons import draw_icon
from explorer.state.appearance import Appearance
from explorer.widgets import AnyIndex, Role, tooltip, write
from explorer.wording.common import track_line

_BUTTON = 24


class DraftRows(QAbstractListModel):
    def __init__(self) -> None:
        super().__init__()
        self.rows: Sequence[Row] = ()

    def rowCount(self, parent: AnyIndex | None = None) -> int:
        return len(self.rows)

    def data(self, index: AnyIndex, role: int = 0) -> object:
        row = self.rows[index.row()]
        marks = ["Kept"] * row.kept + ["Pinned"] * row.pinned
        lines = list(filter(None, [track_line(row.track), row.doubt, row.reason, *marks]))
        if role == Role.DisplayRole:
            return ". ".join(lines)
        return tooltip(*lines) if role == Role.ToolTipRole else None


class RowList(QListView):
    pressed_button = Signal(str, int)
    """One of a row's `buttons_of`, and the row."""
    dropped = Signal(int)
    """The selected rows should go before this one."""

    def __init__(self, appearance: Appearance) -> None:
        super().__init__()
        self.setObjectName("acting")
        self.setAccessibleName("Tracks of the draft")
        self.appearance, self.listed = appearance, DraftRows()
        self.setModel(self.listed)
        self.setItemDelegate(_Painter(self))
        self.setUniformItemSizes(True)
        self.setMouseTracking(True)
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self._held_at: QPoint | None = None
        self._gap: int | None = None

    @property
    def places(self) -> list[int]:
        return sorted(index.row() for index in self.selectedIndexes())

    def show_rows(self, rows: Sequence[Row]) -> None:
        """Keeps the selection and the scroll, so that a person can work their way down."""
        places, scrolled = self.places, self.verticalScrollBar().value()
        self.listed.beginResetModel()
        self.listed.rows = rows
        self.listed.endResetModel()
        self.select([min(place, len(rows) - 1) for place in places])
        self.doItemsLayout()
        self.verticalScrollBar().setValue(scrolled)

    def select(self, places: Sequence[int]) -> None:
        self.clearSelection()
        for place in reversed(places):
            flag = QItemSelectionModel.SelectionFlag.Select
            self.selectionModel().setCurrentIndex(self.listed.index(place), flag)

    def buttons_of(self, place: int) -> dict[str, QRect]:
        area, row = self.visualRect(self.listed.index(place)), self.listed.rows[place]
        names = [
            "listen",
            *["keep"] * bool(row.suggested or row.doubt or row.kept),
            "pin",
            "reject",
        ]
        left = area.right() - 4 - _BUTTON * len(names)
        return {
            name: QRect(left + n * _BUTTON, area.top() + 3, _BUTTON, _BUTTON)
            for n, name in enumerate(names)
        }

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at = event.position().toPoint()
        if (place := self.indexAt(at).row()) >= 0 and event.button() == Qt.MouseButton.LeftButton:
            for name, area in self.buttons_of(place).items():
                if area.contains(at):
                    self.pressed_button.emit(name, place)
                    return
            self._held_at = at
            if place in self.places and not event.modifiers():
                return  # All that are selected may be about to be dragged.
        super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        # Two quick clicks on a button are two presses.
        at = event.position().toPoint()
        if (place := self.indexAt(at).row()) >= 0:
            if any(area.contains(at) for area in self.buttons_of(place).values()):
                self.mousePressEvent(event)
            else:
                self.pressed_button.emit("listen", place)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = event.position().toPoint()
        if self._held_at is None:
            if event.buttons() == Qt.MouseButton.NoButton:
                super().mouseMoveEvent(event)
        elif (at - self._held_at).manhattanLength() > QApplication.startDragDistance():
            bar, height = self.verticalScrollBar(), self.sizeHintForRow(0)
            bar.setValue(bar.value() + min(at.y(), 0) + max(at.y() - self.viewport().height(), 0))
            self._gap = max(0, min(round((at.y() + bar.value()) / height), len(self.listed.rows)))
            self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        held_at, gap, self._held_at, self._gap = self._held_at, self._gap, None, None
        if gap is not None:
            self.dropped.emit(gap)
        elif held_at is not None and not event.modifiers():
            self.select([self.indexAt(held_at).row()])
        self.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._gap is not None:
            y = self._gap * self.sizeHintForRow(0) - self.verticalScrollBar().value()
            with QPainter(self.viewport()) as painter:
                painter.fillRect(0, y - 1, self.width(), 2, QColor(self.appearance.theme.accent))


class _Painter(QStyledItemDelegate):
    def __init__(self, view: RowList) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: AnyIndex) -> QSize:
        return QSize(100, 2 * self._view.fontMetrics().height() + 14)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: AnyIndex) -> None:
        rows, theme = self._view.listed.rows, self._view.appearance.theme
        row, area, metrics = rows[index.row()], option.rect, option.fontMetrics
        is_selected = option.state & QStyle.StateFlag.State_Selected
        is_active = is_selected or option.state & QStyle.StateFlag.State_MouseOver
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        if is_active:
            painter.setBrush(QColor(theme.chosen if is_selected else theme.raised))
            painter.drawRoundedRect(area, 6, 6)
        if row.is_open or row.doubt:
            painter.setBrush(QColor(theme.alarm if row.doubt else theme.accent))
            painter.drawRoundedRect(area.adjusted(0, 7, 3 - area.width(), -7), 1.5, 1.5)

        indent = metrics.horizontalAdvance("0" * len(str(len(rows)))) + 8
        number = QRect(area.left(), area.top() + 6, indent, metrics.height())
        write(painter, number, str(index.row() + 1), theme.faint, option.font, 0.85, right=True)
        below = number.adjusted(indent + 8, 0, area.width() - indent - 6, 0)
        line = QRect(below)
        below.translate(0, line.height() + 2)
        lit = {"keep": row.kept, "pin": row.pinned}
        for name, button in self._view.buttons_of(index.row()).items():
            if is_active or lit.get(name):
                draw_icon(painter, name, button, theme.accent if lit.get(name) else theme.faint)
                line.setRight(min(line.right(), button.left() - 2))
        self._write(painter, option, row, line, below)
        painter.restore()

    def _write(
        self, painter: QPainter, option: QStyleOptionViewItem, row: Row, line: QRect, below: QRect
    ) -> None:
        """The artist goes below the title, or beside it if there is a remark to make."""
        theme, font, width_of = (
            self._view.appearance.theme,
            option.font,
            option.fontMetrics.horizontalAdvance,
        )
        title, artist, remark = row.track.label, row.track.artist_label, row.doubt or row.reason
        write(
            painter, below, remark or artist, theme.alarm if row.doubt else theme.faint, font, 0.88
        )
        if remark:
            for_artist = min(width_of(artist) + 8, line.width() // 3)
            for_title = min(width_of(f"{title} "), line.width() - for_artist)
            write(painter, line.adjusted(for_title + 5, 0, 0, 0), artist, theme.faint, font)
            line.setWidth(for_title)
        write(painter, line, title, theme.text, font)
