"""Draws every point into an image, fast enough to do it afresh for each frame.

The points are sorted from top to bottom once. A frame is cut into bands of a few rows, each of
which finds its points by bisection, adds them up in a buffer that fits the processor's cache, and
turns the sums into pixels: the more points, the more intense. Bands are shared among threads.
Points that are faded make one layer, and those that are lit another on top of it.
"""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import ArrayLike, NDArray
from scipy import ndimage

from engine.arrays import Points, even_sample
from engine.atlas.regions import REACH
from explorer.theme import THEMES, Theme

Floats = NDArray[np.float32]
Pixels = NDArray[np.uint32]
"""(height, width) as 0xffRRGGBB."""

_BAND = 16
_GLOW_GRID = 128
_FADED = 0.3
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

    def to_pixels(self, xy: NDArray[np.floating]) -> NDArray[np.float64]:
        return (xy - np.array([self.left, self.top])) * self.scale

    def to_map(self, pixels: ArrayLike) -> NDArray[np.float64]:
        return np.divide(pixels, self.scale) + np.array([self.left, self.top])


@dataclass(frozen=True)
class _Layer:
    x: Floats
    y: Floats
    codes: NDArray[np.uint8]


class Cloud:
    """Points ready to be drawn and picked. They are known by their rows in the original `xy`."""

    def __init__(self, xy: Points, theme: Theme) -> None:
        self.xy, self._theme = xy, theme
        self._rows = _rising(xy[:, 1])
        self._x, self._y = np.ascontiguousarray(xy.take(self._rows, axis=0).T)
        self._all = self._lit = _Layer(self._x, self._y, np.zeros(len(xy), np.uint8))
        self._faded: _Layer | None = None
        self.changes = 0
        self._palette = rgb(theme.accent)[None]
        self._glow: Floats | None = None

    def colour(self, codes: NDArray[np.integer], colours: Sequence[str]) -> None:
        """Gives each point one of at most 256 colours. Follow it with `light`."""
        self._all = _Layer(self._x, self._y, codes.astype(np.uint8).take(self._rows))
        self._palette = np.array(list(map(rgb, colours)))

    def light(self, lit: NDArray[np.bool_] | None) -> None:
        """Fades all other points. None fades nothing."""
        self._lit, self._faded, self._glow = self._all, None, None
        self.changes += 1
        if lit is not None:
            in_order = lit.take(self._rows)
            self._lit, self._faded = (
                _Layer(self._x.take(places), self._y.take(places), self._all.codes.take(places))
                for places in (np.flatnonzero(in_order), np.flatnonzero(~in_order))
            )

    def dot_radius(self, scale: float, count: int | None = None) -> float:
        """In logical pixels. Dots grow as they move apart."""
        spacing = scale * (np.pi / max(count or len(self.xy), 1)) ** 0.5
        return float(min(0.5 * spacing**0.53, 5))

    def draw(self, view: Viewport, strength: float = 1, into: Pixels | None = None) -> Pixels:
        """`strength` below 1 dims the points. `into` is reused if it has the right size."""
        ratio, theme = view.pixel_ratio, self._theme
        shape = round(view.height * ratio), round(view.width * ratio)
        pixels = into if into is not None and into.shape == shape else np.empty(shape, np.uint32)
        # The glow shows the lie of the land, and only blurs the view from close up.
        glow = strength * (0.2 if theme.dark else 0.16) * min(1, 900 / view.scale) ** 0.7
        radius, hottest = self.dot_radius(view.scale), 255.0 if theme.dark else 20.0
        layers = [(self._lit, self._palette, radius, strength)]
        if self._faded is not None:
            muted = 0.4 * self._palette + 0.6 * rgb(theme.faint)
            # Thirty lit points among a million must still be seen.
            larger = min(self.dot_radius(view.scale, 3 * len(self._lit.x)), radius + 1.3)
            layers = [
                (self._faded, muted, radius, _FADED),
                (self._lit, self._palette, max(radius, larger), 1),
            ]
        tints = self._glow = self._glowing() if self._glow is None else self._glow

        def paint(first_band: int) -> None:
            for number, (layer, palette, size, opacity) in enumerate(layers):
                _paint(
                    first_band, _THREADS, pixels, layer.x, layer.y, layer.codes, palette, tints,
                    rgb(theme.canvas), float(view.left), float(view.top), float(view.scale * ratio),
                    size * ratio, float(opacity), float(glow), hottest, number > 0,
                )  # fmt: skip

        list(_painters.map(paint, range(_THREADS)))
        return pixels

    def _glowing(self) -> Floats:
        """(rows, columns, 3): what the lit points add to the canvas around them."""
        lit, shape = self._lit, (_GLOW_GRID, _GLOW_GRID)
        some = even_sample(len(lit.x), 60_000)
        places = ((axis[some] + REACH) * (_GLOW_GRID / 2 / REACH) for axis in (lit.y, lit.x))
        cells = np.ravel_multi_index(tuple(axis.astype(int) for axis in places), shape, "clip")
        counts = np.bincount(cells, minlength=_GLOW_GRID**2)
        tints = (self._palette - rgb(self._theme.canvas))[lit.codes[some]]
        sums = [np.bincount(cells, tint, len(counts)) for tint in tints.T]
        # The root keeps a stack of duplicates from outshining a whole scene.
        damped = np.stack([*sums, counts], axis=1) / np.sqrt(np.maximum(counts, 1))[:, None]
        blurred = ndimage.gaussian_filter(
            damped.reshape(*shape, 4).astype(np.float32), (2.2, 2.2, 0)
        )
        haze = blurred[..., 3:]
        usual = max(np.percentile(haze, 98.5), 0.4 * haze.max(), 0.04)
        return (blurred[..., :3] / (haze + 1e-9) * np.tanh(haze / usual)).astype(np.float32)

    def inside(self, corners: NDArray[np.float64]) -> NDArray[np.bool_]:
        """Which points are within a polygon: those with an odd number of edges to their left."""
        odd = np.zeros(len(self._y), bool)
        marks = np.searchsorted(self._y, corners[:, 1].astype(np.float32)).tolist()
        for end, (x, y) in enumerate(corners.tolist()):
            before_x, before_y = corners[end - 1].tolist()
            if beside := range(*sorted((marks[end - 1], marks[end]))):
                some, slope = slice(beside.start, beside.stop), (x - before_x) / (y - before_y)
                odd[some] ^= self._x[some] > x + slope * (self._y[some] - y)
        inside = np.empty_like(odd)
        inside[self._rows] = odd
        return inside

    def within(self, left: float, top: float, right: float, bottom: float) -> NDArray[np.intp]:
        start, stop = np.searchsorted(self._y, np.array([top, bottom], np.float32))
        x = self._x[start:stop]
        return self._rows[start:stop][(x >= left) & (x <= right)]

    def nearest(
        self, x: float, y: float, reach: float, preferred: NDArray[np.bool_] | None = None
    ) -> int | None:
        rows = self.within(x - reach, y - reach, x + reach, y + reach)
        distances = np.hypot(*(self.xy[rows] - (x, y)).T)
        rows, distances = rows[distances <= reach], distances[distances <= reach]
        if preferred is not None:
            distances[preferred[rows]] -= 0.7 * reach
        return int(rows[distances.argmin()]) if len(rows) else None


def rgb(colour: str) -> Floats:
    return np.frombuffer(bytes.fromhex(colour[1:]), np.uint8).astype(np.float32)


def _rising(values: Floats) -> NDArray[np.intp]:
    """`argsort`, five times faster: each value's bits and its row are sorted as one integer."""
    bits = values.view(np.int32).astype(np.int64)
    return np.sort((bits ^ (bits >> 31 & 0x7FFFFFFF)) << 32 | np.arange(len(values))) & 0xFFFFFFFF


def warm_up() -> None:
    """Compiles the drawing code, which takes seconds the very first time. Safe in any thread."""
    Cloud(np.zeros((1, 2), np.float32), THEMES["dark"]).draw(Viewport(0, 0, 1, 2, 2))


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _paint(
    first_band: int,
    band_step: int,
    pixels: Pixels,
    xs: Floats,
    ys: Floats,
    codes: NDArray[np.uint8],
    palette: Floats,
    glow: Floats,
    canvas: Floats,
    left: float,
    top: float,
    scale: float,
    radius: float,
    strength: float,
    glow_strength: float,
    hottest: float,
    on_top: bool,
) -> None:
    height, width = pixels.shape
    sums = np.zeros((_BAND, width, 4), np.float32)
    ground = np.empty(width + 1, np.uint32)
    margin = radius + 0.5 if radius >= 0.9 else 0.0
    for band in range(first_band * _BAND, height, band_step * _BAND):
        rows = min(_BAND, height - band)
        start = _bisect(ys, top + (band - margin) / scale)
        stop = _bisect(ys, top + (band + rows + margin) / scale)
        if on_top and start == stop:
            continue
        for i in range(start, stop):
            x, y = (xs[i] - left) * scale, (ys[i] - top) * scale - band
            if x < -margin or x >= width + margin:
                continue
            if margin == 0:
                _add(sums, min(int(y), rows - 1), int(x), palette, codes[i], 3.14 * radius * radius)
                continue
            for row in range(max(0, int(y - radius)), min(rows, int(y + radius + 1))):
                room = margin * margin - (row + 0.5 - y) ** 2
                for column in range(max(0, int(x - radius)), min(width, int(x + radius + 1))):
                    cover = (room - (column + 0.5 - x) ** 2) / (2 * margin)
                    _add(sums, row, column, palette, codes[i], min(max(cover, 0.0), 1.0))
        for row in range(rows):
            if row % 2 == 0 and not on_top:
                y = top + (band + row + 1) / scale
                _ground(ground, glow, canvas, glow_strength, left, y, scale)
            behind = pixels[band + row] if on_top else ground
            _develop(pixels[band + row], sums[row], behind, strength, hottest)


@njit(cache=True, nogil=True)
def _bisect(values: Floats, wanted: float) -> int:
    # numba takes longer to compile `searchsorted` than all the rest of this file.
    low, high = 0, len(values)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if values[middle] < wanted else (low, middle)
    return low


@njit(cache=True, nogil=True, fastmath=True)
def _add(sums: Floats, row: int, column: int, palette: Floats, code: int, cover: float) -> None:
    # Unsigned indices spare numba its test for negative ones.
    y, x, i, weight = np.uint64(row), np.uint64(column), np.uint64(code), np.float32(cover)
    for channel in range(3):
        sums[y, x, channel] += weight * palette[i, channel]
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
    per_unit = _GLOW_GRID / 2 / REACH
    down = min(max((y + REACH) * per_unit - 0.5, 0.0), _GLOW_GRID - 1.001)
    above, v = int(down), down % 1
    line = np.empty((_GLOW_GRID, 3), np.float32)
    for cell in range(_GLOW_GRID):
        edge = min(1.0, min(down, _GLOW_GRID - 1.001 - down, cell, _GLOW_GRID - 1 - cell) / 3)
        for channel in range(3):
            tint = (1 - v) * glow[above, cell, channel] + v * glow[above + 1, cell, channel]
            line[cell, channel] = canvas[channel] + 0.5 + strength * edge * tint
    for column in range(0, len(ground) - 1, 2):
        across = min(
            max((left + (column + 1) / scale + REACH) * per_unit - 0.5, 0.0), _GLOW_GRID - 1.001
        )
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
            heat = 0.4 * cover * cover / (cover * cover + 90)
            behind, packed = packed, 0xFF
            for channel in range(3):
                colour = sums[column, channel] / cover
                colour += heat * (hottest - colour)
                under = behind >> (16 - 8 * channel) & 0xFF
                packed = packed << 8 | int(under + opacity * (colour - under))
                sums[column, channel] = 0
            sums[column, 3] = 0
        pixels[column] = packed
