"""The icons of the buttons in a list's rows. They are polylines, so that they need no font."""

from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

ICON_SIZE = 22
_STROKES: dict[str, list[list[tuple[float, float]]]] = {
    "listen": [[(-3, -5), (5, 0), (-3, 5), (-3, -5)]],
    "keep": [[(-5, 0), (-1.5, 4), (5, -4)]],
    "pin": [
        [(-3, -6), (3, -6), (2, -2), (4.5, 1.5), (-4.5, 1.5), (-2, -2), (-3, -6)], [(0, 2), (0, 7)],
    ],
    "reject": [[(-4, -4), (4, 4)], [(-4, 4), (4, -4)]],
    "add": [[(-5, 0), (5, 0)], [(0, -5), (0, 5)]],
    "page": [[(-2, -4), (2, 0), (-2, 4)]],
}  # fmt: skip


def draw_icon(painter: QPainter, name: str, area: QRect, colour: str) -> None:
    painter.setPen(
        QPen(QColor(colour), 1.6, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin)
    )
    for stroke in _STROKES[name]:
        painter.drawPolyline([QRectF(area).center() + QPointF(x, y) for x, y in stroke])
