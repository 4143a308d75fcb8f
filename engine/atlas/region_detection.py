"""Region detection: a watershed of the map's density, merged by Ward's method.

The points are blurred into a density image, and each cell climbs to its peak: those basins are the
finest regions. Working on the image costs the same for a thousand playlists as for a million.
Adjacent regions whose music is most alike then merge, so a border follows a change of music, and a
small scene that is like nothing around it stays a region of its own.
"""

import math

import contourpy
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.sparse import csr_array

from engine.arrays import Indices, Points, Vectors, to_unit_length
from engine.atlas.regions import GRID, LEVELS, Borders, Region, cell_of, grid_to_map
from engine.ragged import offsets_of

_BLUR = 1.8
_MIN_SHARE = 0.0008
_MAX_REGIONS = (20, 60)
_GENRE_WEIGHT = 1.3
_PLACE_WEIGHT = 1.0

Image = NDArray[np.float64]


def detect_regions(
    xy: Points,
    vectors: Vectors,
    mix: NDArray[np.uint8],
    dot_weights: NDArray[np.float32],
    min_regions: int = 1,
) -> tuple[list[Region], Borders]:
    """Unnamed regions, broad and large ones first. Dots of weight 0 are ignored.

    A dot is a playlist, a song or an artist. Merging stops at `min_regions`.
    """
    cell = cell_of(xy)
    counts = np.bincount(cell[dot_weights > 0], minlength=GRID * GRID).reshape(GRID, GRID)
    total = int(counts.sum())
    # A few dots lie far apart, and need a wider blur to form regions at all.
    blur = _BLUR * max(1, (4000 / max(total, 20)) ** 0.4)
    basins = _basins(counts, blur, least=max(np.clip(total // 6, 2, 4), _MIN_SHARE * total))

    count = basins.max() + 1
    members = csr_array((dot_weights, (basins.ravel()[cell], np.arange(len(xy)))), (count, len(xy)))
    sizes = np.bincount(basins.ravel(), counts.ravel(), count)
    weights = np.maximum(members.sum(axis=1), 1e-6)
    genres = np.sqrt(members @ mix.T / (100 * weights[:, None]))[:, :-1]
    places = members @ xy / weights[:, None]
    features = [to_unit_length(members @ vectors), _GENRE_WEIGHT * genres, _PLACE_WEIGHT * places]
    wanted = [
        min(most, max(min_regions, math.ceil(count ** ((level + 2) / 3.4))))
        for level, most in enumerate(_MAX_REGIONS)
    ]
    groupings = [
        *_merged(basins, np.hstack(features), (weights * np.maximum(sizes, 1)) ** 0.4, wanted),
        np.arange(count),
    ]

    populated = ndimage.gaussian_filter(np.minimum(counts, 1.0), blur) > 0.3 / (2 * np.pi * blur**2)
    regions: list[Region] = []
    numbers: dict[bytes, int] = {}
    cells, outlines = np.zeros((LEVELS, GRID, GRID), np.int16), []
    for level, group_of in enumerate(groupings):
        group_sizes = np.bincount(group_of, sizes)
        for group in sorted(set(group_of.tolist()), key=lambda g: -group_sizes[g]):
            parts = group_of == group
            area = parts[basins]
            if parts.tobytes() not in numbers:
                number = numbers[parts.tobytes()] = len(regions)
                x, y = _label_position(area & populated, counts)
                regions.append(Region("", level, x, y, int(group_sizes[group])))
                outlines += [
                    (number, curve)
                    for curve in _outline(area & populated, blur * (1.3 - 0.3 * level))
                ]
            cells[level][area] = numbers[parts.tobytes()]
    curves = [np.empty((0, 2), np.float32), *(curve for _, curve in outlines)]
    owners = np.array([number for number, _ in outlines], np.int16)
    offsets = offsets_of([len(curve) for curve in curves[1:]])
    return regions, Borders(cells, np.concatenate(curves), offsets, owners)


def _basins(counts: Indices, blur: float, least: float) -> Indices:
    """For every cell, the number of its peak. Peaks with under `least` points join the nearest."""
    # The root keeps a stack of duplicates from outweighing a whole scene.
    density = np.pad(ndimage.gaussian_filter(np.sqrt(counts), blur), 1)
    around = np.lib.stride_tricks.sliding_window_view(density, (3, 3)).reshape(GRID, GRID, 9)
    dy, dx = np.divmod(around.argmax(axis=2), 3)
    uphill = (
        np.arange(GRID * GRID) + ((dy - 1) * GRID + dx - 1).ravel() * around.any(axis=2).ravel()
    )
    for _ in range(math.ceil(math.log2(GRID)) + 2):
        uphill = uphill[uphill]

    sizes = np.bincount(uphill, counts.ravel(), GRID * GRID)
    peaks = np.argsort(-sizes, stable=True)[: max(1, int((sizes >= least).sum()))]
    number = np.full(GRID * GRID, -1)
    number[peaks] = np.arange(len(peaks))
    basins = number[uphill].reshape(GRID, GRID)
    nearest = ndimage.distance_transform_edt(
        basins < 0, return_distances=False, return_indices=True
    )
    return basins[tuple(nearest)]


def _merged(basins: Indices, features: Image, weights: Image, wanted: list[int]) -> list[Indices]:
    """Ward's method among basins that touch. The group of each basin, for each wanted count."""
    count = len(features)
    adjacent = np.zeros((count, count), bool)
    adjacent[basins[1:], basins[:-1]] = adjacent[basins[:, 1:], basins[:, :-1]] = True
    adjacent |= adjacent.T
    costs, group_of = np.full((count, count), np.inf), np.arange(count)

    def update_costs(group: int) -> None:
        adjacent[group, group] = False
        others = np.flatnonzero(adjacent[group])
        apart = ((features[others] - features[group]) ** 2).sum(axis=1)
        costs[group, others] = costs[others, group] = apart / (
            1 / weights[others] + 1 / weights[group]
        )

    for basin in range(count):
        update_costs(basin)
    groupings = {count: group_of.copy()}
    for left in range(count - 1, min(wanted) - 1, -1):
        kept, gone = divmod(int(costs.argmin()), count)
        features[kept] = np.average(features[[kept, gone]], axis=0, weights=weights[[kept, gone]])
        weights[kept] += weights[gone]
        adjacent[kept] = adjacent[:, kept] = adjacent[kept] | adjacent[gone]
        adjacent[:, gone], costs[gone], costs[:, gone] = False, np.inf, np.inf
        update_costs(kept)
        group_of[group_of == gone] = kept
        groupings[left] = group_of.copy()
    return [groupings[min(each, count)] for each in wanted]


def _label_position(area: NDArray[np.bool_], counts: Indices) -> tuple[float, float]:
    """The populated cell that is nearest to the middle of the area."""
    cells = np.argwhere(area & (counts > 0))[:, ::-1]
    if not len(cells):
        return 0, 0
    middle = np.median(np.argwhere(area)[:, ::-1], axis=0)
    x, y = grid_to_map(cells[((cells - middle) ** 2).sum(axis=1).argmin()]).tolist()
    return x, y


def _outline(area: NDArray[np.bool_], blur: float) -> list[Points]:
    if not area.any():
        return []
    [(rows, columns)], margin = ndimage.find_objects(area.astype(np.int8)), math.ceil(3 * blur)
    soft = ndimage.gaussian_filter(np.pad(area[rows, columns].astype(float), margin), blur)
    corner = np.array([columns.start, rows.start]) - margin
    curves = contourpy.contour_generator(z=soft, line_type="Separate").lines(0.6)
    shapes = [grid_to_map(np.asarray(curve) + corner) for curve in curves]
    # Holes and specks would only add clutter.
    areas = [float((s[:-1, 0] * s[1:, 1] - s[1:, 0] * s[:-1, 1]).sum()) for s in shapes]
    return [s for s, size in zip(shapes, areas, strict=True) if size > 0.06 * max(areas)]
