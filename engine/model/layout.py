"""The map's layout: t-SNE from vectors to points inside the unit circle.

It runs in two phases. With 30 neighbours and high exaggeration, regions form. Then the map is
enlarged, so that only the closest neighbours still interact, and a short run with 15 neighbours
arranges the playlists inside each region without making the density uniform.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from engine.arrays import Points, Vectors, even_sample, indices_in
from engine.model.index import nearest_graph
from engine.model.tsne import optimise

_MAX_SEPARATED = 20_000
_DENSITY_RADIUS = 0.12

LayoutCallback = Callable[[float, Callable[[], Points] | None], None]
"""Gets the share that is done and, once regions have formed, a function for the map so far."""


def lay_out(
    vectors: Vectors, steps: int, seed: int, callback: LayoutCallback = lambda done, snapshot: None
) -> Points:
    """(n, 2) for n unit vectors."""
    count = len(vectors)
    if count < 2:
        return np.zeros((count, 2), np.float32)
    nearest = nearest_graph(vectors, min(30, max(1, count // 4)), seed)
    random = np.random.default_rng(seed)
    xy = _pca_init(vectors) + random.normal(0, 1e-4, (count, 2)).astype(np.float32)

    # A large map needs extra attraction to show regions. A small one would shrink to specks.
    size = float(np.interp(np.log10(count), [3.7, 4.7], [0, 1]))
    early, late = steps // 5, round(0.3 * steps)
    early_exaggeration = float(np.clip(count / 50, 1, 8))
    log_schedule = np.interp(
        np.arange(steps - late), [early, 2 * early], np.log([early_exaggeration, 1 + size])
    )
    phases: list[tuple[float, list[float], NDArray[np.float64]]] = [
        (1, np.exp(log_schedule).tolist(), np.ones(30)),
        (1 + 5 * size, [1 + 0.65 * size] * late, 1 / np.arange(3, 18)),
    ]
    done = 0
    for scale, exaggerations, by_rank in phases:
        xy *= scale
        for _ in optimise(xy, _affinity(nearest, by_rank), exaggerations):
            done += 1
            callback(done / steps, partial(_fit_unit_circle, xy) if done > 1.7 * early else None)
    # Duplicates would otherwise hide each other at every zoom.
    jitter = random.normal(0, count**-0.5, xy.shape).astype(np.float32)
    if count > _MAX_SEPARATED:
        return _fit_unit_circle(xy) + 0.02 * jitter
    return _fit_unit_circle(_separate(_fit_unit_circle(xy) + 0.001 * jitter))


def _separate(xy: Points) -> Points:
    """Pushes touching points apart. On a small map each dot is seen, and clumps look empty."""
    min_distance = 0.55 / len(xy) ** 0.5
    for _ in range(25):
        distance, others = KDTree(xy).query(xy, range(2, min(len(xy), 8) + 1))
        away = (xy[:, None] - xy[others]) / (distance[..., None] + 1e-9)
        xy += 0.35 * np.einsum("nk,nkd->nd", np.maximum(min_distance - distance, 0), away)
    return xy


def _pca_init(vectors: Vectors) -> Points:
    sample = vectors[even_sample(len(vectors), 50_000)]
    mean = sample.mean(axis=0)
    axes = np.linalg.eigh((sample - mean).T @ (sample - mean))[1][:, [-1, -2]]
    xy = vectors @ axes - mean @ axes
    # An axis has no sign of its own. Fixing one keeps previews facing the same way.
    xy *= np.where((xy**3).sum(axis=0) < 0, -1, 1)
    return np.ascontiguousarray(xy * 0.01 / (xy.std() + 1e-6), np.float32)


def _affinity(nearest: NDArray[np.int32], by_rank: NDArray[np.float64]) -> csr_array:
    """t-SNE's symmetric P, with a fixed weight for each rank in place of a perplexity."""
    nearest = nearest[:, : len(by_rank)]
    count, k = nearest.shape
    weights = (nearest >= 0) * by_rank[:k].astype(np.float32)
    starts = np.arange(0, count * k + 1, k, dtype=np.int32)
    graph = csr_array((weights.ravel(), np.maximum(nearest, 0).ravel(), starts), (count, count))
    graph = graph + graph.T
    graph.data /= graph.data.sum()
    return graph


def _fit_unit_circle(xy: Points) -> Points:
    """Centred and scaled. Distant outliers are pulled in, so that the rest stays large."""
    low, high = np.percentile(xy, [2, 98], axis=0)
    centred = xy - (low + high) / 2
    radius = np.hypot(*centred.T) + 1e-12
    edge = np.percentile(radius, 98)
    compressed = np.minimum(radius, edge * (1 + 0.12 * np.tanh((radius / edge - 1) / 0.12).clip(0)))
    return (centred * (compressed / radius / compressed.max())[:, None]).astype(np.float32)


def align_layout(
    xy: Points, ids: NDArray[np.int64], older_ids: NDArray[np.int64], older_xy: Points
) -> Points:
    """`xy`, rotated or reflected to fit the older map's playlists (orthogonal Procrustes)."""
    rows = indices_in(older_ids, ids)
    if np.count_nonzero(rows >= 0) < 3:
        return xy
    new, old = xy[rows >= 0].astype(float), older_xy[rows[rows >= 0]].astype(float)
    left, _, right = np.linalg.svd((new - new.mean(axis=0)).T @ (old - old.mean(axis=0)))
    rotation = left @ right
    # A map that already faces that way stays the same to the last digit.
    return xy if np.allclose(rotation, np.eye(2), atol=1e-3) else (xy @ rotation).astype(np.float32)


def densest_point(xy: Points) -> tuple[float, float]:
    """The middle of the densest group of points. Their mean could fall between two groups."""
    sample = xy[even_sample(len(xy), 400)]
    weights = np.exp(-((sample[:, None] - sample) ** 2).sum(axis=2) / (2 * _DENSITY_RADIUS**2))
    x, y = np.average(sample, axis=0, weights=weights[weights.sum(axis=1).argmax()]).tolist()
    return x, y
