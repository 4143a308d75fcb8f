"""Compares playlists, or groups of them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from engine.analysis.summary import ITEM_KINDS, FeatureStats, SummaryItem, genre_mix, group_rows
from engine.arrays import Ids, indices_in
from engine.atlas import Atlas
from engine.errors import PlayscapeError
from engine.library import PlaylistRefs
from engine.query import centroid_of

MAX_SIDES = 12
_SAMPLE_SIZE = 2000


@dataclass(frozen=True)
class Side:
    ids: Ids
    genres: dict[str, float]
    artists: list[SummaryItem]
    tracks: list[SummaryItem]
    """The artists and tracks that the other sides lack, or have far less often."""


@dataclass(frozen=True)
class Similarity:
    first: int
    second: int
    """Indices into `Comparison.sides`."""
    cosine: float
    """For groups, the mean over all pairs with one playlist from each."""
    closer_than: float | None
    """The share of the library's pairs with a lower cosine. None if a side has no vector."""

    def __str__(self) -> str:
        if self.closer_than is None:
            return "Too little is known to say how close"
        share = max(self.closer_than, 1 - self.closer_than)
        if share < 0.55:
            return "About as close as a typical pair"
        percent = math.floor(1000 * min(share, 0.999)) / 10
        amount = f"{percent:g}" if percent >= 99 else int(percent)
        return f"{'Closer' if self.closer_than >= 0.5 else 'Further apart'} than {amount}% of pairs"


@dataclass(frozen=True)
class Comparison:
    sides: list[Side]
    likeness: list[Similarity]
    shared_artists: list[SummaryItem]
    shared_tracks: list[SummaryItem]
    """Those in at least two sides, up to `limit`. Those in the most sides come first."""
    shared_artist_count: int
    shared_track_count: int
    sampled: bool
    """Whether a side was too large to read whole, so that the counts are too low."""


def compare(atlas: Atlas, *sides: PlaylistRefs, limit: int = 200) -> Comparison:
    """Compares 2 to `MAX_SIDES` sides, each a playlist or a group of them."""
    if not 2 <= len(sides) <= MAX_SIDES:
        raise PlayscapeError(f"Compare from 2 to {MAX_SIDES} playlists or groups")
    groups = [group_rows(atlas, side) for side in sides]
    stats = [FeatureStats.of(atlas, rows, _SAMPLE_SIZE) for rows in groups]
    keys = np.unique(np.concatenate([each.keys for each in stats]))
    shares, counts = np.zeros((2, len(stats), len(keys)))
    for side, each in enumerate(stats):
        columns = indices_in(keys, each.keys)
        shares[side, columns], counts[side, columns] = each.shares, each.mean_counts

    side_counts, pooled = (shares > 0).sum(axis=0), FeatureStats(keys, shares.mean(0), counts[0])
    second_count = np.sort(counts, axis=0)[-2]
    shared_scores = (side_counts > 1) * (side_counts + second_count / (1 + second_count))
    results = []
    for side, rows in enumerate(groups):
        others = np.delete(shares, side, axis=0).max(axis=0)
        distinctive_scores = counts[side] * (shares[side] > 4 * others)
        own = FeatureStats(keys, shares[side], counts[side])
        items = (own.top_items(atlas, kind, distinctive_scores, limit) for kind in ITEM_KINDS)
        results.append(Side(atlas.ids[rows], genre_mix(atlas, rows), *items))
    artists, tracks = (pooled.top_items(atlas, kind, shared_scores, limit) for kind in ITEM_KINDS)
    artist_count, track_count = (int((shared_scores[k.among(keys)] > 0).sum()) for k in ITEM_KINDS)
    pairs, sampled = _similarities(atlas, results), max(map(len, groups)) > _SAMPLE_SIZE
    return Comparison(results, pairs, artists, tracks, artist_count, track_count, sampled)


def _similarities(atlas: Atlas, sides: Sequence[Side]) -> list[Similarity]:
    means, reference = [centroid_of(atlas, side.ids) for side in sides], _reference_cosines(atlas)
    pairs = []
    for a, b in combinations(range(len(sides)), 2):
        cosine, known = float(means[a] @ means[b]), means[a].any() and means[b].any()
        # Pairs that tie count half, so that one of many copies is not closer than all of them.
        edges = np.searchsorted(reference, np.array([cosine - 1e-5, cosine + 1e-5], np.float32))
        rank = float(edges.mean() / len(reference)) if known and len(reference) else None
        pairs.append(Similarity(a, b, cosine, rank))
    return pairs


@lru_cache(maxsize=1)
def _reference_cosines(atlas: Atlas) -> NDArray[np.float32]:
    """The sorted cosines of all pairs in a random sample of 800 playlists."""
    sample = np.random.default_rng(0).choice(atlas.ids, min(len(atlas.ids), 800), replace=False)
    vectors = atlas.model.vectors_of(sample)
    vectors = vectors[vectors.any(axis=1)]
    return np.sort((vectors @ vectors.T)[np.triu_indices(len(vectors), 1)])
