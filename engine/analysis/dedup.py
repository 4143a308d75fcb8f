"""Finds near-duplicate playlists by the Jaccard similarity of their track sets.

For a whole library, candidates come from MinHash with LSH banding (24 bands of 4 hashes): a pair at
the threshold nearly always collides in a band. They are verified exactly, so none is false.
"""

from collections.abc import Sequence

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from engine.arrays import Ids, Indices
from engine.features import FeatureKind
from engine.library import entries_of_playlists, id_of, unidentified_spellings
from engine.model import Model, Neighbour
from engine.progress import Progress, Report, ignore_progress, sub_report
from engine.ragged import Offsets, binary_matrix, gather, offsets_of, row_of_each

MIN_JACCARD = 0.7
_BANDS, _HASHES_PER_BAND = 24, 4
_CHUNK_SIZE = 50_000

TrackNumbers = NDArray[np.uint32]


def near_duplicates(model: Model, report: Report = ignore_progress) -> list[Ids]:
    """The ids of each connected component of near-duplicates, largest first."""
    ids = model.ids[~np.isin(model.ids, model.library.sessions())]  # Listening repeats itself.
    offsets, tracks = _track_sets(model, ids, sub_report(report, 0, 0.5))

    report(Progress("Comparing playlists", 0.5))
    random = np.random.default_rng(0)
    seeds = random.integers(2**32, size=(2, _BANDS * _HASHES_PER_BAND), dtype=np.uint32)
    signatures, group_of = _minhash_bands(offsets, tracks, *(seeds | 1)), np.arange(len(ids))
    non_empty = np.flatnonzero(np.diff(offsets))
    marks = np.full(tracks.max(initial=0) + 1, -1, np.int32)
    for band in signatures:
        order = non_empty[np.argsort(band[non_empty])]
        collide = band[order[1:]] == band[order[:-1]]
        first, second = order[:-1][collide], order[1:][collide]
        new = group_of[first] != group_of[second]
        first, second = first[new], second[new]
        verified = _jaccard(offsets, tracks, first, second, marks) >= MIN_JACCARD
        edges = group_of[first[verified]], group_of[second[verified]]
        graph = coo_array((verified[verified], edges), (len(ids),) * 2)
        group_of = connected_components(graph, False)[1][group_of]

    sizes = np.bincount(group_of)
    groups = np.argsort(-sizes, stable=True)[: np.count_nonzero(sizes > 1)]
    starts, indices = gather(offsets_of(sizes), groups)
    return np.split(ids[np.argsort(group_of, stable=True)[indices]], starts[1:])[:-1]


@njit(cache=True)
def _minhash_bands(
    offsets: Offsets, tracks: TrackNumbers, multipliers: TrackNumbers, shifts: TrackNumbers
) -> NDArray[np.uint64]:
    signatures = np.zeros((_BANDS, len(offsets) - 1), np.uint64)
    minima = np.empty(len(multipliers), np.uint32)
    for row in range(len(offsets) - 1):
        minima[:] = 0xFFFFFFFF
        for track in tracks[offsets[row] : offsets[row + 1]]:
            # Ids are consecutive, and a linear hash needs their bits mixed to be unbiased.
            mixed = np.uint32(track * 0x9E3779B1)
            mixed = np.uint32((mixed ^ (mixed >> 15)) * 0x85EBCA6B)
            mixed = np.uint32(mixed ^ (mixed >> 13))
            for i in range(len(minima)):
                minima[i] = min(minima[i], np.uint32(mixed * multipliers[i] + shifts[i]))
        for i in range(len(minima)):
            band = i // _HASHES_PER_BAND
            signatures[band, row] = signatures[band, row] * np.uint64(0x100000001B3) + minima[i]
    return signatures


@njit(cache=True)
def _jaccard(
    offsets: Offsets, tracks: TrackNumbers, first: Indices, second: Indices, marks: Indices
) -> NDArray[np.float64]:
    similarities = np.empty(len(first))
    for pair in range(len(first)):
        a, b, shared = first[pair], second[pair], 0
        for track in tracks[offsets[a] : offsets[a + 1]]:
            marks[track] = a
        for track in tracks[offsets[b] : offsets[b + 1]]:
            shared += marks[track] == a
        union = offsets[a + 1] - offsets[a] + offsets[b + 1] - offsets[b] - shared
        similarities[pair] = shared / union
    return similarities


def group_duplicates(model: Model, neighbours: Sequence[Neighbour]) -> list[list[Neighbour]]:
    """Groups ranked neighbours that are near-duplicates, in the order of their best members."""
    ids = np.array([id_of(near.playlist) for near in neighbours], np.int64)
    offsets, tracks = _track_sets(model, ids)
    keys, column = np.unique(tracks, return_inverse=True)
    matrix = binary_matrix(offsets, column, len(keys))
    shared = (matrix @ matrix.T).toarray()
    sizes = shared.diagonal()
    jaccard = shared / np.maximum(sizes + sizes[:, None] - shared, 1).astype(float)
    groups: dict[int, list[Neighbour]] = {}
    for index, near in enumerate(neighbours):
        first = next((first for first in groups if jaccard[index, first] >= MIN_JACCARD), index)
        groups.setdefault(first, []).append(near)
    return list(groups.values())


def _track_sets(
    model: Model, ids: Ids, report: Report = ignore_progress
) -> tuple[Offsets, TrackNumbers]:
    """Ragged rows of distinct track numbers, one row for each of `ids`.

    An identified track has its id. An unidentified one with a file or a real title has its
    spelling's id, and a placeholder matches nothing. The model's bags omit those, but without them
    any two playlists whose few identified tracks agree would be duplicates.
    """
    library = model.library
    unidentified, distinctive = unidentified_spellings(library, ids)
    next_unused = len(unidentified)
    lengths, parts = [np.empty(0, np.int64)], [np.empty(0, np.uint32)]
    for start in range(0, len(ids), _CHUNK_SIZE):
        report(Progress("Reading playlists", start / len(ids)))
        chunk = ids[start : start + _CHUNK_SIZE]
        bags = model.bags_of(chunk)
        is_track = FeatureKind.TRACK.among(bags.keys)
        offsets = offsets_of(is_track)[bags.offsets]
        tracks = FeatureKind.numbers(bags.keys[is_track])
        counts = np.diff(offsets)
        if unidentified.any():
            entry_offsets, entries = entries_of_playlists(library, chunk)
            # An entry that another process has added meanwhile clips to a spare False.
            indices = np.flatnonzero(unidentified.take(entries, mode="clip"))
            rows, extra = row_of_each(entry_offsets)[indices], entries[indices].astype(np.int64)
            placeholders = np.flatnonzero(~distinctive[extra])
            extra[placeholders] = next_unused + np.arange(len(placeholders))
            next_unused += len(placeholders)
            rows, extra = np.divmod(np.unique(rows.astype(np.int64) << 32 | extra), 1 << 32)
            tracks = np.insert(tracks, offsets[rows], extra)
            counts = counts + np.bincount(rows, minlength=len(chunk))
        lengths.append(counts)
        parts.append(tracks.astype(np.uint32))
    return offsets_of(np.concatenate(lengths)), np.concatenate(parts)
