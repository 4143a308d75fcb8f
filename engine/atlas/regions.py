"""The areas of a map, at three levels. Each fine region lies inside a broader one."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Points

GRID = 256
GRID_EXTENT = 1.15
"""The grid runs from -REACH to REACH, which takes in the rim."""
LEVELS = 3


@dataclass(frozen=True)
class Region:
    name: str
    level: int
    """0 for the broadest."""
    x: float
    y: float
    """Where its name goes."""
    playlists: int
    """How many dots it holds."""
    artists: str = ""
    """Two that are typical of it."""
    numbered: bool = False
    """Nothing was known to name it after."""


@dataclass(frozen=True)
class Borders:
    cells: NDArray[np.int16]
    """(LEVELS, GRID, GRID): the number of the region that covers each cell. One that does not
    divide also covers its cells at the finer levels."""
    outline_points: Points
    outline_offsets: NDArray[np.int64]
    outline_regions: NDArray[np.int16]
    """Closed curves around the populated parts of regions, and the region of each."""


def cell_of(xy: Points) -> NDArray[np.int32]:
    """The number of each point's grid cell, counted along x and then y."""
    places = np.clip((xy + GRID_EXTENT) * (GRID / 2 / GRID_EXTENT), 0, GRID - 1).astype(np.int32)
    return places[:, 1] * GRID + places[:, 0]


def grid_to_map(columns_and_rows: NDArray[np.number]) -> Points:
    """The map's coordinates for the grid's."""
    return ((columns_and_rows + 0.5) * 2 * GRID_EXTENT / GRID - GRID_EXTENT).astype(np.float32)
