"""A bar chart that is also a list, so that the keyboard and screen readers can use it."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QRect, QRectF, QSize, QStringListModel, Qt
from PySide6.QtGui import QMouseEvent, QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem

from explorer.icons import ICON_SIZE, draw_icon
from explorer.map import with_opacity
from explorer.panels.links import Link, LinkActions, follow_link
from explorer.state import Appearance, State
from explorer.widgets import AnyIndex, ClickableList, draw_text, truncate
from explorer.wording import percent


@dataclass(frozen=True)
class Bar:
    label: str
    share: float
    colour: str | None = None
    aside: str = ""
    link: Link | None = None
    """The song or artist whose page the arrow at its end shows."""


class Bars(ClickableList):
    def __init__(self, name: str, state: State) -> None:
        super().__init__(name)
        self._state = state
        self.bars: Sequence[Bar] = ()
        self._labels = QStringListModel(self)
        self.setModel(self._labels)
        self.setItemDelegate(_BarDelegate(self, state.appearance))
        self.setUniformItemSizes(True)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._links = LinkActions(self, state, lambda row: self.bars[row].link)

    @property
    def row_height(self) -> int:
        return self.fontMetrics().height() + 6

    def show_bars(self, bars: Sequence[Bar]) -> None:
        self.bars = bars
        self._labels.setStringList([f"{truncate(bar.label)}: {percent(bar.share)}" for bar in bars])
        self.setFixedHeight(len(bars) * self.row_height + 2)

    def arrow_of(self, row: int) -> QRect:
        """The area of a bar's arrow. It has no width if the bar has no link."""
        area = self.visualRect(self._labels.index(row))
        return area.adjusted(area.width() - ICON_SIZE * bool(self.bars[row].link), 0, 0, 0)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        at = event.position().toPoint()
        row = self.indexAt(at).row()
        link = self.bars[row].link if row >= 0 and self.arrow_of(row).contains(at) else None
        if link and event.button() == Qt.MouseButton.LeftButton:
            follow_link(self._state, link)
        else:
            super().mouseReleaseEvent(event)


class _BarDelegate(QStyledItemDelegate):
    """The bar lies behind the text, which leaves long names the whole width."""

    def __init__(self, view: Bars, appearance: Appearance) -> None:
        super().__init__(view)
        self._view, self._appearance = view, appearance

    def sizeHint(self, option: QStyleOptionViewItem, index: AnyIndex) -> QSize:
        return QSize(100, self._view.row_height)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: AnyIndex) -> None:
        bars, theme = self._view.bars, self._appearance.theme
        width = option.fontMetrics.horizontalAdvance
        bar, arrow = bars[index.row()], self._view.arrow_of(index.row())
        area = option.rect.adjusted(0, 0, -max(arrow.width(), 6), 0)
        text = area.adjusted(6, 0, -width("100%") - 4, 0)
        painter.save()
        self._view.highlight(painter, option, theme.chosen)
        filled = QRectF(text).adjusted(-4, 2, 0, -2)
        filled.setWidth(
            max(2, filled.width() * bar.share / (max(each.share for each in bars) or 1))
        )
        painter.setBrush(with_opacity(bar.colour or theme.accent, 0.38 if bar.colour else 0.18))
        painter.drawRoundedRect(filled, 3, 3)
        draw_text(painter, text, bar.label, theme.text, option.font)
        aside = text.adjusted(width(truncate(bar.label)) + 8, 0, 0, 0)
        if aside.width() > 30:
            draw_text(painter, aside, bar.aside, theme.faint, option.font, 0.9)
        draw_text(painter, area, percent(bar.share), theme.faint, option.font, 0.9, right=True)
        if bar.link:
            draw_icon(painter, "page", arrow, theme.faint)
        painter.restore()
