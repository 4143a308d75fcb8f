"""Playlists as a model knows them. It has one shelf from training, and one for newcomers."""

from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Points, Vectors, open_arrays, save_arrays
from engine.library.bags import Bags
from engine.model.index import Index


@dataclass(frozen=True)
class Shelf:
    ids: NDArray[np.int64]
    """Sorted."""
    vectors: Vectors
    xy: Points
    islands: NDArray[np.int32]
    """Playlists that a chain of shared features links have the same number."""
    packed_index: NDArray[np.uint8]
    bags: Bags

    @cached_property
    def index(self) -> Index:
        return Index.unpack(self.vectors, self.packed_index)

    def save(self, folder: Path) -> None:
        own = {f.name: getattr(self, f.name) for f in fields(self) if f.name != "bags"}
        save_arrays(folder, **own)
        save_arrays(folder / "bags", **vars(self.bags))

    @classmethod
    def open(cls, folder: Path) -> Self:
        return cls(**open_arrays(folder), bags=Bags(**open_arrays(folder / "bags")))
