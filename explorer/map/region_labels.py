"""The names of regions. Each has a zoom from which it fits, so none moves as the map is dragged."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from engine.atlas.regions import Region, cell_of
from engine.atlas.sheet import Sheet
from explorer.map.labels import Label
from explorer.map.raster import Viewport, rgb
from explorer.theme import Theme
from explorer.widgets import shortened

Numbers = NDArray[np.float64]

_SIZES = (1.12, 0.92, 0.86)
_FROM_SCALES = (0, 330, 1100)
_GAPS = ((4, -1), (26, 18), (26, 18))
_SMALL_MAP = 230
"""The scale of the whole map on a small screen, where every broad name should fit."""
_STEPS = np.mgrid[-8:9, -8:9].reshape(2, -1).T * 0.025
_STEPS = _STEPS[np.argsort(np.hypot(*_STEPS.T), stable=True)]
_NEAR = 0.08


class RegionLabels:
    """Broad names come first, then the artists below them, and then the finer names."""

    def __init__(self, sheet: Sheet, tints: Sequence[str], theme: Theme) -> None:
        regions = sheet.regions
        self._regions, self._tints, self._theme = regions, tints, theme
        broad = sum(region.level == 0 for region in regions)
        self._full = [_label(regions[i], tints[i], theme) for i in range(broad)]
        self._short = [replace(label, below="") for label in self._full]
        self._xy = np.array([(region.x, region.y) for region in regions], np.float32)
        self._sizes = np.zeros((len(regions), 2))
        self._sizes[:broad] = [label.extent.toTuple() for label in self._short]
        self._from_scale, self._full_from_scale = np.full((2, len(regions)), np.inf)

        # A small region has little room for its name, so it chooses first.
        for i in reversed(range(broad)):
            places = self._xy[i] + _STEPS
            inside = sheet.borders.cells[0].ravel()[cell_of(places)] == i
            places = places[inside | (np.hypot(*_STEPS.T) < _NEAR)]
            scales = self._fits_from(places, self._sizes[i], 0)
            best = np.maximum(scales, _SMALL_MAP).argmin()
            self._xy[i], self._from_scale[i] = places[best], scales[best]
        for i in range(broad):
            own, self._from_scale[i] = self._from_scale[i], np.inf
            size = np.array(self._full[i].extent.toTuple())
            self._full_from_scale[i] = self._fits_from(self._xy[i, None], size, 0)[0]
            self._sizes[i], self._from_scale[i] = size, own

    def _place_finer(self, scale: float) -> None:
        """There are hundreds, so each level waits for the zoom at which it may first show."""
        for i in range(len(self._short), len(self._regions)):
            region = self._regions[i]
            if scale < (least := _FROM_SCALES[region.level]):
                return
            self._short.append(_label(region, self._tints[i], self._theme))
            self._sizes[i] = self._short[i].extent.toTuple()
            fits = self._fits_from(self._xy[i, None], self._sizes[i], region.level)[0]
            self._from_scale[i] = max(least * (2.5 if region.numbered else 1), fits)

    def _fits_from(self, places: NDArray[np.floating], size: Numbers, level: int) -> Numbers:
        """For each place, the zoom from which a label there touches none that is shown."""
        room = (self._sizes + size) / 2 + _GAPS[level]
        across, down = (
            room[:, a] / (np.abs(self._xy[:, a] - places[:, a, None]) + 1e-9) for a in (0, 1)
        )
        clears = np.minimum(across, down)
        return np.max(clears, axis=1, where=clears > self._from_scale, initial=0)

    def draw(self, painter: QPainter, view: Viewport, taken: list[QRectF]) -> dict[int, QRectF]:
        """Returns where each region's name now stands."""
        self._place_finer(view.scale)
        at = view.to_pixels(self._xy)
        on_screen = ((at > -150) & (at < (view.width + 150, view.height + 150))).all(axis=1)
        areas = {}
        for i in np.flatnonzero(on_screen & (self._from_scale <= view.scale)).tolist():
            label = self._full[i] if view.scale >= self._full_from_scale[i] else self._short[i]
            if area := label.stamp(painter, at[i, 0], at[i, 1], taken):
                areas[i] = area
        return areas


def _label(region: Region, tint: str, theme: Theme) -> Label:
    colour = QColor(*(0.35 * rgb(tint) + 0.65 * rgb(theme.text)).astype(int).tolist()).name()
    parts = [shortened(part, 32) for part in region.name.split(" · ")]
    text, broad = ("\n" if len(region.name) > 18 else " · ").join(parts), region.level == 0
    below = region.artists if len(region.artists) <= 28 else region.artists.partition(", ")[0]
    return Label(
        text, _SIZES[region.level], broad, colour, theme.canvas, shortened(below, 28) * broad
    )
