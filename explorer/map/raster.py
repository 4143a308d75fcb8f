"""A point rasteriser that is fast enough to redraw a million points for each frame.

The points are sorted by y once. A frame is cut into bands of a few rows, which are shared among
threads. Each band finds its points by binary search, accumulates their colour and coverage in a
buffer that fits the processor's cache, and composites that over the background: the more points,
the more intense. Faded points make one layer, and highlighted ones a second on top of it.
"""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import ArrayLike, NDArray
from scipy import ndimage

from engine.arrays import Mask, Points, even_sample
from engine.atlas import GRID_EXTENT
from explorer.theme import THEMES, Theme

Float32Array = NDArray[np.float32]
Pixels = NDArray[np.uint32]
"""(height, width) as 0xffRRGGBB."""

_BAND_ROWS = 16
_GLOW_GRID = 128
_FADED_OPACITY = 0.3
_THREADS = min(os.cpu_count() or 1, 8)
_executor = ThreadPoolExecutor(_THREADS, "raster")


@dataclass(frozen=True)
class Viewport:
    """A rectangle of the map, whose y runs downward, and the pixels it covers."""

    left: float
    top: float
    scale: float
    """Pixels per map unit. They are logical pixels, as are the width and height."""
    width: int
    height: int
    pixel_ratio: float = 1.0

    def to_pixels(self, xy: NDArray[np.floating]) -> NDArray[np.float64]:
        return (xy - np.array([self.left, self.top])) * self.scale

    def to_map(self, pixels: ArrayLike) -> NDArray[np.float64]:
        return np.divide(pixels, self.scale) + np.array([self.left, self.top])


@dataclass(frozen=True)
class _Layer:
    x: Float32Array
    y: Float32Array
    codes: NDArray[np.uint8]


class PointCloud:
    """Draws and hit-tests points, which are identified by their rows in `xy`."""

    def __init__(self, xy: Points, theme: Theme) -> None:
        self.xy, self._theme = xy, theme
        self._order = _argsort(xy[:, 1])
        self._x, self._y = np.ascontiguousarray(xy.take(self._order, axis=0).T)
        self._all = self._highlighted = _Layer(self._x, self._y, np.zeros(len(xy), np.uint8))
        self._faded: _Layer | None = None
        self.revision = 0
        self._palette = rgb(theme.accent)[None]
        self._glow: Float32Array | None = None

    def set_colours(self, codes: NDArray[np.integer], colours: Sequence[str]) -> None:
        """Gives each point one of at most 256 colours. Takes effect at the next `highlight`."""
        self._all = _Layer(self._x, self._y, codes.astype(np.uint8).take(self._order))
        self._palette = np.array(list(map(rgb, colours)))

    def highlight(self, mask: Mask | None) -> None:
        """Fades the points outside `mask`. None fades nothing."""
        self._highlighted, self._faded, self._glow = self._all, None, None
        self.revision += 1
        if mask is not None:
            sorted_mask = mask.take(self._order)
            self._highlighted, self._faded = (
                _Layer(self._x.take(indices), self._y.take(indices), self._all.codes.take(indices))
                for indices in (np.flatnonzero(sorted_mask), np.flatnonzero(~sorted_mask))
            )

    def dot_radius(self, scale: float, count: int | None = None) -> float:
        """In logical pixels. Dots grow as they move apart."""
        spacing = scale * (np.pi / max(count or len(self.xy), 1)) ** 0.5
        return float(min(0.5 * spacing**0.53, 5))

    def draw(self, view: Viewport, opacity: float = 1, into: Pixels | None = None) -> Pixels:
        """An `opacity` below 1 dims the points. `into` is reused if it has the right size."""
        ratio, theme = view.pixel_ratio, self._theme
        shape = round(view.height * ratio), round(view.width * ratio)
        pixels = into if into is not None and into.shape == shape else np.empty(shape, np.uint32)
        # The glow shows the overall density. From close up it would only blur the view.
        glow = opacity * (0.2 if theme.dark else 0.16) * min(1, 900 / view.scale) ** 0.7
        radius, saturated = self.dot_radius(view.scale), 255.0 if theme.dark else 20.0
        layers = [(self._highlighted, self._palette, radius, opacity)]
        if self._faded is not None:
            muted = 0.4 * self._palette + 0.6 * rgb(theme.faint)
            # Thirty highlighted points among a million must still be visible.
            larger = min(self.dot_radius(view.scale, 3 * len(self._highlighted.x)), radius + 1.3)
            layers = [
                (self._faded, muted, radius, _FADED_OPACITY),
                (self._highlighted, self._palette, max(radius, larger), 1),
            ]
        tints = self._glow = self._compute_glow() if self._glow is None else self._glow

        def paint(first_band: int) -> None:
            for number, (layer, palette, size, alpha) in enumerate(layers):
                _paint(
                    first_band, _THREADS, pixels, layer.x, layer.y, layer.codes, palette, tints,
                    rgb(theme.canvas), float(view.left), float(view.top), float(view.scale * ratio),
                    size * ratio, float(alpha), float(glow), saturated, number > 0,
                )  # fmt: skip

        list(_executor.map(paint, range(_THREADS)))
        return pixels

    def _compute_glow(self) -> Float32Array:
        """(rows, columns, 3): the blurred colour that highlighted points add to the canvas."""
        layer, shape = self._highlighted, (_GLOW_GRID, _GLOW_GRID)
        subset = even_sample(len(layer.x), 60_000)
        coordinates = (
            (axis[subset] + GRID_EXTENT) * (_GLOW_GRID / 2 / GRID_EXTENT)
            for axis in (layer.y, layer.x)
        )
        cells = np.ravel_multi_index(tuple(axis.astype(int) for axis in coordinates), shape, "clip")
        counts = np.bincount(cells, minlength=_GLOW_GRID**2)
        tints = (self._palette - rgb(self._theme.canvas))[layer.codes[subset]]
        sums = [np.bincount(cells, tint, len(counts)) for tint in tints.T]
        # The square root keeps a stack of duplicates from outshining a whole cluster.
        damped = np.stack([*sums, counts], axis=1) / np.sqrt(np.maximum(counts, 1))[:, None]
        blurred = ndimage.gaussian_filter(
            damped.reshape(*shape, 4).astype(np.float32), (2.2, 2.2, 0)
        )
        density = blurred[..., 3:]
        reference = max(np.percentile(density, 98.5), 0.4 * density.max(), 0.04)
        return (blurred[..., :3] / (density + 1e-9) * np.tanh(density / reference)).astype(
            np.float32
        )

    def in_polygon(self, corners: NDArray[np.float64]) -> Mask:
        """Which points are inside the polygon of (n, 2) `corners`, by the even-odd rule."""
        odd = np.zeros(len(self._y), bool)
        corner_ranks = np.searchsorted(self._y, corners[:, 1].astype(np.float32)).tolist()
        for end, (x, y) in enumerate(corners.tolist()):
            before_x, before_y = corners[end - 1].tolist()
            if spanned := range(*sorted((corner_ranks[end - 1], corner_ranks[end]))):
                subset, slope = slice(spanned.start, spanned.stop), (x - before_x) / (y - before_y)
                odd[subset] ^= self._x[subset] > x + slope * (self._y[subset] - y)
        mask = np.empty_like(odd)
        mask[self._order] = odd
        return mask

    def rows_in_box(self, left: float, top: float, right: float, bottom: float) -> NDArray[np.intp]:
        start, stop = np.searchsorted(self._y, np.array([top, bottom], np.float32))
        x = self._x[start:stop]
        return self._order[start:stop][(x >= left) & (x <= right)]

    def nearest(
        self, x: float, y: float, radius: float, preferred: Mask | None = None
    ) -> int | None:
        """The row of the nearest point within `radius`. `preferred` points count as nearer."""
        rows = self.rows_in_box(x - radius, y - radius, x + radius, y + radius)
        distances = np.hypot(*(self.xy[rows] - (x, y)).T)
        rows, distances = rows[distances <= radius], distances[distances <= radius]
        if preferred is not None:
            distances[preferred[rows]] -= 0.7 * radius
        return int(rows[distances.argmin()]) if len(rows) else None


def rgb(colour: str) -> Float32Array:
    """ "#rrggbb" as three values from 0 to 255."""
    return np.frombuffer(bytes.fromhex(colour[1:]), np.uint8).astype(np.float32)


def _argsort(values: Float32Array) -> NDArray[np.intp]:
    """`argsort`, five times faster: each value's bits and its row are sorted as one integer."""
    bits = values.view(np.int32).astype(np.int64)
    return np.sort((bits ^ (bits >> 31 & 0x7FFFFFFF)) << 32 | np.arange(len(values))) & 0xFFFFFFFF


def warm_up() -> None:
    """Compiles the drawing code, which takes seconds the very first time. Safe in any thread."""
    PointCloud(np.zeros((1, 2), np.float32), THEMES["dark"]).draw(Viewport(0, 0, 1, 2, 2))


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _paint(
    first_band: int,
    band_step: int,
    pixels: Pixels,
    xs: Float32Array,
    ys: Float32Array,
    codes: NDArray[np.uint8],
    palette: Float32Array,
    glow: Float32Array,
    canvas: Float32Array,
    left: float,
    top: float,
    scale: float,
    radius: float,
    strength: float,
    glow_strength: float,
    saturated: float,
    on_top: bool,
) -> None:
    height, width = pixels.shape
    sums = np.zeros((_BAND_ROWS, width, 4), np.float32)
    background = np.empty(width + 1, np.uint32)
    margin = radius + 0.5 if radius >= 0.9 else 0.0
    for band in range(first_band * _BAND_ROWS, height, band_step * _BAND_ROWS):
        rows = min(_BAND_ROWS, height - band)
        start = _bisect(ys, top + (band - margin) / scale)
        stop = _bisect(ys, top + (band + rows + margin) / scale)
        if on_top and start == stop:
            continue
        for i in range(start, stop):
            x, y = (xs[i] - left) * scale, (ys[i] - top) * scale - band
            if x < -margin or x >= width + margin:
                continue
            if margin == 0:
                _accumulate(
                    sums, min(int(y), rows - 1), int(x), palette, codes[i], 3.14 * radius * radius
                )
                continue
            for row in range(max(0, int(y - radius)), min(rows, int(y + radius + 1))):
                chord_squared = margin * margin - (row + 0.5 - y) ** 2
                for column in range(max(0, int(x - radius)), min(width, int(x + radius + 1))):
                    coverage = (chord_squared - (column + 0.5 - x) ** 2) / (2 * margin)
                    _accumulate(sums, row, column, palette, codes[i], min(max(coverage, 0.0), 1.0))
        for row in range(rows):
            if row % 2 == 0 and not on_top:
                y = top + (band + row + 1) / scale
                _background_row(background, glow, canvas, glow_strength, left, y, scale)
            behind = pixels[band + row] if on_top else background
            _composite_row(pixels[band + row], sums[row], behind, strength, saturated)


@njit(cache=True, nogil=True)
def _bisect(values: Float32Array, target: float) -> int:
    # numba takes longer to compile `searchsorted` than all the rest of this file.
    low, high = 0, len(values)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if values[middle] < target else (low, middle)
    return low


@njit(cache=True, nogil=True, fastmath=True)
def _accumulate(
    sums: Float32Array,
    row: int,
    column: int,
    palette: Float32Array,
    code: int,
    coverage: float,
) -> None:
    # Unsigned indices spare numba its test for negative ones.
    y, x, i, weight = np.uint64(row), np.uint64(column), np.uint64(code), np.float32(coverage)
    for channel in range(3):
        sums[y, x, channel] += weight * palette[i, channel]
    sums[y, x, 3] += weight


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _background_row(
    background: Pixels,
    glow: Float32Array,
    canvas: Float32Array,
    strength: float,
    left: float,
    y: float,
    scale: float,
) -> None:
    """One row of the background with its glow. It is smooth, so every other pixel will do."""
    per_unit = _GLOW_GRID / 2 / GRID_EXTENT
    down = min(max((y + GRID_EXTENT) * per_unit - 0.5, 0.0), _GLOW_GRID - 1.001)
    above, v = int(down), down % 1
    line = np.empty((_GLOW_GRID, 3), np.float32)
    for cell in range(_GLOW_GRID):
        edge = min(1.0, min(down, _GLOW_GRID - 1.001 - down, cell, _GLOW_GRID - 1 - cell) / 3)
        for channel in range(3):
            tint = (1 - v) * glow[above, cell, channel] + v * glow[above + 1, cell, channel]
            line[cell, channel] = canvas[channel] + 0.5 + strength * edge * tint
    for column in range(0, len(background) - 1, 2):
        across = min(
            max((left + (column + 1) / scale + GRID_EXTENT) * per_unit - 0.5, 0.0),
            _GLOW_GRID - 1.001,
        )
        before = np.uint64(across)
        u, after, packed = np.float32(across - before), before + np.uint64(1), 0xFF
        for channel in range(3):
            near = line[before, channel]
            packed = packed << 8 | int(near + u * (line[after, channel] - near))
        background[column] = background[column + 1] = packed


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _composite_row(
    pixels: Pixels, sums: Float32Array, background: Pixels, strength: float, saturated: float
) -> None:
    """Blends one row of sums over the background, and clears it for the next band."""
    for column in range(len(pixels)):
        coverage, packed = sums[column, 3], background[column]
        if coverage > 0:
            opacity = strength * min(1.0, 1.15 * coverage / (coverage + 0.4))
            saturation = 0.4 * coverage * coverage / (coverage * coverage + 90)
            behind, packed = packed, 0xFF
            for channel in range(3):
                colour = sums[column, channel] / coverage
                colour += saturation * (saturated - colour)
                under = behind >> (16 - 8 * channel) & 0xFF
                packed = packed << 8 | int(under + opacity * (colour - under))
                sums[column, channel] = 0
            sums[column, 3] = 0
        pixels[column] = packed
