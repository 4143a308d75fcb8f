"""Names on the map: of regions from afar, and of playlists up close. None overlaps another."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPixmap

from engine.model.regions import Regions, cell_of
from explorer.map.colours import Field, rgb
from explorer.map.raster import Viewport
from explorer.theme import Theme
from explorer.widgets import shortened

_FINE_FROM_SCALE = 900
_GAP = (8, 4)
_AROUND = [(x, y) for x in range(-2, 3) for y in range(-2, 3) if 0 < abs(x) + abs(y) <= 2]


@dataclass(frozen=True)
class Label:
    text: str
    size: float
    """As a share of the usual font's."""
    bold: bool
    colour: str
    halo: str

    def stamp(self, painter: QPainter, x: float, y: float, taken: list[QRectF]) -> None:
        """Draws around a centre, unless that would touch one of the `taken` areas."""
        area = QRectF(QPointF(), _extent(self))
        area.moveCenter(QPointF(x, y))
        if not any(map(area.intersects, taken)):
            taken.append(area)
            ratio = painter.device().devicePixelRatioF()
            painter.drawPixmap(area.topLeft().toPoint(), _picture(self, ratio))


def _font(label: Label) -> QFont:
    font = QFont()
    font.setPointSizeF(font.pointSizeF() * label.size)
    font.setWeight(QFont.Weight.DemiBold if label.bold else QFont.Weight.Normal)
    return font


@lru_cache(maxsize=4096)
def _extent(label: Label) -> QSizeF:
    return QFontMetricsF(_font(label)).size(0, label.text) + QSizeF(8, 6)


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
            painter.setFont(_font(label))
            painter.setPen(QColor(colour))
            painter.drawText(area, Qt.AlignmentFlag.AlignCenter, label.text)
    with QPainter(picture) as painter:
        painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_DestinationOver)
        painter.setOpacity(0.75)
        for x, y in _AROUND:
            painter.drawPixmap(x, y, halo)
    return picture


class RegionLabels:
    """Each label has a zoom from which it fits, so labels stay put while the map is dragged."""

    def __init__(self, regions: Regions, field: Field, theme: Theme) -> None:
        named = [region for region in regions.all if region.name]
        self._xy = np.array([(region.x, region.y) for region in named], np.float32).reshape(-1, 2)
        tints = 0.4 * field.reshape(-1, 3)[cell_of(self._xy)] + 0.6 * rgb(theme.text)
        colours = (QColor(*tint).name() for tint in tints.astype(int).tolist())
        self._labels = [
            Label(_broken(r.name), 1 - 0.1 * r.level, r.level == 0, colour, theme.canvas)
            for r, colour in zip(named, colours, strict=True)
        ]
        sizes = np.array([_extent(label).toTuple() for label in self._labels]).reshape(-1, 2) + _GAP
        self._from_scale = np.array([region.level * _FINE_FROM_SCALE for region in named], float)
        for i in range(1, len(named)):
            apart = np.abs(self._xy[:i] - self._xy[i]) + 1e-9
            clears = ((sizes[:i] + sizes[i]) / 2 / apart).min(axis=1)
            clashes = clears[clears > self._from_scale[:i]]
            self._from_scale[i] = clashes.max(initial=self._from_scale[i])

    def draw(self, painter: QPainter, view: Viewport, taken: list[QRectF]) -> None:
        at = view.to_pixels(self._xy)
        on_screen = ((at > -100) & (at < (view.width + 100, view.height + 100))).all(axis=1)
        for i in np.flatnonzero(on_screen & (self._from_scale <= view.scale)).tolist():
            self._labels[i].stamp(painter, at[i, 0], at[i, 1], taken)


def _broken(name: str) -> str:
    parts = [shortened(part, 24) for part in name.split(" · ")]
    return ("\n" if len(name) > 18 else " · ").join(parts)
