"""Names on the map: of regions from afar, and of playlists up close. None overlaps another."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPixmap

from engine.model.regions import Regions, cell_of
from explorer.map.colours import Field, rgb
from explorer.map.raster import Viewport
from explorer.theme import Theme
from explorer.widgets import shortened

_FINE_FROM_SCALE = 900
_GAP = (10, 8)


@lru_cache(maxsize=2048)
def lettering(text: str, size: float, bold: bool, colour: str, halo: str, ratio: float) -> QPixmap:
    """Centred text with a halo. Drawing it once leaves a frame only pictures to copy."""
    font = QFont()
    font.setPointSizeF(font.pointSizeF() * size)
    font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    area = QRectF(QPointF(), QFontMetricsF(font).size(0, text)).adjusted(0, 0, 8, 6)
    pixmap = QPixmap(math.ceil(area.width() * ratio), math.ceil(area.height() * ratio))
    pixmap.setDevicePixelRatio(ratio)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setFont(font)
        painter.setPen(QColor(halo))
        painter.setOpacity(0.55)
        for angle in np.linspace(0, 2 * np.pi, 10, endpoint=False):
            around = area.translated(1.7 * np.cos(angle), 1.7 * np.sin(angle))
            painter.drawText(around, Qt.AlignmentFlag.AlignCenter, text)
        painter.setOpacity(1)
        painter.setPen(QColor(colour))
        painter.drawText(area, Qt.AlignmentFlag.AlignCenter, text)
    return pixmap


def stamp(painter: QPainter, pixmap: QPixmap, x: float, y: float, taken: list[QRectF]) -> None:
    """Draws around a centre, unless that would touch one of the `taken` areas."""
    area = QRectF(QPointF(), pixmap.deviceIndependentSize())
    area.moveCenter(QPointF(x, y))
    if not any(map(area.intersects, taken)):
        taken.append(area)
        painter.drawPixmap(area.topLeft().toPoint(), pixmap)


class RegionLabels:
    """Each label has a zoom from which it fits, so labels stay put while the map is dragged."""

    def __init__(self, regions: Regions, field: Field, theme: Theme) -> None:
        named = [region for region in regions.all if region.name]
        self._halo = theme.canvas
        self._xy = np.array([(region.x, region.y) for region in named], np.float32).reshape(-1, 2)
        tints = 0.4 * field.reshape(-1, 3)[cell_of(self._xy)] + 0.6 * rgb(theme.text)
        broad = np.array([region.level == 0 for region in named], bool)
        self._styles = [
            (_broken(region.name), 1.0 if is_broad else 0.9, bool(is_broad), QColor(*tint).name())
            for region, is_broad, tint in zip(named, broad, tints.astype(int).tolist(), strict=True)
        ]
        metrics = QFontMetricsF(QFont())
        sizes = np.array([metrics.size(0, text).toTuple() for text, *_ in self._styles])
        sizes = 1.1 * sizes.reshape(-1, 2) + _GAP
        self._from_scale = np.where(broad, 0.0, _FINE_FROM_SCALE)
        for i in range(1, len(named)):
            apart = np.abs(self._xy[:i] - self._xy[i]) + 1e-9
            clears = ((sizes[:i] + sizes[i]) / 2 / apart).min(axis=1)
            clashes = clears[clears > self._from_scale[:i]]
            self._from_scale[i] = clashes.max(initial=self._from_scale[i])

    def draw(self, painter: QPainter, view: Viewport, taken: list[QRectF]) -> None:
        at = view.to_pixels(self._xy)
        on_screen = ((at > -100) & (at < (view.width + 100, view.height + 100))).all(axis=1)
        for i in np.flatnonzero(on_screen & (self._from_scale <= view.scale)):
            pixmap = lettering(*self._styles[i], self._halo, view.pixel_ratio)
            stamp(painter, pixmap, at[i, 0], at[i, 1], taken)


def _broken(name: str) -> str:
    parts: Sequence[str] = [shortened(part, 24) for part in name.split(" · ")]
    return ("\n" if len(name) > 18 else " · ").join(parts)
