"""The track-by-track similarity matrix of two playlists, as a heat map."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from engine.analysis import MAX_COMPARED, track_likeness
from engine.arrays import even_sample
from engine.atlas import Atlas
from explorer.map import ARROW_STEPS, rgb
from explorer.state import Appearance
from explorer.widgets import draw_text
from explorer.wording import track_line


class HeatMap(QWidget):
    """Two lines below it name the tracks under the pointer, or the arrow keys' cursor."""

    def __init__(self, appearance: Appearance) -> None:
        super().__init__()
        self.setAccessibleName("Likeness, track by track")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.setMinimumSize(200, 110)
        self._appearance = appearance
        self.similarity: NDArray[np.float32] = np.empty((0, 0), np.float32)
        self._tracks: list[list[str]] = []
        self._image = QImage()
        self._cell = (0, 0)

    def show_pair(self, atlas: Atlas, down: int, across: int) -> None:
        theme, self.similarity = self._appearance.theme, track_likeness(atlas, down, across)
        self._tracks = [
            [f"{i + 1}. {track_line(tracks[i])}" for i in even_sample(len(tracks), MAX_COMPARED)]
            for tracks in map(atlas.library.tracks, (down, across))
        ]
        ramp = np.array(list(map(rgb, [theme.canvas, *theme.ramp.split()])))
        known = np.nan_to_num(self.similarity)
        # Two distant playlists would otherwise be one dark square.
        brightest = max(0.4, float(np.percentile(known, 99.5))) if known.size else 1
        steps = (known / brightest).clip(0, 1) ** 1.3 * (len(ramp) - 1)
        colours = np.stack([np.interp(steps, range(len(ramp)), channel) for channel in ramp.T], -1)
        colours[np.isnan(self.similarity)] = rgb(theme.line)
        rows, columns = self.similarity.shape
        pixels = colours.astype(np.uint8).tobytes()
        self._image = QImage(pixels, columns, rows, 3 * columns, QImage.Format.Format_RGB888).copy()
        if self.similarity.size:
            self._move_cursor(*divmod(int(known.argmax()), columns))

    @property
    def caption(self) -> tuple[str, str, str]:
        (row, column), value = self._cell, self.similarity[self._cell]
        amount = "unknown" if np.isnan(value) else f"{max(value, 0):.0%} alike"
        return f"↓ {self._tracks[0][row]}", f"→ {self._tracks[1][column]}", amount

    @property
    def _area(self) -> QRectF:
        return QRectF(self.rect().adjusted(0, 0, 0, -2 * self.fontMetrics().height() - 4))

    def _move_cursor(self, row: float, column: float) -> None:
        last_row, last_column = np.subtract(self.similarity.shape, 1)
        self._cell = int(np.clip(row, 0, last_row)), int(np.clip(column, 0, last_column))
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at, (rows, columns) = event.position(), self.similarity.shape
        self._move_cursor(
            at.y() / self._area.height() * rows, at.x() / self._area.width() * columns
        )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := ARROW_STEPS.get(Qt.Key(event.key())):
            self._move_cursor(self._cell[0] + step[1], self._cell[1] + step[0])
        else:
            event.ignore()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.similarity.size:
            return
        theme, area, (row, column) = self._appearance.theme, self._area, self._cell
        rows, columns = self.similarity.shape
        height, width = area.height() / rows, area.width() / columns
        with QPainter(self) as painter:
            painter.drawImage(area, self._image)
            painter.setPen(QColor(theme.text))
            painter.drawRect(
                QRectF(column * width, row * height, width, height).adjusted(-1, -1, 0, 0)
            )
            line = self.rect()
            line.setTop(round(area.bottom()) + 3)
            line.setHeight(self.fontMetrics().height())
            down, across, amount = self.caption
            amount_width = self.fontMetrics().horizontalAdvance(amount)
            draw_text(
                painter, line.adjusted(0, 0, -amount_width, 0), down, theme.text, self.font(), 0.9
            )
            draw_text(painter, line, amount, theme.accent, self.font(), 0.9, right=True)
            draw_text(
                painter, line.translated(0, line.height()), across, theme.text, self.font(), 0.9
            )
