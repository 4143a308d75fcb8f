"""The lasso, box or path that a person is drawing."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPen

from explorer.map.marks import draw_trail, polygon, tinted
from explorer.map.raster import Viewport
from explorer.theme import Theme


class Outline:
    """Its points are places on the map, so the map may move while it is drawn."""

    def __init__(self, tool: str, start: NDArray[np.float64]) -> None:
        self._is_box, self.is_path, self._points = tool == "box", tool == "path", [start]

    def add(self, point: NDArray[np.float64]) -> None:
        self._points.append(point)

    def corners(self, last: NDArray[np.float64]) -> NDArray[np.float64]:
        if not self._is_box:
            return np.array([*self._points, last])
        (left, top), (right, bottom) = self._points[0], last
        return np.array([(left, top), (right, top), (right, bottom), (left, bottom)])

    def draw(
        self, painter: QPainter, view: Viewport, last: NDArray[np.float64], theme: Theme
    ) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        spots = view.to_pixels(self.corners(last))
        if self.is_path:
            draw_trail(painter, spots, theme)
        else:
            painter.setPen(QPen(QColor(theme.text), 0, Qt.PenStyle.DashLine))
            painter.setBrush(tinted(theme.accent, 0.14))
            painter.drawPolygon(polygon(spots))
