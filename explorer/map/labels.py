"""Text on the map, and the names of dots that it shows from close up."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPixmap

from engine.arrays import Indices
from explorer.map.raster import PointCloud, Viewport

_NAME_CELL = np.array([190, 64])
_FEW_DOTS = 60
"""A map of so few needs no grid: each is named if there is room."""
_HALO_OFFSETS = [(x, y) for x in range(-2, 3) for y in range(-2, 3) if 0 < abs(x) + abs(y) <= 2]

Name = tuple[str, str]
"""A dot's name, and a second line for it or ""."""


@dataclass(frozen=True)
class Label:
    text: str
    size: float
    """Relative to the default font size."""
    bold: bool
    colour: str
    halo: str
    """The colour of the outline that keeps the text legible over the points."""
    below: str = ""
    """A second line, in smaller type."""

    @property
    def extent(self) -> QSizeF:
        return _extent(self)

    def draw(self, painter: QPainter, x: float, y: float, occupied: list[QRectF]) -> QRectF | None:
        """Draws centred on (x, y) and returns the area, unless that overlaps an `occupied` one."""
        area = QRectF(QPointF(), _extent(self))
        area.moveCenter(QPointF(x, y))
        if any(map(area.intersects, occupied)):
            return None
        ratio = painter.device().devicePixelRatioF()
        painter.drawPixmap(area.topLeft().toPoint(), _render(self, ratio))
        return area


def _lines(label: Label) -> list[tuple[str, QFont]]:
    lines = []
    for text, size, bold in ((label.text, label.size, label.bold), (label.below, 0.8, False)):
        font = QFont()
        font.setPointSizeF(font.pointSizeF() * size)
        font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
        lines += [(text, font)] * bool(text)
    return lines


@lru_cache(maxsize=4096)
def _extent(label: Label) -> QSizeF:
    sizes = [QFontMetricsF(font).size(0, text) for text, font in _lines(label)]
    width = max((size.width() for size in sizes), default=0)
    return QSizeF(width + 8, sum(size.height() for size in sizes) + 6)


@lru_cache(maxsize=1024)
def _render(label: Label, ratio: float) -> QPixmap:
    """Text is slow to draw, so each label is rendered once and cached."""
    area = QRectF(QPointF(), _extent(label))
    halo = QPixmap(math.ceil(area.width() * ratio), math.ceil(area.height() * ratio))
    halo.setDevicePixelRatio(ratio)
    halo.fill(Qt.GlobalColor.transparent)
    rendered = halo.copy()
    for pixmap, colour in ((halo, label.halo), (rendered, label.colour)):
        with QPainter(pixmap) as painter:
            painter.setPen(QColor(colour))
            edges = (Qt.AlignmentFlag.AlignTop, Qt.AlignmentFlag.AlignBottom)
            for (text, font), edge in zip(_lines(label), edges, strict=False):
                painter.setFont(font)
                painter.drawText(
                    area.adjusted(0, 3, 0, -3), Qt.AlignmentFlag.AlignHCenter | edge, text
                )
    with QPainter(rendered) as painter:
        painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_DestinationOver)
        painter.setOpacity(0.75)
        for x, y in _HALO_OFFSETS:
            painter.drawPixmap(x, y, halo)
    return rendered


def draw_dot_names(
    painter: QPainter,
    view: Viewport,
    cloud: PointCloud,
    labels_of: Callable[[Indices], list[Label]],
    occupied: list[QRectF],
) -> None:
    """Names at most one dot in each cell of a grid that is fixed to the map.

    A name is dropped if an earlier one is too close. Neither rule depends on the edges of the view,
    so the names stay put while the map is dragged.
    """
    if len(cloud.xy) <= _FEW_DOTS:
        _draw_all_names(painter, view, cloud, labels_of(np.arange(len(cloud.xy))), occupied)
        return
    cell, corner = _NAME_CELL / view.scale, np.array([view.left, view.top])
    low = (np.floor(corner / cell) - 3) * cell
    high = (np.ceil((corner + np.array([view.width, view.height]) / view.scale) / cell) + 3) * cell
    rows = np.sort(cloud.rows_in_box(*low, *high))
    cells = np.floor(cloud.xy[rows] / cell).astype(np.int64) @ [1, 1 << 24]
    rows = np.sort(rows[np.unique(cells, return_index=True)[1]])
    labels = labels_of(rows)
    sizes = np.array([_extent(label).toTuple() for label in labels]).reshape(-1, 2)
    positions = view.to_pixels(cloud.xy[rows])
    positions[:, 1] += cloud.dot_radius(view.scale) + sizes[:, 1] / 2 - 1
    texts = np.unique([label.text for label in labels], return_inverse=True)[1]
    clearance = np.where(
        (texts == texts[:, None])[..., None], 2 * _NAME_CELL, (sizes + sizes[:, None]) / 2
    )
    hidden = np.tril((np.abs(positions - positions[:, None]) < clearance).all(axis=2), -1).any(
        axis=1
    )
    for i in np.flatnonzero(
        ~hidden
        & ((positions > -sizes) & (positions - sizes < (view.width, view.height))).all(axis=1)
    ):
        labels[i].draw(painter, positions[i, 0], positions[i, 1], occupied)


def _draw_all_names(
    painter: QPainter,
    view: Viewport,
    cloud: PointCloud,
    labels: list[Label],
    occupied: list[QRectF],
) -> None:
    """Puts each name on the first side of its dot where it hides no dot and no other name."""
    positions, radius = view.to_pixels(cloud.xy).tolist(), cloud.dot_radius(view.scale)
    taken = [*occupied, *(QRectF(x - 1, y - 1, 2, 2) for x, y in positions)]
    for label, (x, y) in zip(labels, positions, strict=True):
        across, down = label.extent.width() / 2 + radius, label.extent.height() / 2 + radius
        for dx, dy in ((0, down), (0, -down), (across, 0), (-across, 0)):
            if area := label.draw(painter, x + dx, y + dy, taken):
                taken.append(area)
                break
