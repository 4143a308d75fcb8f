"""Computes each playlist's traits from its tracks: genres, diversity, era, tempo and energy."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Indices, Vectors
from engine.atlas.facts import Floats, Traits
from engine.atlas.inputs import AtlasInputs
from engine.ragged import blocks, offsets_of, row_of_each

_MIN_FOR_TREND = 4
_MIN_KNOWN = 0.25
"""A playlist has a genre, an era or a tempo if this share of its tracks do."""


def traits_of(
    inputs: AtlasInputs,
    genre_of: NDArray[np.uint8],
    genres: int,
    cluster_of: NDArray[np.int16],
    centres: Vectors,
) -> Traits:
    corpus = inputs.corpus
    years, tempos, energies = (
        inputs.spellings[name].to_numpy() for name in ("year", "tempo", "energy")
    )
    parts: list[tuple[NDArray[Any], ...]] = []
    for _, offsets, values in blocks(corpus.offsets, 500_000):
        entries, row, length = corpus.entries[values], row_of_each(offsets), np.diff(offsets)
        position = (np.arange(len(row)) - offsets[row]) / np.maximum(length - 1, 1)[row]
        tempo = tempos[entries]
        clusters = _crosstab(row, cluster_of[entries] + 1, len(length), len(centres) + 1)
        parts.append((
            length.astype(np.int32),
            *_genres(_crosstab(row, genre_of[entries], len(length), genres + 1), length),
            _diversity(clusters, centres),
            _medians(row, years[entries], length),
            _medians(row, tempo, length),
            _medians(row, energies[entries], length),
            *_trends(row, position, tempo, length),
        ))  # fmt: skip
    columns = (np.concatenate(column, axis=-1) for column in zip(*parts, strict=True))
    return Traits(inputs.playlists["source"].to_numpy(), *columns)


def _crosstab(row: Indices, kind: NDArray[np.integer], rows: int, kinds: int) -> Floats:
    counts = np.bincount(row.astype(np.int64) * kinds + kind, minlength=rows * kinds)
    return counts.reshape(rows, kinds).astype(np.float32)


def _genres(counts: Floats, length: NDArray[np.int64]) -> tuple[NDArray[np.uint8], ...]:
    known = counts[:, :-1]
    enough = known.sum(axis=1) >= np.maximum(_MIN_KNOWN * length, 1)
    commonest = np.where(enough, known.argmax(axis=1), known.shape[1])
    percentages = np.rint(100 * counts.T / np.maximum(length, 1))
    return percentages.astype(np.uint8, order="C"), commonest.astype(np.uint8)


def _diversity(counts: Floats, centres: Vectors) -> Floats:
    """Column 0 counts the tracks that are in no cluster."""
    sums, tracks = counts[:, 1:] @ centres, counts[:, 1:].sum(axis=1)
    pairs = np.where(tracks >= 3, tracks * (tracks - 1), np.nan)
    return np.clip(1 - (np.einsum("ij,ij->i", sums, sums) - tracks) / pairs, 0, 1)


def _medians(row: Indices, values: Floats, length: NDArray[np.int64]) -> Floats:
    known = ~np.isnan(values)
    # Years and tempos are positive, so their bits sort as they do.
    packed = np.sort(row[known].astype(np.int64) << 32 | values[known].view(np.int32))
    counts = np.bincount(row[known], minlength=len(length))
    enough = counts >= np.maximum(_MIN_KNOWN * length, 1)
    medians = np.full(len(length), np.nan, np.float32)
    middles = (offsets_of(counts)[:-1] + counts // 2)[enough]
    medians[enough] = packed[middles].astype(np.int32).view(np.float32)
    return medians


def _trends(
    row: Indices, position: NDArray[np.float64], tempo: Floats, length: NDArray[np.int64]
) -> tuple[Floats, Floats]:
    known = ~np.isnan(tempo)
    row, x, y = row[known], position[known], tempo[known].astype(np.float64)

    def sums(values: NDArray[np.float64] | None) -> NDArray[np.float64]:
        return np.bincount(row, values, len(length)).astype(np.float64)

    count = sums(None)
    x, y = (each - sums(each)[row] / count[row] for each in (x, y))
    judged = (count >= _MIN_FOR_TREND) & (2 * count >= length)
    together, across = sums(x * y), np.where(judged, sums(x * x), np.nan)
    trend = together / np.sqrt(across * sums(y * y) + 1e-9)
    return trend.astype(np.float32), (together / across).astype(np.float32)
