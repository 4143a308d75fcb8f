"""Small widgets that the panels share. They never interpret a user's text as HTML."""

import html
from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, Qt, Signal
from PySide6.QtGui import QAction, QColor, QFont, QKeyEvent, QMouseEvent, QPainter, QPixmap
from PySide6.QtWidgets import (
    QAbstractItemView,
    QApplication,
    QFrame,
    QHBoxLayout,
    QHeaderView,
    QLabel,
    QListView,
    QScrollArea,
    QSizePolicy,
    QStyle,
    QStyleOptionViewItem,
    QTableView,
    QToolButton,
    QTreeWidget,
    QVBoxLayout,
    QWidget,
)

AnyIndex = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole

_MAX_LENGTH = 300


def plain_label(
    text: str = "", style: str = "", *, wrap: bool = False, narrow: bool = False
) -> QLabel:
    """`style` is "faint", "heading", "strong" or "title". A `narrow` one never widens a panel."""
    label = QLabel(text)
    label.setObjectName(style)
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setWordWrap(wrap)
    if narrow:
        label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    return label


@contextmanager
def busy_cursor() -> Iterator[None]:
    QApplication.setOverrideCursor(Qt.CursorShape.WaitCursor)
    try:
        yield
    finally:
        QApplication.restoreOverrideCursor()


def button_for(action: QAction) -> QToolButton:
    button = QToolButton()
    button.setDefaultAction(action)
    button.setObjectName("small")
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return button


def row_of(*widgets: QWidget | None) -> QWidget:
    """Lays the widgets out from left to right. None stands for a stretch."""
    row = QWidget()
    layout = QHBoxLayout(row)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(5)
    for widget in widgets:
        if widget:
            layout.addWidget(widget)
        else:
            layout.addStretch()
    return row


def column_of(*widgets: QWidget, stretched: QWidget | None = None, spacing: int = 5) -> QWidget:
    """Stacks the widgets. Spare height goes to `stretched`, by default the last one."""
    column = QWidget()
    layout = QVBoxLayout(column)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    for widget in widgets:
        layout.addWidget(widget, stretch=int(widget is (stretched or widgets[-1])))
    layout.addStretch()
    return column


def scroll_area(content: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(content)
    return area


def swatch(colour: str) -> QPixmap:
    picture = QPixmap(40, 40)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour))
        painter.drawEllipse(picture.rect())
    picture.setDevicePixelRatio(4)
    return picture


def draw_text(
    painter: QPainter,
    area: QRect,
    text: str,
    colour: str,
    font: QFont,
    size: float = 1,
    *,
    right: bool = False,
) -> None:
    """Draws one line of text, elided to fit `area`. `size` is relative to the font's."""
    font = QFont(font)
    font.setPointSizeF(font.pointSizeF() * size)
    painter.setFont(font)
    painter.setPen(QColor(colour))
    text = painter.fontMetrics().elidedText(
        truncate(text), Qt.TextElideMode.ElideRight, area.width()
    )
    side = Qt.AlignmentFlag.AlignRight if right else Qt.AlignmentFlag.AlignLeft
    painter.drawText(area, side | Qt.AlignmentFlag.AlignVCenter, text)


class ClickableList(QListView):
    """A list that emits a row when it is clicked, or on Enter or Space."""

    triggered = Signal(int, Qt.KeyboardModifier)

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setObjectName("acting")
        self.setAccessibleName(name)
        self.setMouseTracking(True)
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        index = self.indexAt(event.position().toPoint())
        if index.isValid() and event.button() == Qt.MouseButton.LeftButton:
            self.triggered.emit(index.row(), event.modifiers())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            super().keyPressEvent(event)
        elif self.model().rowCount():
            self.triggered.emit(max(self.currentIndex().row(), 0), event.modifiers())

    def highlight(self, painter: QPainter, option: QStyleOptionViewItem, colour: str) -> None:
        """Fills the background of the row that is hovered or has the focus."""
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        if option.state & (QStyle.StateFlag.State_MouseOver | QStyle.StateFlag.State_HasFocus):
            painter.setBrush(QColor(colour))
            painter.drawRoundedRect(option.rect, 6, 6)


def truncate(text: str, max_length: int = _MAX_LENGTH) -> str:
    """Collapses white space, and truncates with an ellipsis."""
    text = " ".join(text.split())
    return text if len(text) <= max_length else text[: max_length - 1] + "…"


def tooltip(*lines: str) -> str:
    """Escapes the lines, since Qt reads a tooltip as HTML whenever it looks like HTML."""
    return "<qt>" + "<br>".join(html.escape(truncate(line)) for line in lines) + "</qt>"


def plain_tree(*headings: str) -> QTreeWidget:
    """A short table, with no branches."""
    tree = QTreeWidget()
    tree.setRootIsDecorated(False)
    tree.setUniformRowHeights(True)
    tree.ensurePolished()  # Or rows that are added now miss the style's padding.
    tree.setHeaderLabels(headings)
    return tree


def plain_table() -> QTableView:
    """Rows of one fixed height, which a view can lay out a million at a time."""
    table = QTableView()
    table.setShowGrid(False)
    table.setWordWrap(False)
    table.setTabKeyNavigation(False)
    table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
    table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
    table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    table.horizontalHeader().setHighlightSections(False)
    table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
    table.verticalHeader().hide()
    table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
    table.verticalHeader().setDefaultSectionSize(table.fontMetrics().height() + 10)
    return table
