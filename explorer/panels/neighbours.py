"""The ranked neighbours of the pick, each with its reason."""

from PySide6.QtCore import QAbstractListModel, QEvent, QModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QColor, QFont, QKeyEvent, QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from engine.model.model import Neighbour
from engine.query.reasons import Reason
from explorer.state.appearance import Appearance
from explorer.state.browser import Browser
from explorer.widgets import AnyIndex, Role, shortened, tooltip

_TRACKS_IN_TOOLTIP = 12


class NeighbourRows(QAbstractListModel):
    def __init__(self) -> None:
        super().__init__()
        self.rows: list[tuple[Neighbour, Reason]] = []

    def show(self, rows: list[tuple[Neighbour, Reason]]) -> None:
        self.beginResetModel()
        self.rows = rows
        self.endResetModel()

    def rowCount(self, parent: AnyIndex | None = None) -> int:
        return len(self.rows)

    def data(self, index: AnyIndex, role: int = 0) -> object:
        near, reason = self.rows[index.row()]
        if role == Role.DisplayRole:
            return f"{near.playlist.label}. {reason}"
        if role != Role.ToolTipRole:
            return None
        shared = [" – ".join(filter(None, (t.artist, t.label))) for t in reason.tracks]
        more = [f"and {len(shared) - _TRACKS_IN_TOOLTIP} more"] * (len(shared) > _TRACKS_IN_TOOLTIP)
        return tooltip(near.playlist.label, str(reason), *shared[:_TRACKS_IN_TOOLTIP], *more)


class NeighbourList(QListView):
    def __init__(self, browser: Browser, appearance: Appearance) -> None:
        super().__init__()
        self.setObjectName("neighbours")
        self.setAccessibleName("Neighbours")
        self._browser = browser
        self.neighbours = NeighbourRows()
        self.setModel(self.neighbours)
        self.setItemDelegate(_Row(self, appearance))
        self.setMouseTracking(True)
        self.setUniformItemSizes(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.clicked.connect(self._go_to)
        self.entered.connect(self._point_at)
        browser.pick_changed.connect(self._fill)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentIndex().isValid():
            self._go_to(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self._browser.pointed_at.emit(None)

    def _fill(self) -> None:
        pick = self._browser.pick
        self.neighbours.show(
            list(zip(pick.neighbours or [], pick.reasons, strict=True)) if pick else []
        )
        self.scrollToTop()

    def _id_at(self, index: QModelIndex) -> int | None:
        return self.neighbours.rows[index.row()][0].playlist.id

    def _go_to(self, index: QModelIndex) -> None:
        self._browser.choose(self._id_at(index), reveal=True)

    def _point_at(self, index: QModelIndex) -> None:
        self._browser.pointed_at.emit(self._id_at(index))


class _Row(QStyledItemDelegate):
    """The name and the score on one line, and the reason below."""

    def __init__(self, view: NeighbourList, appearance: Appearance) -> None:
        super().__init__(view)
        self._view, self._appearance = view, appearance

    def sizeHint(self, option: QStyleOptionViewItem, index: AnyIndex) -> QSize:
        return QSize(100, 2 * self._view.fontMetrics().height() + 14)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: AnyIndex) -> None:
        near, reason = self._view.neighbours.rows[index.row()]
        theme = self._appearance.theme
        painter.save()
        if option.state & (QStyle.StateFlag.State_MouseOver | QStyle.StateFlag.State_Selected):
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.chosen))
            painter.drawRoundedRect(option.rect, 6, 6)

        def write(area: QRect, text: str, colour: str, size: float, *, right: bool = False) -> None:
            font = QFont(option.font)
            font.setPointSizeF(font.pointSizeF() * size)
            painter.setFont(font)
            painter.setPen(QColor(colour))
            text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, area.width())
            side = Qt.AlignmentFlag.AlignRight if right else Qt.AlignmentFlag.AlignLeft
            painter.drawText(area, side | Qt.AlignmentFlag.AlignVCenter, text)

        line = option.rect.adjusted(6, 6, -6, 0)
        line.setHeight(option.fontMetrics.height())
        score_width = option.fontMetrics.horizontalAdvance("100% ")
        write(line.adjusted(0, 0, -score_width, 0), shortened(near.playlist.label), theme.text, 1)
        write(line, f"{near.score:.0%}", theme.accent, 0.92, right=True)
        write(line.translated(0, line.height() + 2), shortened(str(reason)), theme.faint, 0.9)
        painter.restore()
