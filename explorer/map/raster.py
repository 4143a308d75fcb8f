"""Draws every point into an image, fast enough to do it afresh for each frame.

The points are sorted from top to bottom once. A frame is cut into bands of a few rows, each of
which finds its points by bisection, adds them up in a buffer that fits the processor's cache, and
turns the sums into pixels: the more points, the more intense. Bands are shared among threads.
"""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy import ndimage

from engine.arrays import Points
from engine.model.regions import GRID, REACH, Regions, cell_of
from explorer.map.colours import colour_field, rgb
from explorer.theme import THEMES, Theme

Floats = NDArray[np.float32]
Pixels = NDArray[np.uint32]
"""(height, width) as 0xffRRGGBB."""

_BAND = 16
_THREADS = min(os.cpu_count() or 1, 8)
_painters = ThreadPoolExecutor(_THREADS, "raster")


@dataclass(frozen=True)
class Viewport:
    """A rectangle of the map, whose y runs downward, and the pixels it covers."""

    left: float
    top: float
    scale: float
    """Pixels for one unit of the map. They are logical pixels, as are the width and height."""
    width: int
    height: int
    pixel_ratio: float = 1.0

    def to_pixels(self, xy: Points) -> NDArray[np.float64]:
        return (xy - np.array([self.left, self.top])) * self.scale


class Cloud:
    """Points ready to be drawn and picked. They are known by their rows in the original `xy`."""

    def __init__(self, xy: Points, regions: Regions | None, theme: Theme) -> None:
        self.xy, self._theme = xy, theme
        self._rows = _rising(xy[:, 1])
        in_order = xy.take(self._rows, axis=0)
        self._x, self._y = np.ascontiguousarray(in_order.T)
        cells = cell_of(in_order)
        self.field = colour_field(regions, theme)
        self._colours = self.field.astype(np.uint8).reshape(-1, 3).take(cells, axis=0)
        counts = np.bincount(cells, minlength=GRID * GRID).reshape(GRID, GRID)
        haze = ndimage.gaussian_filter(np.sqrt(counts), 4.5)
        haze = np.tanh(haze / max(np.percentile(haze, 98.5), 0.012)).astype(np.float32)
        self._glow = (self.field - rgb(theme.canvas)) * haze[..., None]

    def dot_radius(self, scale: float) -> float:
        """In logical pixels. Dots grow as they move apart."""
        spacing = scale * (np.pi / max(len(self.xy), 1)) ** 0.5
        return float(min(0.5 * spacing**0.53, 5))

    def draw(self, view: Viewport, strength: float = 1, into: Pixels | None = None) -> Pixels:
        """`strength` below 1 fades the points. `into` is reused if it has the right size."""
        ratio, theme = view.pixel_ratio, self._theme
        shape = round(view.height * ratio), round(view.width * ratio)
        pixels = into if into is not None and into.shape == shape else np.empty(shape, np.uint32)
        # The glow shows the lie of the land, and only blurs the view from close up.
        glow = strength * (0.24 if theme.dark else 0.2) * min(1, 900 / view.scale) ** 0.7
        arguments = (
            pixels, self._x, self._y, self._colours, self._glow, rgb(theme.canvas),
            float(view.left), float(view.top), float(view.scale * ratio),
            self.dot_radius(view.scale) * ratio, float(strength), float(glow),
            255.0 if theme.dark else 20.0,
        )  # fmt: skip
        list(_painters.map(lambda first: _paint(first, _THREADS, *arguments), range(_THREADS)))
        return pixels

    def within(self, left: float, top: float, right: float, bottom: float) -> NDArray[np.intp]:
        start, stop = np.searchsorted(self._y, np.array([top, bottom], np.float32))
        x = self._x[start:stop]
        return self._rows[start:stop][(x >= left) & (x <= right)]

    def nearest(self, x: float, y: float, reach: float) -> int | None:
        rows = self.within(x - reach, y - reach, x + reach, y + reach)
        distances = np.hypot(*(self.xy[rows] - (x, y)).T)
        return int(rows[distances.argmin()]) if (distances <= reach).any() else None


def _rising(values: Floats) -> NDArray[np.intp]:
    """`argsort`, five times faster: each value's bits and its row are sorted as one integer."""
    bits = values.view(np.int32).astype(np.int64)
    return np.sort((bits ^ (bits >> 31 & 0x7FFFFFFF)) << 32 | np.arange(len(values))) & 0xFFFFFFFF


def warm_up() -> None:
    """Compiles the drawing code, which takes seconds the very first time. Safe in any thread."""
    Cloud(np.zeros((1, 2), np.float32), None, THEMES["dark"]).draw(Viewport(0, 0, 1, 2, 2))


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _paint(
    first_band: int,
    band_step: int,
    pixels: Pixels,
    xs: Floats,
    ys: Floats,
    colours: NDArray[np.uint8],
    glow: Floats,
    canvas: Floats,
    left: float,
    top: float,
    scale: float,
    radius: float,
    strength: float,
    glow_strength: float,
    hottest: float,
) -> None:
    height, width = pixels.shape
    sums = np.zeros((_BAND, width, 4), np.float32)
    ground = np.empty(width + 1, np.uint32)
    margin = radius + 0.5 if radius >= 0.9 else 0.0
    for band in range(first_band * _BAND, height, band_step * _BAND):
        rows = min(_BAND, height - band)
        start = _bisect(ys, top + (band - margin) / scale)
        stop = _bisect(ys, top + (band + rows + margin) / scale)
        for i in range(start, stop):
            x, y = (xs[i] - left) * scale, (ys[i] - top) * scale - band
            if x < -margin or x >= width + margin:
                continue
            if margin == 0:
                _add(sums, min(int(y), rows - 1), int(x), colours, i, 3.14 * radius * radius)
                continue
            for row in range(max(0, int(y - radius)), min(rows, int(y + radius + 1))):
                room = margin * margin - (row + 0.5 - y) ** 2
                for column in range(max(0, int(x - radius)), min(width, int(x + radius + 1))):
                    cover = (room - (column + 0.5 - x) ** 2) / (2 * margin)
                    _add(sums, row, column, colours, i, min(max(cover, 0.0), 1.0))
        for row in range(rows):
            if row % 2 == 0:
                y = top + (band + row + 1) / scale
                _ground(ground, glow, canvas, glow_strength, left, y, scale)
            _develop(pixels[band + row], sums[row], ground, strength, hottest)


@njit(cache=True, nogil=True)
def _bisect(values: Floats, wanted: float) -> int:
    # numba takes longer to compile `searchsorted` than all the rest of this file.
    low, high = 0, len(values)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if values[middle] < wanted else (low, middle)
    return low


@njit(cache=True, nogil=True, fastmath=True)
def _add(
    sums: Floats, row: int, column: int, colours: NDArray[np.uint8], point: int, cover: float
) -> None:
    # Unsigned indices spare numba its test for negative ones.
    y, x, i, weight = np.uint64(row), np.uint64(column), np.uint64(point), np.float32(cover)
    for channel in range(3):
        sums[y, x, channel] += weight * np.float32(colours[i, channel])
    sums[y, x, 3] += weight


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _ground(
    ground: Pixels,
    glow: Floats,
    canvas: Floats,
    strength: float,
    left: float,
    y: float,
    scale: float,
) -> None:
    """One row of the background with its glow. It is smooth, so every other pixel will do."""
    per_unit = GRID / 2 / REACH
    down = min(max((y + REACH) * per_unit - 0.5, 0.0), GRID - 1.001)
    above, v = int(down), down % 1
    line = np.empty((GRID, 3), np.float32)
    for cell in range(GRID):
        edge = min(1.0, min(down, GRID - 1.001 - down, cell, GRID - 1 - cell) / 6)
        for channel in range(3):
            tint = (1 - v) * glow[above, cell, channel] + v * glow[above + 1, cell, channel]
            line[cell, channel] = canvas[channel] + 0.5 + strength * edge * tint
    for column in range(0, len(ground) - 1, 2):
        across = min(max((left + (column + 1) / scale + REACH) * per_unit - 0.5, 0.0), GRID - 1.001)
        before = np.uint64(across)
        u, after, packed = np.float32(across - before), before + np.uint64(1), 0xFF
        for channel in range(3):
            near = line[before, channel]
            packed = packed << 8 | int(near + u * (line[after, channel] - near))
        ground[column] = ground[column + 1] = packed


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _develop(pixels: Pixels, sums: Floats, ground: Pixels, strength: float, hottest: float) -> None:
    """Turns one row of sums into pixels, and clears it for the next band."""
    for column in range(len(pixels)):
        cover, packed = sums[column, 3], ground[column]
        if cover > 0:
            opacity = strength * min(1.0, 1.15 * cover / (cover + 0.4))
            heat = 0.6 * cover * cover / (cover * cover + 90)
            behind, packed = packed, 0xFF
            for channel in range(3):
                colour = sums[column, channel] / cover
                colour += heat * (hottest - colour)
                under = behind >> (16 - 8 * channel) & 0xFF
                packed = packed << 8 | int(under + opacity * (colour - under))
                sums[column, channel] = 0
            sums[column, 3] = 0
        pixels[column] = packed
