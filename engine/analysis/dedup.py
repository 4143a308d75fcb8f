"""Finds the near-duplicates of a whole library, without comparing every pair.

MinHash gives each playlist 24 signatures, and two that overlap by 70% nearly always agree in one.
Playlists that agree are then compared exactly, so there are no false matches.
"""

from collections.abc import Sequence

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from engine.analysis.track_sets import track_sets
from engine.library.store import id_of
from engine.model.model import Model, Neighbour
from engine.progress import Progress, Report, between, ignore
from engine.ragged import Offsets, binary_matrix, gather, offsets_of

_BANDS, _HASHES_IN_BAND = 24, 4

Tracks = NDArray[np.uint32]


def near_duplicates(model: Model, report: Report = ignore) -> list[NDArray[np.int64]]:
    """The ids of each group that a chain of near-duplicates links, largest group first."""
    ids = model.ids
    offsets, tracks = track_sets(model, ids, between(report, 0, 0.5))

    report(Progress("Comparing playlists", 0.5))
    seeds = np.random.default_rng(0).integers(
        2**32, size=(2, _BANDS * _HASHES_IN_BAND), dtype=np.uint32
    )
    signatures, group_of = _signatures(offsets, tracks, *(seeds | 1)), np.arange(len(ids))
    held = np.flatnonzero(np.diff(offsets))
    marks = np.full(tracks.max(initial=0) + 1, -1, np.int32)
    for band in signatures:
        order = held[np.argsort(band[held])]
        agree = band[order[1:]] == band[order[:-1]]
        first, second = order[:-1][agree], order[1:][agree]
        new = group_of[first] != group_of[second]
        first, second = first[new], second[new]
        real = _overlaps(offsets, tracks, first, second, marks) >= MIN_OVERLAP
        ends = group_of[first[real]], group_of[second[real]]
        group_of = connected_components(coo_array((real[real], ends), (len(ids),) * 2), False)[1][
            group_of
        ]

    sizes = np.bincount(group_of)
    groups = np.argsort(-sizes, stable=True)[: np.count_nonzero(sizes > 1)]
    starts, places = gather(offsets_of(sizes), groups)
    return np.split(ids[np.argsort(group_of, stable=True)[places]], starts[1:])[:-1]


@njit(cache=True)
def _signatures(
    offsets: Offsets, tracks: Tracks, mixers: Tracks, shifts: Tracks
) -> NDArray[np.uint64]:
    signatures = np.zeros((_BANDS, len(offsets) - 1), np.uint64)
    least = np.empty(len(mixers), np.uint32)
    for row in range(len(offsets) - 1):
        least[:] = 0xFFFFFFFF
        for track in tracks[offsets[row] : offsets[row + 1]]:
            # Ids run in sequence, and must be stirred before a linear hash can order them fairly.
            stirred = np.uint32(track * 0x9E3779B1)
            stirred = np.uint32((stirred ^ (stirred >> 15)) * 0x85EBCA6B)
            stirred = np.uint32(stirred ^ (stirred >> 13))
            for i in range(len(least)):
                least[i] = min(least[i], np.uint32(stirred * mixers[i] + shifts[i]))
        for i in range(len(least)):
            band = i // _HASHES_IN_BAND
            signatures[band, row] = signatures[band, row] * np.uint64(0x100000001B3) + least[i]
    return signatures


@njit(cache=True)
def _overlaps(
    offsets: Offsets,
    tracks: Tracks,
    first: NDArray[np.intp],
    second: NDArray[np.intp],
    marks: NDArray[np.int32],
) -> NDArray[np.float64]:
    overlaps = np.empty(len(first))
    for pair in range(len(first)):
        a, b, both = first[pair], second[pair], 0
        for track in tracks[offsets[a] : offsets[a + 1]]:
            marks[track] = a
        for track in tracks[offsets[b] : offsets[b + 1]]:
            both += marks[track] == a
        overlaps[pair] = both / (offsets[a + 1] - offsets[a] + offsets[b + 1] - offsets[b] - both)
    return overlaps


MIN_OVERLAP = 0.7
"""Playlists are near-duplicates if this share of the tracks in either are in both."""


def fold(model: Model, neighbours: Sequence[Neighbour]) -> list[list[Neighbour]]:
    """Groups in the order of their best members."""
    ids = np.array([id_of(near.playlist) for near in neighbours], np.int64)
    offsets, tracks = track_sets(model, ids)
    keys, column = np.unique(tracks, return_inverse=True)
    held = binary_matrix(offsets, column, len(keys))
    both = (held @ held.T).toarray()
    sizes = both.diagonal()
    alike = both / np.maximum(sizes + sizes[:, None] - both, 1).astype(float) >= MIN_OVERLAP
    groups: dict[int, list[Neighbour]] = {}
    for place, near in enumerate(neighbours):
        first = next((first for first in groups if alike[place, first]), place)
        groups.setdefault(first, []).append(near)
    return list(groups.values())
