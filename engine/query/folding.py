"""Folds near-duplicates in a list of neighbours into the first of their kind."""

from collections.abc import Sequence

import numpy as np

from engine.library.bags import ones
from engine.library.store import id_of
from engine.model.model import Model, Neighbour
from engine.query.track_sets import track_sets

LEAST_OVERLAP = 0.7
"""Playlists are near-duplicates if this share of the tracks in either are in both."""


def fold(model: Model, neighbours: Sequence[Neighbour]) -> list[list[Neighbour]]:
    """Groups in the order of their best members."""
    ids = np.array([id_of(near.playlist) for near in neighbours], np.int64)
    offsets, tracks = track_sets(model, ids)
    keys, column = np.unique(tracks, return_inverse=True)
    held = ones(offsets, column, len(keys))
    both = (held @ held.T).toarray()
    sizes = both.diagonal()
    alike = both / np.maximum(sizes + sizes[:, None] - both, 1).astype(float) >= LEAST_OVERLAP
    groups: dict[int, list[Neighbour]] = {}
    for place, near in enumerate(neighbours):
        first = next((first for first in groups if alike[place, first]), place)
        groups.setdefault(first, []).append(near)
    return list(groups.values())
