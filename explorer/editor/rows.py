"""The editor's list. Each draggable row shows a track, the reason for it, and buttons."""

from collections.abc import Sequence

from PySide6.QtCore import (
    QAbstractListModel,
    QItemSelectionModel,
    QPoint,
    QRect,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QApplication,
    QListView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from engine.compose import Row
from explorer.icons import ICON_SIZE, draw_icon
from explorer.state import Appearance
from explorer.widgets import AnyIndex, Role, draw_text, tooltip
from explorer.wording import track_line


class DraftRows(QAbstractListModel):
    def __init__(self) -> None:
        super().__init__()
        self.rows: Sequence[Row] = ()

    def rowCount(self, parent: AnyIndex | None = None) -> int:
        return len(self.rows)

    def data(self, index: AnyIndex, role: int = 0) -> object:
        row = self.rows[index.row()]
        marks = ["Kept"] * row.kept + ["Pinned"] * row.pinned
        lines = list(filter(None, [track_line(row.track), row.warning, row.reason, *marks]))
        if role == Role.DisplayRole:
            return ". ".join(lines)
        return tooltip(*lines) if role == Role.ToolTipRole else None


class RowList(QListView):
    button_pressed = Signal(str, int)
    """The button's name, as in `buttons_of`, and its row."""
    dropped = Signal(int)
    """The row before which the selected rows were dropped."""

    def __init__(self, appearance: Appearance) -> None:
        super().__init__()
        self.setObjectName("acting")
        self.setAccessibleName("Tracks of the draft")
        self.appearance, self.row_model = appearance, DraftRows()
        self.setModel(self.row_model)
        self.setItemDelegate(_RowDelegate(self))
        self.setUniformItemSizes(True)
        self.setMouseTracking(True)
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._drag_start: QPoint | None = None
        self._drop_row: int | None = None

    @property
    def positions(self) -> list[int]:
        return sorted(index.row() for index in self.selectedIndexes())

    def show_rows(self, rows: Sequence[Row]) -> None:
        """Keeps the selection and the scroll, so that the user can work down the list."""
        positions, scrolled = self.positions, self.verticalScrollBar().value()
        self.row_model.beginResetModel()
        self.row_model.rows = rows
        self.row_model.endResetModel()
        self.select([min(position, len(rows) - 1) for position in positions])
        self.doItemsLayout()
        self.verticalScrollBar().setValue(scrolled)

    def select(self, positions: Sequence[int]) -> None:
        self.clearSelection()
        for position in reversed(positions):
            flag = QItemSelectionModel.SelectionFlag.Select
            self.selectionModel().setCurrentIndex(self.row_model.index(position), flag)

    def buttons_of(self, position: int) -> dict[str, QRect]:
        area, row = self.visualRect(self.row_model.index(position)), self.row_model.rows[position]
        names = [
            "listen",
            *["keep"] * bool(row.suggested or row.warning or row.kept),
            "pin",
            "reject",
            "page",
        ]
        left = area.right() - 4 - ICON_SIZE * len(names)
        return {
            name: QRect(left + n * ICON_SIZE, area.top() + 3, ICON_SIZE, ICON_SIZE)
            for n, name in enumerate(names)
        }

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at = event.position().toPoint()
        if (
            position := self.indexAt(at).row()
        ) >= 0 and event.button() == Qt.MouseButton.LeftButton:
            for name, area in self.buttons_of(position).items():
                if area.contains(at):
                    self.button_pressed.emit(name, position)
                    return
            self._drag_start = at
            if position in self.positions and not event.modifiers():
                return  # Keeps the selection, since this may start a drag of all of it.
        super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        # Two quick clicks on a button are two presses.
        at = event.position().toPoint()
        if (position := self.indexAt(at).row()) >= 0:
            if any(area.contains(at) for area in self.buttons_of(position).values()):
                self.mousePressEvent(event)
            else:
                self.button_pressed.emit("listen", position)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = event.position().toPoint()
        if self._drag_start is None:
            if event.buttons() == Qt.MouseButton.NoButton:
                super().mouseMoveEvent(event)
        elif (at - self._drag_start).manhattanLength() > QApplication.startDragDistance():
            bar, height = self.verticalScrollBar(), self.sizeHintForRow(0)
            bar.setValue(bar.value() + min(at.y(), 0) + max(at.y() - self.viewport().height(), 0))
            self._drop_row = max(
                0, min(round((at.y() + bar.value()) / height), len(self.row_model.rows))
            )
            self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag_start, drop_row, self._drag_start, self._drop_row = (
            self._drag_start,
            self._drop_row,
            None,
            None,
        )
        if drop_row is not None:
            self.dropped.emit(drop_row)
        elif drag_start is not None and not event.modifiers():
            self.select([self.indexAt(drag_start).row()])
        self.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._drop_row is not None:
            y = self._drop_row * self.sizeHintForRow(0) - self.verticalScrollBar().value()
            with QPainter(self.viewport()) as painter:
                painter.fillRect(0, y - 1, self.width(), 2, QColor(self.appearance.theme.accent))


class _RowDelegate(QStyledItemDelegate):
    def __init__(self, view: RowList) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: AnyIndex) -> QSize:
        return QSize(100, 2 * self._view.fontMetrics().height() + 14)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: AnyIndex) -> None:
        rows, theme = self._view.row_model.rows, self._view.appearance.theme
        row, area, metrics = rows[index.row()], option.rect, option.fontMetrics
        is_selected = option.state & QStyle.StateFlag.State_Selected
        is_active = is_selected or option.state & QStyle.StateFlag.State_MouseOver
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        if is_active:
            painter.setBrush(QColor(theme.chosen if is_selected else theme.raised))
            painter.drawRoundedRect(area, 6, 6)
        if row.is_open or row.warning:
            painter.setBrush(QColor(theme.alarm if row.warning else theme.accent))
            painter.drawRoundedRect(area.adjusted(0, 7, 3 - area.width(), -7), 1.5, 1.5)

        indent = metrics.horizontalAdvance("0" * len(str(len(rows)))) + 8
        number = QRect(area.left(), area.top() + 6, indent, metrics.height())
        draw_text(painter, number, str(index.row() + 1), theme.faint, option.font, 0.85, right=True)
        below = number.adjusted(indent + 8, 0, area.width() - indent - 6, 0)
        line = QRect(below)
        below.translate(0, line.height() + 2)
        checked = {"keep": row.kept, "pin": row.pinned}
        for name, button in self._view.buttons_of(index.row()).items():
            if is_active or checked.get(name):
                draw_icon(painter, name, button, theme.accent if checked.get(name) else theme.faint)
                line.setRight(min(line.right(), button.left() - 2))
        self._draw_text(painter, option, row, line, below)
        painter.restore()

    def _draw_text(
        self, painter: QPainter, option: QStyleOptionViewItem, row: Row, line: QRect, below: QRect
    ) -> None:
        """The artist goes below the title, or beside it if there is a remark to make."""
        theme, font = self._view.appearance.theme, option.font
        width_of = option.fontMetrics.horizontalAdvance
        title, artist, remark = row.track.label, row.track.artist_label, row.warning or row.reason
        draw_text(
            painter,
            below,
            remark or artist,
            theme.alarm if row.warning else theme.faint,
            font,
            0.88,
        )
        if remark:
            for_artist = min(width_of(artist) + 8, line.width() // 3)
            for_title = min(width_of(f"{title} "), line.width() - for_artist)
            draw_text(painter, line.adjusted(for_title + 5, 0, 0, 0), artist, theme.faint, font)
            line.setWidth(for_title)
        draw_text(painter, line, title, theme.text, font)
