"""The dense areas of a map, at a broad and at a fine level."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Points, open_arrays, save_arrays

GRID = 256
REACH = 1.15
"""The grid runs from -REACH to REACH, which takes in the rim."""


@dataclass(frozen=True)
class Region:
    name: str
    """Empty where its playlists have no names or artists to go by."""
    level: int
    """0 for a broad region, 1 for a fine one."""
    x: float
    y: float
    playlists: int


@dataclass(frozen=True)
class Regions:
    all: list[Region]
    cells: NDArray[np.int16]
    """(levels, GRID, GRID): the place in `all` of the region that covers each cell."""

    def at(self, xy: Points, level: int = 0) -> NDArray[np.int16]:
        return self.cells[level].ravel()[cell_of(xy)]

    def save(self, folder: Path) -> None:
        save_arrays(folder, cells=self.cells)
        (folder / "regions.json").write_text(json.dumps([asdict(region) for region in self.all]))

    @classmethod
    def open(cls, folder: Path) -> Self:
        listed = json.loads((folder / "regions.json").read_text())
        return cls([Region(**region) for region in listed], **open_arrays(folder))


def cell_of(xy: Points) -> NDArray[np.int32]:
    """The number of each point's grid cell, counted along x and then y."""
    places = np.clip((xy + REACH) * (GRID / 2 / REACH), 0, GRID - 1).astype(np.int32)
    return places[:, 1] * GRID + places[:, 0]
