"""Turns a new map to face the way that an older one does."""

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Points
from engine.library.bags import places_in
from engine.model.shelf import Shelf


def aligned(xy: Points, ids: NDArray[np.int64], older: Shelf) -> Points:
    """The rotation or reflection that best fits the playlists on both (Procrustes)."""
    rows = places_in(older.ids, ids)
    if np.count_nonzero(rows >= 0) < 3:
        return xy
    new, old = xy[rows >= 0].astype(float), older.xy[rows[rows >= 0]].astype(float)
    left, _, right = np.linalg.svd((new - new.mean(axis=0)).T @ (old - old.mean(axis=0)))
    turn = left @ right
    # A map that already faces that way stays the same to the last digit.
    return xy if np.allclose(turn, np.eye(2), atol=1e-3) else (xy @ turn).astype(np.float32)
