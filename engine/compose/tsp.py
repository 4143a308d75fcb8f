"""Finds a cheap open path through an asymmetric cost matrix, by local search.

Every move rearranges one stretch of the path: it reverses it (2-opt), swaps its ends, or moves a
few nodes from one end to the other (Or-opt). The gains of all moves are a few (start, end)
matrices, and the best moves on disjoint stretches are made together.
"""

from collections.abc import Iterator
from functools import partial
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Costs = NDArray[np.float64]
"""(n, n): of going from the row's node to the column's."""
Path = NDArray[np.intp]

_MAX_OR_OPT_LENGTH = 3
_MAX_WORK = 7_000_000
"""Rounds times squared nodes, which bounds the time that a long path takes."""


class _Move(Protocol):
    def __call__(self, stretch: Path, /) -> Path: ...


def greedy(costs: Costs, start: Path, fixed: NDArray[np.bool_]) -> Path:
    """The nearest-neighbour path. The first position, and the `fixed` ones, keep their nodes."""
    path, left = start.copy(), np.ones(len(start), bool)
    left[start[fixed]] = left[start[0]] = False
    for place in np.flatnonzero(~fixed[1:]) + 1:
        path[place] = np.where(left, costs[path[place - 1]], np.inf).argmin()
        left[path[place]] = False
    return path


def improved(costs: Costs, start: Path, fixed: NDArray[np.bool_]) -> Path:
    """A path that costs no more than `start`, with the same nodes at the `fixed` positions."""
    size = len(start)
    # One more node, which is free to reach and to leave, stands before the path and after it.
    costs, path = np.pad(costs, (0, 1)).astype(np.float32), np.r_[size, start, size]
    fixed_before = np.append(0, np.cumsum(fixed))
    has_fixed = fixed_before[1:] > fixed_before[:-1, None]
    barriers = np.where(has_fixed, np.inf, 0), np.where(fixed | fixed[:, None], np.inf, 0)
    for _ in range(max(_MAX_WORK // size**2, 1)):
        moves = []
        for move, least, changes in _changes(costs[np.ix_(path, path)]):
            changes = np.triu(changes + barriers[move is _swapped], least)
            ends = changes.argmin(axis=1)
            for first in np.flatnonzero(changes[np.arange(size), ends] < -1e-3).tolist():
                moves.append((changes[first, ends[first]], first + 1, ends[first] + 2, move))
        touched = np.zeros(size + 2, bool)
        for _, first, stop, move in sorted(moves, key=lambda offer: offer[:3]):
            if not touched[first - 1 : stop + 1].any():
                path[first:stop], touched[first:stop] = move(path[first:stop]), True
        if not moves:
            break
    return path[1:-1]


def _changes(along: Costs) -> Iterator[tuple[_Move, int, Costs]]:
    """Each move, the least `j - i` that it needs, and what it adds to the cost on each `i…j`.

    `along` is in the order of the path, with the free node at both ends.
    """
    size, step = len(along) - 2, along.diagonal(1)
    into, out_of = step[:-1], step[1:]
    cut = into[:, None] + out_of
    crossed = along[:-2, 1:-1] + along[1:-1, 2:] - cut
    slope = np.cumsum(along.diagonal(-1) - step)[:-1]
    yield np.flip, 1, crossed + slope - slope[:, None]
    yield _swapped, 2, crossed + crossed.T

    closed = along[1:-1, 1:-1].T - cut
    for turn in range(1, _MAX_OR_OPT_LENGTH + 1):
        every = np.arange(1, size + 1)
        head, tail = np.minimum(every + turn, size + 1), np.maximum(every - turn, 0)
        forward = (along[every - 1, head] - step[head - 1])[:, None] + along[head - 1, 2:]
        backward = along[tail, every + 1] - step[tail] + along[:-2, tail + 1]
        yield partial(np.roll, shift=-turn), turn, closed + forward
        yield partial(np.roll, shift=turn), turn, closed + backward


def _swapped(stretch: Path) -> Path:
    return np.r_[stretch[-1], stretch[1:-1], stretch[0]]
