"""Finds the playlists that lie near a taste, between tastes, or on the way from one to another."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse.csgraph import dijkstra

from engine.arrays import Vectors, even_sample
from engine.atlas.atlas import Atlas
from engine.atlas.tracks import Ids, TrackArrays
from engine.compose.candidates import Neighbourhood
from engine.compose.making import Voters
from engine.query.text_search import direction

_VOTERS = 40
_SURVEYED = 10_000
_CELL, _STONES = 0.05, 500
_HOP, _MIXED = 2.0, 45
_DREAD = 3
"""A hop costs its length to this power, so several short ones beat a long one."""


def near(atlas: Atlas, taste: Vectors) -> Voters:
    ids = atlas.model.near(taste, _VOTERS)
    return Voters.ranked(ids, atlas.model.vectors_of(ids) @ taste)


def between(atlas: Atlas, tastes: Vectors, owners: Sequence[TrackArrays]) -> Voters:
    """Those that share the most with the owner with whom they share the least."""
    ids, vectors = _surveyed(atlas, tastes)
    neighbourhood = Neighbourhood(
        atlas, ids[np.argsort(-(vectors @ tastes.T).min(axis=1))[: 8 * _VOTERS]]
    )
    shared = np.array([neighbourhood.shared_with(tracks) for tracks in owners])
    least = (shared / (shared.max(axis=1, keepdims=True) + 1e-9)).min(axis=0)
    best = np.argsort(-least, stable=True)[:_VOTERS]
    return Voters(neighbourhood.ids[best], least[best] ** 2)


def route(atlas: Atlas, start: Vectors, end: Vectors) -> Vectors:
    """(stops, dimensions): the two ends, and between them playlists that serve as stepping stones.

    A straight line between two unlike tastes runs through places where there is no music.
    """
    ends = np.stack([start, end])
    ids, vectors = _surveyed(atlas, ends)
    # One stone in each cell of the map: the playlist there that is most like the ends.
    best = np.argsort(-(vectors @ ends.T).clip(0).sum(axis=1), stable=True)
    cells = np.floor(atlas.sheet.xy[atlas.rows_of(ids[best])] / _CELL) @ [1, 1000]
    firsts = np.sort(np.unique(cells, return_index=True)[1])[:_STONES]
    banks = [near(atlas, each) for each in ends]
    first_and_last = [bank.ids[bank.weights.argmax()] for bank in banks]
    stones = Neighbourhood(atlas, np.r_[first_and_last, ids[best[firsts]]])
    # Among so many pairs, some vectors agree by chance. Shared artists and tracks do not.
    shared = (stones.tf_idf @ stones.tf_idf.T).toarray()
    likeness = (stones.vectors @ stones.vectors.T).clip(0.05) * np.sqrt(shared)
    # A playlist of everything touches all others, and leads nowhere.
    mixed = np.argsort(
        np.argsort(np.nan_to_num(atlas.traits.diversity[atlas.rows_of(stones.ids)], nan=1))
    )
    hops = (-np.log(likeness.clip(1e-4, 1))) ** _DREAD + _HOP + _MIXED * (mixed / len(mixed)) ** 3
    came_from, stops = dijkstra(hops, indices=1, return_predecessors=True)[1], [0]
    while stops[-1] != 1:
        stops.append(came_from[stops[-1]])
    return np.vstack([start, stones.vectors[stops[1:-1]], end])


def _surveyed(atlas: Atlas, tastes: Vectors) -> tuple[Ids, Vectors]:
    """A sample of the whole map, and the playlists nearest to the middle of the tastes."""
    middle = atlas.model.near(direction(tastes.sum(axis=0)), 5 * _VOTERS)
    ids = np.union1d(atlas.ids[even_sample(len(atlas.ids), _SURVEYED)], middle)
    vectors = atlas.model.vectors_of(ids)
    return ids[known := vectors.any(axis=1)], vectors[known]
