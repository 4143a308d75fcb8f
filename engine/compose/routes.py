"""Finds the playlists that lie near a taste, between tastes, or on the way from one to another."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse.csgraph import dijkstra

from engine.arrays import Ids, Vectors, even_sample
from engine.atlas import Atlas, TrackArrays
from engine.compose.candidates import Neighbourhood
from engine.compose.making import Voters
from engine.query import unit_vector

_VOTERS = 40
_SAMPLE_SIZE = 10_000
_CELL_SIZE, _MAX_NODES = 0.05, 500
_HOP_COST, _DIVERSITY_COST = 2.0, 45
_HOP_EXPONENT = 3
"""A hop costs its length to this power, so several short ones beat a long one."""


def near(atlas: Atlas, taste: Vectors) -> Voters:
    """The playlists nearest to a unit vector, weighted by their cosine."""
    ids = atlas.model.near(taste, _VOTERS)
    return Voters.ranked(ids, atlas.model.vectors_of(ids) @ taste)


def between(atlas: Atlas, tastes: Vectors, owners: Sequence[TrackArrays]) -> Voters:
    """The playlists with the highest minimum overlap with each of the `owners`."""
    ids, vectors = _sample_playlists(atlas, tastes)
    neighbourhood = Neighbourhood(
        atlas, ids[np.argsort(-(vectors @ tastes.T).min(axis=1))[: 8 * _VOTERS]]
    )
    shared = np.array([neighbourhood.shared_with(tracks) for tracks in owners])
    least_shared = (shared / (shared.max(axis=1, keepdims=True) + 1e-9)).min(axis=0)
    best = np.argsort(-least_shared, stable=True)[:_VOTERS]
    return Voters(neighbourhood.ids[best], least_shared[best] ** 2)


def route(atlas: Atlas, start: Vectors, end: Vectors) -> Vectors:
    """(stops, dimensions): the shortest path (Dijkstra) through a graph of playlists.

    A straight line between two unlike tastes would run through places where there is no music.
    """
    ends = np.stack([start, end])
    ids, vectors = _sample_playlists(atlas, ends)
    # One node in each cell of the map: the playlist there that is most like the ends.
    best = np.argsort(-(vectors @ ends.T).clip(0).sum(axis=1), stable=True)
    cells = np.floor(atlas.sheet.xy[atlas.rows_of(ids[best])] / _CELL_SIZE) @ [1, 1000]
    firsts = np.sort(np.unique(cells, return_index=True)[1])[:_MAX_NODES]
    end_voters = [near(atlas, each) for each in ends]
    first_and_last = [bank.ids[bank.weights.argmax()] for bank in end_voters]
    nodes = Neighbourhood(atlas, np.r_[first_and_last, ids[best[firsts]]])
    # Among so many pairs, some vectors agree by chance. Shared artists and tracks do not.
    shared = (nodes.tf_idf @ nodes.tf_idf.T).toarray()
    similarity = (nodes.vectors @ nodes.vectors.T).clip(0.05) * np.sqrt(shared)
    # A very diverse playlist is close to all others, so it would be a shortcut that says nothing.
    diversity_rank = np.argsort(
        np.argsort(np.nan_to_num(atlas.traits.diversity[atlas.rows_of(nodes.ids)], nan=1))
    )
    hops = (
        (-np.log(similarity.clip(1e-4, 1))) ** _HOP_EXPONENT
        + _HOP_COST
        + _DIVERSITY_COST * (diversity_rank / len(diversity_rank)) ** 3
    )
    predecessors, stops = dijkstra(hops, indices=1, return_predecessors=True)[1], [0]
    while stops[-1] != 1:
        stops.append(predecessors[stops[-1]])
    return np.vstack([start, nodes.vectors[stops[1:-1]], end])


def _sample_playlists(atlas: Atlas, tastes: Vectors) -> tuple[Ids, Vectors]:
    """A sample of the whole map, and the playlists nearest to the middle of the tastes."""
    middle = atlas.model.near(unit_vector(tastes.sum(axis=0)), 5 * _VOTERS)
    ids = np.union1d(atlas.ids[even_sample(len(atlas.ids), _SAMPLE_SIZE)], middle)
    vectors = atlas.model.vectors_of(ids)
    return ids[known := vectors.any(axis=1)], vectors[known]
