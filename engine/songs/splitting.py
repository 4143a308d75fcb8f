"""Sorts a long list of songs into coherent, named playlists, by spherical k-means."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from engine.arrays import Indices, Vectors, even_sample, to_unit_length
from engine.errors import PlayscapeError
from engine.library import Track
from engine.songs.naming import MIN_KNOWN, name_groups
from engine.songs.space import SongSpace

MAX_PARTS = 50
REST = "Everything else"
_MAX_FITTED, _RESTARTS, _ITERATIONS = 2000, 5, 12


@dataclass(frozen=True)
class SplitPart:
    name: str
    tracks: list[Track]
    """In the order that they had."""


def split(space: SongSpace, tracks: Sequence[Track], k: int | None = None) -> list[SplitPart]:
    """At most `k` parts, largest first, which hold every track between them.

    By default there are 3 parts for 100 tracks, 6 for 400, and at most 12. If the
    other parts have genres, the songs of which little is known come last, as `REST`.
    """
    k = int(np.clip(round((len(tracks) / 12) ** 0.5), 2, 12)) if k is None else k
    if not 2 <= k <= MAX_PARTS:
        raise PlayscapeError(f"Split into 2 to {MAX_PARTS} parts")
    if len(tracks) < k:
        raise PlayscapeError(f"There are too few tracks for {k} parts")
    songs = space.describe(tracks)
    labels = cluster(songs.vectors, k)
    groups = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    groups.sort(key=len, reverse=True)
    has_genre = songs.mask(pl.col("genre").is_not_null())
    known = [rows for rows in groups if has_genre[rows].mean() >= MIN_KNOWN]
    rest = [rows for rows in groups if has_genre[rows].mean() < MIN_KNOWN]
    if len(known) > len(rest) > 0:
        groups, names = [*known, np.sort(np.concatenate(rest))], [*name_groups(songs, known), REST]
    else:
        names = name_groups(songs, groups)
    return [
        SplitPart(name, [tracks[row] for row in rows.tolist()])
        for name, rows in zip(names, groups, strict=True)
    ]


def cluster(vectors: Vectors, k: int) -> Indices:
    """The cluster of each unit vector: the best of a few runs from k-means++ seeds."""
    sample, random = vectors[even_sample(len(vectors), _MAX_FITTED)], np.random.default_rng(0)
    runs = (_fit(sample, k, random) for _ in range(_RESTARTS))
    centres = max(runs, key=lambda centres: (sample @ centres.T).max(axis=1).sum())
    return (vectors @ centres.T).argmax(axis=1)


def _fit(vectors: Vectors, k: int, random: np.random.Generator) -> Vectors:
    distances: NDArray[np.float64] = np.ones(len(vectors))
    centres = np.zeros((k, vectors.shape[1]), np.float32)
    for centre in centres:
        centre[:] = vectors[random.choice(len(vectors), p=distances / distances.sum())]
        distances = np.minimum(distances, 1 - vectors @ centre).clip(1e-9)
    for _ in range(_ITERATIONS):
        members = np.arange(k)[:, None] == (vectors @ centres.T).argmax(axis=1)
        centres = to_unit_length(members.astype(np.float32) @ vectors)
    return centres
