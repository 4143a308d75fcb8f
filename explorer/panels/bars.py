"""A bar chart that is also a list, so that the keyboard and screen readers can use it."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QRectF, QSize, QStringListModel, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem

from explorer.map import with_opacity
from explorer.state import Appearance
from explorer.widgets import AnyIndex, ClickableList, draw_text, truncate
from explorer.wording import percent


@dataclass(frozen=True)
class Bar:
    label: str
    share: float
    colour: str | None = None
    aside: str = ""


class Bars(ClickableList):
    def __init__(self, name: str, appearance: Appearance) -> None:
        super().__init__(name)
        self.bars: Sequence[Bar] = ()
        self._labels = QStringListModel(self)
        self.setModel(self._labels)
        self.setItemDelegate(_BarDelegate(self, appearance))
        self.setUniformItemSizes(True)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    @property
    def row_height(self) -> int:
        return self.fontMetrics().height() + 6

    def show_bars(self, bars: Sequence[Bar]) -> None:
        self.bars = bars
        self._labels.setStringList([f"{truncate(bar.label)}: {percent(bar.share)}" for bar in bars])
        self.setFixedHeight(len(bars) * self.row_height + 2)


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
        bar, text = bars[index.row()], option.rect.adjusted(6, 0, -width("100%") - 10, 0)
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
        area = option.rect.adjusted(0, 0, -6, 0)
        draw_text(painter, area, percent(bar.share), theme.faint, option.font, 0.9, right=True)
        painter.restore()
