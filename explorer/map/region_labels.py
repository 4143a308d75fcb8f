"""Places the names of regions without overlap. Each gets a fixed position and a minimum zoom, so
none moves or flickers as the map is dragged.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from engine.atlas import Region, Sheet, cell_of
from explorer.map.labels import Label
from explorer.map.raster import Viewport, rgb
from explorer.theme import Theme
from explorer.widgets import truncate

_SIZES = (1.12, 0.92, 0.86)
_MIN_SCALES = (0, 330, 1100)
_GAPS = ((4, -1), (26, 18), (26, 18))
_SMALL_MAP_SCALE = 230
"""The scale of the whole map on a small screen, where every broad name should fit."""
_OFFSETS = np.mgrid[-8:9, -8:9].reshape(2, -1).T * 0.025
_OFFSETS = _OFFSETS[np.argsort(np.hypot(*_OFFSETS.T), stable=True)]
_NEAR_OFFSET = 0.08


class RegionLabels:
    """Greedy placement: top-level names first, then their artists, then the finer levels."""

    def __init__(self, sheet: Sheet, colours: Sequence[str], theme: Theme) -> None:
        regions = sheet.regions
        self._regions, self._colours, self._theme = regions, colours, theme
        broad = sum(region.level == 0 for region in regions)
        self._full = [_label(regions[i], colours[i], theme) for i in range(broad)]
        self._short = [replace(label, below="") for label in self._full]
        self._xy = np.array([(region.x, region.y) for region in regions], np.float32)
        self._sizes = np.zeros((len(regions), 2))
        self._sizes[:broad] = [label.extent.toTuple() for label in self._short]
        self._min_scale, self._full_min_scale = np.full((2, len(regions)), np.inf)

        # A small region has few positions for its label, so it is placed first.
        for i in reversed(range(broad)):
            candidates = self._xy[i] + _OFFSETS
            inside = sheet.borders.cells[0].ravel()[cell_of(candidates)] == i
            candidates = candidates[inside | (np.hypot(*_OFFSETS.T) < _NEAR_OFFSET)]
            scales = self._min_scale_at(candidates, self._sizes[i], 0)
            best = np.maximum(scales, _SMALL_MAP_SCALE).argmin()
            self._xy[i], self._min_scale[i] = candidates[best], scales[best]
        for i in range(broad):
            short_scale, self._min_scale[i] = self._min_scale[i], np.inf
            size = np.array(self._full[i].extent.toTuple())
            self._full_min_scale[i] = self._min_scale_at(self._xy[i, None], size, 0)[0]
            self._sizes[i], self._min_scale[i] = size, short_scale

    def _place_finer(self, scale: float) -> None:
        """There are hundreds, so a level is placed only once the zoom first reaches it."""
        for i in range(len(self._short), len(self._regions)):
            region = self._regions[i]
            if scale < (level_scale := _MIN_SCALES[region.level]):
                return
            self._short.append(_label(region, self._colours[i], self._theme))
            self._sizes[i] = self._short[i].extent.toTuple()
            fits = self._min_scale_at(self._xy[i, None], self._sizes[i], region.level)[0]
            self._min_scale[i] = max(level_scale * (2.5 if region.numbered else 1), fits)

    def _min_scale_at(
        self, candidates: NDArray[np.floating], size: NDArray[np.float64], level: int
    ) -> NDArray[np.float64]:
        """For each candidate position, the scale from which a label there overlaps no other."""
        clearance = (self._sizes + size) / 2 + _GAPS[level]
        x_scale, y_scale = (
            clearance[:, a] / (np.abs(self._xy[:, a] - candidates[:, a, None]) + 1e-9)
            for a in (0, 1)
        )
        separating_scale = np.minimum(x_scale, y_scale)
        return np.max(separating_scale, axis=1, where=separating_scale > self._min_scale, initial=0)

    def draw(self, painter: QPainter, view: Viewport, occupied: list[QRectF]) -> dict[int, QRectF]:
        """Returns the area of each label that it drew, by region."""
        self._place_finer(view.scale)
        positions = view.to_pixels(self._xy)
        on_screen = ((positions > -150) & (positions < (view.width + 150, view.height + 150))).all(
            axis=1
        )
        areas = {}
        for i in np.flatnonzero(on_screen & (self._min_scale <= view.scale)).tolist():
            label = self._full[i] if view.scale >= self._full_min_scale[i] else self._short[i]
            if area := label.draw(painter, positions[i, 0], positions[i, 1], occupied):
                areas[i] = area
        return areas


def tinted(tint: str, theme: Theme) -> str:
    """The text's colour, mixed with `tint`."""
    return QColor(*(0.35 * rgb(tint) + 0.65 * rgb(theme.text)).astype(int).tolist()).name()


def _label(region: Region, tint: str, theme: Theme) -> Label:
    colour = tinted(tint, theme)
    parts = [truncate(part, 32) for part in region.name.split(" · ")]
    text, broad = ("\n" if len(region.name) > 18 else " · ").join(parts), region.level == 0
    below = region.artists if len(region.artists) <= 28 else region.artists.partition(", ")[0]
    return Label(
        text, _SIZES[region.level], broad, colour, theme.canvas, truncate(below, 28) * broad
    )
