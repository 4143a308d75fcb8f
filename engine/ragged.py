"""Ragged arrays, laid out as in CSR: row `i` is `values[offsets[i]:offsets[i + 1]]`."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

Offsets = NDArray[np.int64]


def offsets_of(lengths: ArrayLike) -> Offsets:
    """The running totals of the lengths, starting at 0."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def row_of_each(offsets: Offsets) -> NDArray[np.int32]:
    """The row that each value belongs to."""
    return np.repeat(np.arange(len(offsets) - 1, dtype=np.int32), np.diff(offsets))


def gather(offsets: Offsets, rows: NDArray[np.integer]) -> tuple[Offsets, NDArray[np.int64]]:
    """For some of the rows: their new offsets, and the indices of their values."""
    starts = offsets[rows]
    lengths = offsets[rows + 1] - starts
    packed = offsets_of(lengths)
    return packed, np.repeat(starts - packed[:-1], lengths) + np.arange(packed[-1])


def blocks(offsets: Offsets, values: int = 4_000_000) -> Iterator[tuple[int, Offsets, slice]]:
    """Runs of rows with about this many values, to bound the size of temporary arrays.

    Yields each run's first row, its offsets from zero, and the slice of its values.
    """
    start, rows = 0, len(offsets) - 1
    while start < rows:
        stop = min(int(np.searchsorted(offsets, offsets[start] + values)), rows)
        yield (
            start,
            offsets[start : stop + 1] - offsets[start],
            slice(offsets[start], offsets[stop]),
        )
        start = stop


def binary_matrix(offsets: Offsets, columns: NDArray[np.integer], width: int) -> csr_array:
    """A matrix with a 1 at each of the ragged rows' columns."""
    values = np.ones(len(columns), np.float32)
    indices = columns.astype(np.int32), offsets.astype(np.int32)
    return csr_array((values, *indices), (len(offsets) - 1, width))
