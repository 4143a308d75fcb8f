"""Text on the map, and the names of playlists that it shows from close up."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPixmap

from explorer.map.raster import Cloud, Viewport

_NAME_CELL = np.array([190, 64])
_AROUND = [(x, y) for x in range(-2, 3) for y in range(-2, 3) if 0 < abs(x) + abs(y) <= 2]


@dataclass(frozen=True)
class Label:
    text: str
    size: float
    """As a share of the usual font's."""
    bold: bool
    colour: str
    halo: str
    below: str = ""
    """A second line, in smaller type."""

    @property
    def extent(self) -> QSizeF:
        return _extent(self)

    def stamp(self, painter: QPainter, x: float, y: float, taken: list[QRectF]) -> QRectF | None:
        """Draws around a centre, unless that would touch one of the `taken` areas."""
        area = QRectF(QPointF(), _extent(self))
        area.moveCenter(QPointF(x, y))
        if any(map(area.intersects, taken)):
            return None
        ratio = painter.device().devicePixelRatioF()
        painter.drawPixmap(area.topLeft().toPoint(), _picture(self, ratio))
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
def _picture(label: Label, ratio: float) -> QPixmap:
    """Text is slow to draw, so each label is drawn once and then copied."""
    area = QRectF(QPointF(), _extent(label))
    halo = QPixmap(math.ceil(area.width() * ratio), math.ceil(area.height() * ratio))
    halo.setDevicePixelRatio(ratio)
    halo.fill(Qt.GlobalColor.transparent)
    picture = halo.copy()
    for pixmap, colour in ((halo, label.halo), (picture, label.colour)):
        with QPainter(pixmap) as painter:
            painter.setPen(QColor(colour))
            edges = (Qt.AlignmentFlag.AlignTop, Qt.AlignmentFlag.AlignBottom)
            for (text, font), edge in zip(_lines(label), edges, strict=False):
                painter.setFont(font)
                painter.drawText(
                    area.adjusted(0, 3, 0, -3), Qt.AlignmentFlag.AlignHCenter | edge, text
                )
    with QPainter(picture) as painter:
        painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_DestinationOver)
        painter.setOpacity(0.75)
        for x, y in _AROUND:
            painter.drawPixmap(x, y, halo)
    return picture


def draw_playlist_names(
    painter: QPainter,
    view: Viewport,
    cloud: Cloud,
    labels_of: Callable[[NDArray[np.intp]], list[Label]],
    taken: list[QRectF],
) -> None:
    """One playlist in each cell of a grid that is fixed to the map may show its name.

    It does so unless an earlier one is too close. Neither rule looks at the edges of the view, so
    the names stay put while the map is dragged.
    """
    cell, corner = _NAME_CELL / view.scale, np.array([view.left, view.top])
    low = (np.floor(corner / cell) - 3) * cell
    high = (np.ceil((corner + np.array([view.width, view.height]) / view.scale) / cell) + 3) * cell
    rows = np.sort(cloud.within(*low, *high))
    cells = np.floor(cloud.xy[rows] / cell).astype(np.int64) @ [1, 1 << 24]
    rows = np.sort(rows[np.unique(cells, return_index=True)[1]])
    labels = labels_of(rows)
    at = view.to_pixels(cloud.xy[rows]) + np.array([0, cloud.dot_radius(view.scale) + 10])
    sizes = np.array([_extent(label).toTuple() for label in labels]).reshape(-1, 2)
    texts = np.unique([label.text for label in labels], return_inverse=True)[1]
    room = np.where(
        (texts == texts[:, None])[..., None], 2 * _NAME_CELL, (sizes + sizes[:, None]) / 2
    )
    hidden = np.tril((np.abs(at - at[:, None]) < room).all(axis=2), -1).any(axis=1)
    for i in np.flatnonzero(
        ~hidden & ((at > -sizes) & (at - sizes < (view.width, view.height))).all(axis=1)
    ):
        labels[i].stamp(painter, at[i, 0], at[i, 1], taken)
