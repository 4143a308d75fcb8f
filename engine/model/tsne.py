"""t-SNE's gradient descent, with the repulsion interpolated from a grid, as in FIt-SNE.

Neighbours attract along the edges of a sparse graph. All pairs repel, which would cost n². As in
a particle-mesh simulation, the points are instead spread onto a grid, the grid is convolved with
the force of one point by FFT, and each point reads the force where it stands.
"""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy import fft
from scipy.sparse import csr_array

from engine.arrays import Points

_Grid = NDArray[np.float32]

_THREADS = min(os.cpu_count() or 1, 8)
_MAX_STEP = 5.0


def optimise(xy: Points, affinity: csr_array, exaggerations: Sequence[float]) -> Iterator[None]:
    """Moves `xy` (n, 2) in place, one step for each exaggeration, and yields after each.

    `affinity` is symmetric and sums to 1. The result does not depend on the number of threads.
    """
    count = len(xy)
    velocity, gains, attraction = np.zeros_like(xy), np.ones_like(xy), np.empty_like(xy)
    chunks = list(pairwise(np.linspace(0, count, 2 * _THREADS + 1).astype(int)))
    graph = affinity.indptr.astype(np.int64), affinity.indices.astype(np.int32), affinity.data
    with ThreadPoolExecutor(_THREADS) as pool:
        for exaggeration in exaggerations:
            pending = pool.submit(repulsion, xy)
            list(pool.map(lambda chunk: _attract(xy, *graph, *chunk, attraction), chunks))
            rate = count / exaggeration
            _step(xy, velocity, gains, attraction, pending.result(), exaggeration, rate)
            yield


def repulsion(xy: Points) -> Points:
    """Σⱼ q²(yᵢ − yⱼ) / Z for each point, where q = 1 / (1 + d²) and Z sums q over all pairs."""
    corner, extent = _bounds(xy)
    cells = int(np.clip(1.2 * len(xy) ** 0.5, 160, 640)) // 32 * 32
    # Cell sizes come in steps, so that the transformed kernels can be reused.
    cell = 1.1 ** np.ceil(np.log(max(extent, 1e-6) / (cells - 2)) / np.log(1.1))
    q_kernel, force = _kernels(cells, float(cell))

    mass, self_q = _deposit(xy, corner, cell, cells)
    spectrum = fft.fft(fft.rfft(mass, 2 * cells), 2 * cells, axis=0)
    total = float(np.vdot(spectrum, spectrum * q_kernel).real) - self_q
    field = fft.irfft(fft.ifft(spectrum * force, axis=1, overwrite_x=True)[:, :cells])
    return _interpolate(xy, corner, cell, field, 1 / max(total, 1e-9))


@lru_cache(maxsize=2)
def _kernels(cells: int, cell: float) -> tuple[_Grid, NDArray[np.complex64]]:
    """The transforms of q and of q²·d, on a grid twice as wide so that nothing wraps around."""
    along = (fft.fftfreq(2 * cells) * 2 * cells * cell).astype(np.float32)
    dx, dy = np.meshgrid(along, along, indexing="ij")
    q = 1 / (1 + dx**2 + dy**2)
    # Scaled for Parseval's sum over half a spectrum, where the inner columns count twice.
    q_kernel = fft.rfft2(q).real / q.size
    q_kernel[:, 1:-1] *= 2
    return q_kernel, fft.rfft2(np.stack([q * q * dx, q * q * dy]))


@njit(cache=True, nogil=True, fastmath=True)
def _bounds(xy: Points) -> tuple[float, float]:
    low = high = xy[0, 0]
    for i in range(len(xy)):
        low, high = min(low, xy[i, 0], xy[i, 1]), max(high, xy[i, 0], xy[i, 1])
    return low, high - low


@njit(cache=True, nogil=True, fastmath=True)
def _deposit(xy: Points, corner: float, cell: float, cells: int) -> tuple[_Grid, float]:
    """Spreads each point over four nodes, bilinearly. Also sums each point's q with itself."""
    mass = np.zeros((cells, cells), np.float32)
    own, adjacent, diagonal = 0.0, 1 / (1 + cell * cell), 1 / (1 + 2 * cell * cell)
    for i in range(len(xy)):
        x, y = (xy[i, 0] - corner) / cell, (xy[i, 1] - corner) / cell
        a, b = int(x), int(y)
        u, v = x - a, y - b
        mass[a, b] += (1 - u) * (1 - v)
        mass[a, b + 1] += (1 - u) * v
        mass[a + 1, b] += u * (1 - v)
        mass[a + 1, b + 1] += u * v
        s, t = 2 * u * (1 - u), 2 * v * (1 - v)
        own += (1 - s) * (1 - t) + (s + t - 2 * s * t) * adjacent + s * t * diagonal
    return mass, own


@njit(cache=True, nogil=True, fastmath=True)
def _interpolate(xy: Points, corner: float, cell: float, field: _Grid, scale: float) -> Points:
    values = np.empty((len(xy), 2), np.float32)
    for i in range(len(xy)):
        x, y = (xy[i, 0] - corner) / cell, (xy[i, 1] - corner) / cell
        a, b = int(x), int(y)
        u, v = x - a, y - b
        for axis in range(2):
            near = (1 - v) * field[axis, a, b] + v * field[axis, a, b + 1]
            far = (1 - v) * field[axis, a + 1, b] + v * field[axis, a + 1, b + 1]
            values[i, axis] = scale * ((1 - u) * near + u * far)
    return values


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _attract(
    xy: Points,
    offsets: NDArray[np.int64],
    others: NDArray[np.int32],
    affinity: NDArray[np.float32],
    start: int,
    stop: int,
    attraction: Points,
) -> None:
    for i in range(start, stop):
        x = y = np.float32(0)
        for edge in range(offsets[i], offsets[i + 1]):
            # Unsigned indices spare numba its test for negative ones.
            j = np.uint32(others[np.uint64(edge)])
            dx, dy = xy[i, 0] - xy[j, 0], xy[i, 1] - xy[j, 1]
            strength = affinity[np.uint64(edge)] / (np.float32(1) + dx * dx + dy * dy)
            x += strength * dx
            y += strength * dy
        attraction[i, 0], attraction[i, 1] = x, y


@njit(cache=True, nogil=True, fastmath=True)
def _step(
    xy: Points,
    velocity: Points,
    gains: Points,
    attraction: Points,
    repulsive: Points,
    exaggeration: float,
    rate: float,
) -> None:
    """Momentum, with a gain that grows while a point keeps its direction."""
    for i in range(len(xy)):
        for axis in range(2):
            gradient = exaggeration * attraction[i, axis] - repulsive[i, axis]
            steady = gradient * velocity[i, axis] < 0
            gains[i, axis] = gains[i, axis] + 0.2 if steady else gains[i, axis] * 0.8 + 0.01
            move = 0.8 * velocity[i, axis] - rate * gains[i, axis] * gradient
            velocity[i, axis] = min(max(move, -_MAX_STEP), _MAX_STEP)
            xy[i, axis] += velocity[i, axis]
