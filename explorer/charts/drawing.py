"""The charts' base class, and their export as a PNG."""

import html
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtWidgets import QApplication

from explorer.map import save_png
from explorer.theme import Theme
from explorer.widgets import truncate

SYMBOLS = ("o", "s", "t1", "d", "t", "p", "star", "h", "+", "x")
_WIDTH, _PRINT_RATIO = 1200, 2


class ChartGrid(pg.GraphicsLayoutWidget):  # type: ignore[misc]
    """Plots in a grid, with one legend below them all."""

    export_height = 440

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.theme = theme
        self.setBackground(theme.canvas)
        self.setAntialiasing(True)

    def colour(self, number: int) -> str:
        palette = self.theme.categories.split()
        return palette[number % len(palette)]

    def plot(self, row: int, column: int, title: str, x_label: str = "", y_label: str = "") -> Any:
        plot = self.addPlot(row, column, enableMenu=False)
        plot.setTitle(title, color=self.theme.text, size="10pt")
        plot.setMouseEnabled(False, False)
        plot.hideButtons()
        for side, label in (("bottom", x_label), ("left", y_label)):
            axis = plot.getAxis(side)
            axis.setPen(self.theme.line)
            axis.setTextPen(self.theme.faint)
            axis.enableAutoSIPrefix(False)
            if label:
                axis.setLabel(label)
        return plot

    def legend(self, row: int, columns: int, entries: Sequence[tuple[str, Any]]) -> None:
        legend = pg.LegendItem(labelTextColor=self.theme.text, colCount=min(len(entries), 8) or 1)
        for name, item in entries:
            # pyqtgraph reads every label as HTML.
            legend.addItem(item, html.escape(truncate(name, 26)))
        self.addItem(legend, row, 0, colspan=columns)
        self.ci.layout.setRowMaximumHeight(row, 28 * legend.rowCount)


@contextmanager
def offscreen_application() -> Iterator[None]:
    """Keeps a Qt application alive, on the offscreen platform if none is running."""
    application = QApplication.instance() or QApplication(["playscape", "-platform", "offscreen"])
    yield
    del application


def save_charts(charts: Sequence[ChartGrid], file: Path) -> None:
    """Saves the charts one below the other. They must not be on screen."""
    height, top = sum(chart.export_height for chart in charts), 0
    image = QImage(_WIDTH * _PRINT_RATIO, height * _PRINT_RATIO, QImage.Format.Format_RGB32)
    image.fill(QColor(charts[0].theme.canvas))
    image.setDevicePixelRatio(_PRINT_RATIO)
    with QPainter(image) as painter:
        for chart in charts:
            chart.resize(_WIDTH, chart.export_height)
            for _ in range(2):  # The first drawing measures the axes, and moves the plots.
                chart.grab()
                QApplication.processEvents()
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            chart.scene().render(
                painter, QRectF(0, top, _WIDTH, chart.export_height), QRectF(chart.rect())
            )
            top += chart.export_height
    save_png(image, file)
