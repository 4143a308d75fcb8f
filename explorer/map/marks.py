"""What is drawn over the points: contours, the user's own playlists, the pick, and trails."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from engine.atlas import Sheet
from explorer.map.raster import Viewport
from explorer.theme import Theme

PixelPoints = NDArray[np.float64]
"""(n, 2) in pixels."""

_CONTOUR_SCALES = ((0, 500, 700, 1000), (500, 800, 1700, 2400), (1500, 2200, 5000, 9000))
"""For each region level, the scales at which its contours start and finish fading in, then out."""


def with_opacity(colour: str, opacity: float) -> QColor:
    tint = QColor(colour)
    tint.setAlphaF(opacity)
    return tint


class Contours:
    def __init__(self, sheet: Sheet) -> None:
        borders = sheet.borders
        self._curves = np.split(borders.outline_points, borders.outline_offsets[1:])[:-1]
        self._regions = borders.outline_regions
        self._polygons: dict[int, QPolygonF] = {}
        self._bounds = np.array([(c.min(axis=0), c.max(axis=0)) for c in self._curves]).reshape(
            -1, 2, 2
        )
        # A region that does not divide keeps its contour at the finer levels.
        self._at_level = [np.isin(self._regions, cells) for cells in borders.cells]

    def draw(
        self, painter: QPainter, view: Viewport, colours: Sequence[str], highlighted: int | None
    ) -> None:
        fades = [
            np.interp(view.scale, s, (level == 0, 1, 1, 0))
            for level, s in enumerate(_CONTOUR_SCALES)
        ]
        opacities = 0.38 * np.minimum(np.dot(fades, self._at_level), 1) + 0.6 * (
            self._regions == highlighted
        )
        low, high = view.to_pixels(self._bounds).transpose(1, 0, 2)
        in_view = (high > 0).all(axis=1) & (low < (view.width, view.height)).all(axis=1)
        painter.save()
        painter.scale(view.scale, view.scale)
        painter.translate(-view.left, -view.top)
        for i in np.flatnonzero(in_view & (opacities > 0.02)).tolist():
            if i not in self._polygons:
                self._polygons[i] = polygon(self._curves[i])
            pen = QPen(with_opacity(colours[self._regions[i]], opacities[i]), 0)
            # A pen of no width is drawn many times faster than any other, but is too thin in print.
            if view.pixel_ratio > 2:
                pen.setWidthF(0.7 / view.scale)
            painter.setPen(pen)
            painter.drawPolyline(self._polygons[i])
        painter.restore()


def polygon(points: NDArray[np.floating]) -> QPolygonF:
    return QPolygonF([QPointF(x, y) for x, y in points.tolist()])


def draw_own(painter: QPainter, positions: PixelPoints, theme: Theme) -> None:
    """Diamonds, which differ from the dots in shape as well as in colour."""
    x, y = np.ascontiguousarray((positions @ [[1, -1], [1, 1]]).T * 0.5**0.5)
    painter.save()
    painter.rotate(45)
    for colour, width in ((theme.canvas, 10), (theme.text, 7)):
        painter.setPen(QPen(QColor(colour), width, c=Qt.PenCapStyle.SquareCap))
        painter.drawPointsNp(x, y)
    painter.restore()


def draw_pick(
    painter: QPainter, positions: PixelPoints, colours: Sequence[str], theme: Theme
) -> None:
    """The first position is the picked playlist's, and the others are its neighbours'."""
    centre, *others = (QPointF(x, y) for x, y in positions.tolist())
    painter.setPen(QPen(with_opacity(theme.text, 0.35), 0))
    painter.drawLines([QLineF(centre, other) for other in others])
    painter.setPen(QPen(QColor(theme.text), 1.3))
    for other, colour in zip(others, colours[1:], strict=True):
        painter.setBrush(QColor(colour))
        painter.drawEllipse(other, 4.5, 4.5)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawEllipse(centre, 10.5, 10.5)
    painter.setPen(QPen(QColor(theme.canvas), 1.5))
    painter.setBrush(QColor(theme.text))
    painter.drawEllipse(centre, 6.5, 6.5)


def draw_trail(painter: QPainter, positions: PixelPoints, theme: Theme) -> None:
    """From a hollow dot at the first tracks to an arrowhead at the last."""
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for colour, width in ((with_opacity(theme.canvas, 0.8), 5), (QColor(theme.text), 2)):
        painter.setPen(QPen(colour, width, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin))
        painter.drawPolyline(polygon(positions))
    painter.setBrush(QColor(theme.text))
    for x, y in positions[1:-1].tolist():
        painter.drawEllipse(QPointF(x, y), 2, 2)
    steps = [step for step in np.diff(positions, axis=0) if step.any()] or [np.array([1.0, 0])]
    x, y = steps[-1] / np.hypot(*steps[-1])
    painter.drawPolygon(
        polygon(positions[-1] + np.array([(5, 0), (-5, 4), (-5, -4)]) @ [[x, y], [-y, x]])
    )
    painter.setBrush(QColor(theme.canvas))
    painter.drawEllipse(QPointF(*positions[0].tolist()), 4.5, 4.5)
