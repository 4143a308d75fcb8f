"""A segment of a model's index. A model has one from training, and one for later playlists."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Points, Vectors
from engine.features import Bags
from engine.model.index import Index


@dataclass(frozen=True)
class IndexSegment:
    ids: NDArray[np.int64]
    """Sorted."""
    vectors: Vectors
    xy: Points
    components: Annotated[NDArray[np.int32], "islands"]
    """Each playlist's connected component: see `Bags.components`."""
    packed_index: NDArray[np.uint8]
    bags: Bags

    @cached_property
    def index(self) -> Index:
        return Index.unpack(self.vectors, self.packed_index)
