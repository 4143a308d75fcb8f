"""The ranked neighbours of the pick, each with its reason."""

from PySide6.QtCore import QAbstractListModel, QEvent, QModelIndex, QSize
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem

from explorer.state import Appearance, ExplainedNeighbour, SelectionState
from explorer.widgets import AnyIndex, ClickableList, Role, draw_text, tooltip
from explorer.wording import format_count, percent, track_line

_TRACKS_IN_TOOLTIP = 12


class NeighbourListModel(QAbstractListModel):
    def __init__(self) -> None:
        super().__init__()
        self.rows: list[ExplainedNeighbour] = []

    def show(self, rows: list[ExplainedNeighbour]) -> None:
        self.beginResetModel()
        self.rows = rows
        self.endResetModel()

    def rowCount(self, parent: AnyIndex | None = None) -> int:
        return len(self.rows)

    def data(self, index: AnyIndex, role: int = 0) -> object:
        near = self.rows[index.row()]
        label, reason = near.neighbour.playlist.label, near.reason
        if role == Role.DisplayRole:
            return f"{label}. {reason}"
        if role != Role.ToolTipRole:
            return None
        shared = list(map(track_line, reason.tracks))
        more = [f"and {len(shared) - _TRACKS_IN_TOOLTIP} more"] * (len(shared) > _TRACKS_IN_TOOLTIP)
        names = ", ".join(dict.fromkeys(copy.playlist.label for copy in near.copies))
        duplicates = [f"With {format_count(len(near.copies), 'near-duplicate')}: {names}"] * bool(
            names
        )
        return tooltip(label, *duplicates, str(reason), *shared[:_TRACKS_IN_TOOLTIP], *more)


class NeighbourList(ClickableList):
    def __init__(self, selection_state: SelectionState, appearance: Appearance) -> None:
        super().__init__("Neighbours")
        self._selection_state = selection_state
        self.neighbours = NeighbourListModel()
        self.setModel(self.neighbours)
        self.setItemDelegate(_NeighbourDelegate(self, appearance))
        self.setUniformItemSizes(True)
        self.triggered.connect(lambda row, _: selection_state.choose(self._id_at(row), reveal=True))
        self.entered.connect(self._point_at)
        self.selectionModel().currentChanged.connect(self._point_at)
        selection_state.pick_changed.connect(self._refresh)

    def leaveEvent(self, event: QEvent) -> None:
        self._selection_state.hovered.emit(None)

    def _refresh(self) -> None:
        pick = self._selection_state.pick
        self.neighbours.show(pick.neighbours or [] if pick else [])
        self.scrollToTop()

    def _id_at(self, row: int) -> int | None:
        return self.neighbours.rows[row].neighbour.playlist.id

    def _point_at(self, index: QModelIndex) -> None:
        self._selection_state.hovered.emit(self._id_at(index.row()) if index.isValid() else None)


class _NeighbourDelegate(QStyledItemDelegate):
    """The name and the score on one line, and the reason below."""

    def __init__(self, view: NeighbourList, appearance: Appearance) -> None:
        super().__init__(view)
        self._view, self._appearance = view, appearance

    def sizeHint(self, option: QStyleOptionViewItem, index: AnyIndex) -> QSize:
        return QSize(100, 2 * self._view.fontMetrics().height() + 14)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: AnyIndex) -> None:
        near = self._view.neighbours.rows[index.row()]
        theme, font = self._appearance.theme, option.font
        painter.save()
        self._view.highlight(painter, option, theme.chosen)
        line = option.rect.adjusted(6, 6, -6, 0)
        line.setHeight(option.fontMetrics.height())
        copies = f"+{len(near.copies)} alike" * bool(near.copies)
        score_width, copies_width = map(option.fontMetrics.horizontalAdvance, ("100% ", copies))
        before_score = line.adjusted(0, 0, -score_width, 0)
        name_area = before_score.adjusted(0, 0, -copies_width, 0)
        draw_text(painter, name_area, near.neighbour.playlist.label, theme.text, font)
        draw_text(painter, before_score, copies, theme.faint, font, 0.85, right=True)
        draw_text(
            painter, line, percent(near.neighbour.score), theme.accent, font, 0.92, right=True
        )
        draw_text(
            painter, line.translated(0, line.height() + 2), str(near.reason), theme.faint, font, 0.9
        )
        painter.restore()
