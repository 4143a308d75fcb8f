"""t-SNE's gradient descent, with the repulsion computed on a grid.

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

Floats = NDArray[np.float32]

_THREADS = min(os.cpu_count() or 1, 8)
_LONGEST_STEP = 5.0


def descend(xy: Floats, affinity: csr_array, exaggerations: Sequence[float]) -> Iterator[None]:
    """Moves `xy` (n, 2) in place, one step for each exaggeration, and yields after each.

    `affinity` is symmetric and sums to 1. The result does not depend on the number of threads.
    """
    count = len(xy)
    velocity, gains, pull = np.zeros_like(xy), np.ones_like(xy), np.empty_like(xy)
    shares = list(pairwise(np.linspace(0, count, 2 * _THREADS + 1).astype(int)))
    graph = affinity.indptr.astype(np.int64), affinity.indices.astype(np.int32), affinity.data
    with ThreadPoolExecutor(_THREADS) as pool:
        for exaggeration in exaggerations:
            pushing = pool.submit(repulsion, xy)
            list(pool.map(lambda share: _attract(xy, *graph, *share, pull), shares))
            rate = count / exaggeration
            _step(xy, velocity, gains, pull, pushing.result(), exaggeration, rate)
            yield


def repulsion(xy: Floats) -> Floats:
    """Σⱼ q²(yᵢ − yⱼ) / Z for each point, where q = 1 / (1 + d²) and Z sums q over all pairs."""
    corner, extent = _bounds(xy)
    cells = int(np.clip(1.2 * len(xy) ** 0.5, 160, 640)) // 32 * 32
    # Cell sizes come in steps, so that the transformed kernels can be reused.
    cell = 1.1 ** np.ceil(np.log(max(extent, 1e-6) / (cells - 2)) / np.log(1.1))
    closeness, force = _kernels(cells, float(cell))

    mass, own_closeness = _spread(xy, corner, cell, cells)
    spectrum = fft.fft(fft.rfft(mass, 2 * cells), 2 * cells, axis=0)
    total = float(np.vdot(spectrum, spectrum * closeness).real) - own_closeness
    field = fft.irfft(fft.ifft(spectrum * force, axis=1, overwrite_x=True)[:, :cells])
    return _sample(xy, corner, cell, field, 1 / max(total, 1e-9))


@lru_cache(maxsize=2)
def _kernels(cells: int, cell: float) -> tuple[Floats, NDArray[np.complex64]]:
    """The transforms of q and of q²·d, on a grid twice as wide so that nothing wraps around."""
    along = (fft.fftfreq(2 * cells) * 2 * cells * cell).astype(np.float32)
    dx, dy = np.meshgrid(along, along, indexing="ij")
    q = 1 / (1 + dx**2 + dy**2)
    # Scaled for Parseval's sum over half a spectrum, where the inner columns count twice.
    closeness = fft.rfft2(q).real / q.size
    closeness[:, 1:-1] *= 2
    return closeness, fft.rfft2(np.stack([q * q * dx, q * q * dy]))


@njit(cache=True, nogil=True, fastmath=True)
def _bounds(xy: Floats) -> tuple[float, float]:
    low = high = xy[0, 0]
    for i in range(len(xy)):
        low, high = min(low, xy[i, 0], xy[i, 1]), max(high, xy[i, 0], xy[i, 1])
    return low, high - low


@njit(cache=True, nogil=True, fastmath=True)
def _spread(xy: Floats, corner: float, cell: float, cells: int) -> tuple[Floats, float]:
    """Shares each point among four nodes. Also sums each point's q with its own shares."""
    mass = np.zeros((cells, cells), np.float32)
    own, beside, across = 0.0, 1 / (1 + cell * cell), 1 / (1 + 2 * cell * cell)
    for i in range(len(xy)):
        x, y = (xy[i, 0] - corner) / cell, (xy[i, 1] - corner) / cell
        a, b = int(x), int(y)
        u, v = x - a, y - b
        mass[a, b] += (1 - u) * (1 - v)
        mass[a, b + 1] += (1 - u) * v
        mass[a + 1, b] += u * (1 - v)
        mass[a + 1, b + 1] += u * v
        s, t = 2 * u * (1 - u), 2 * v * (1 - v)
        own += (1 - s) * (1 - t) + (s + t - 2 * s * t) * beside + s * t * across
    return mass, own


@njit(cache=True, nogil=True, fastmath=True)
def _sample(xy: Floats, corner: float, cell: float, field: Floats, scale: float) -> Floats:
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
    xy: Floats,
    offsets: NDArray[np.int64],
    others: NDArray[np.int32],
    affinity: Floats,
    start: int,
    stop: int,
    pull: Floats,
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
        pull[i, 0], pull[i, 1] = x, y


@njit(cache=True, nogil=True, fastmath=True)
def _step(
    xy: Floats,
    velocity: Floats,
    gains: Floats,
    pull: Floats,
    push: Floats,
    exaggeration: float,
    rate: float,
) -> None:
    """Momentum, with a gain that grows while a point keeps its direction."""
    for i in range(len(xy)):
        for axis in range(2):
            gradient = exaggeration * pull[i, axis] - push[i, axis]
            steady = gradient * velocity[i, axis] < 0
            gains[i, axis] = gains[i, axis] + 0.2 if steady else gains[i, axis] * 0.8 + 0.01
            move = 0.8 * velocity[i, axis] - rate * gains[i, axis] * gradient
            velocity[i, axis] = min(max(move, -_LONGEST_STEP), _LONGEST_STEP)
            xy[i, axis] += velocity[i, axis]
