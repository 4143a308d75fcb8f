"""Playlists as a model knows them. It has one shelf from training, and one for newcomers."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Points, Vectors
from engine.features.bags import Bags
from engine.model.index import Index


@dataclass(frozen=True)
class IndexSegment:
    ids: NDArray[np.int64]
    """Sorted."""
    vectors: Vectors
    xy: Points
    components: Annotated[NDArray[np.int32], "islands"]
    """Playlists that a chain of shared features links have the same number."""
    packed_index: NDArray[np.uint8]
    bags: Bags

    @cached_property
    def index(self) -> Index:
        return Index.unpack(self.vectors, self.packed_index)
