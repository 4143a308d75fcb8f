"""Compares playlists, or groups of them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from engine.analysis.summary import Holdings, Item, genre_mix, rows_of_group
from engine.arrays import even_sample, indices_in
from engine.atlas.atlas import Atlas
from engine.errors import PlayscapeError
from engine.features.bags import FeatureKind
from engine.library.store import PlaylistRefs
from engine.query.text_search import centre_of

MAX_SIDES = 12
_SAMPLE = 2000


@dataclass(frozen=True)
class Side:
    ids: NDArray[np.int64]
    genres: dict[str, float]
    artists: list[Item]
    tracks: list[Item]
    """Those that the other sides lack, or have far less often."""


@dataclass(frozen=True)
class Similarity:
    first: int
    second: int
    """Places among the sides."""
    cosine: float
    """For groups, the mean over all pairs with one playlist from each."""
    closer_than: float | None
    """The share of the library's pairs that are less alike. None if a side has no vector."""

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
    shared_artists: list[Item]
    shared_tracks: list[Item]
    """All that at least two sides have, up to `most`. Those in the most sides come first."""
    shared_artist_count: int
    shared_track_count: int
    sampled: bool
    """Whether a side was too large to read whole, so that the counts are too low."""


def compare(atlas: Atlas, *sides: PlaylistRefs, most: int = 200) -> Comparison:
    """Each side is a playlist or a group of them."""
    if not 2 <= len(sides) <= MAX_SIDES:
        raise PlayscapeError(f"Compare from 2 to {MAX_SIDES} playlists or groups")
    groups = [rows_of_group(atlas, side) for side in sides]
    held = [Holdings.of(atlas, atlas.ids[rows[even_sample(len(rows), _SAMPLE)]]) for rows in groups]
    keys = np.unique(np.concatenate([each.keys for each in held]))
    shares, plays = np.zeros((2, len(held), len(keys)))
    for side, each in enumerate(held):
        columns = indices_in(keys, each.keys)
        shares[side, columns], plays[side, columns] = each.shares, each.plays

    postings, everything = (shares > 0).sum(axis=0), Holdings(keys, shares.mean(axis=0), plays[0])
    second_most = np.sort(plays, axis=0)[-2]
    common = (postings > 1) * (postings + second_most / (1 + second_most))
    described = []
    for side, rows in enumerate(groups):
        others = np.delete(shares, side, axis=0).max(axis=0)
        apart = plays[side] * (shares[side] > 4 * others)
        own = Holdings(keys, shares[side], plays[side])
        found = (
            own.best(atlas, kind, apart, most) for kind in (FeatureKind.ARTIST, FeatureKind.TRACK)
        )
        described.append(Side(atlas.ids[rows], genre_mix(atlas, rows), *found))
    return Comparison(
        described,
        _likeness(atlas, described),
        everything.best(atlas, FeatureKind.ARTIST, common, most),
        everything.best(atlas, FeatureKind.TRACK, common, most),
        int(np.count_nonzero(common[FeatureKind.ARTIST.among(keys)])),
        int(np.count_nonzero(common[FeatureKind.TRACK.among(keys)])),
        any(len(rows) > _SAMPLE for rows in groups),
    )


def _likeness(atlas: Atlas, sides: Sequence[Side]) -> list[Similarity]:
    centres, usual = [centre_of(atlas, side.ids) for side in sides], _usual_cosines(atlas)
    found = []
    for a, b in combinations(range(len(sides)), 2):
        cosine, known = float(centres[a] @ centres[b]), centres[a].any() and centres[b].any()
        # Pairs that tie count half, so that one of many copies is not closer than all of them.
        edges = np.searchsorted(usual, np.array([cosine - 1e-5, cosine + 1e-5], np.float32))
        rank = float(edges.mean() / len(usual)) if known and len(usual) else None
        found.append(Similarity(a, b, cosine, rank))
    return found


@lru_cache(maxsize=1)
def _usual_cosines(atlas: Atlas) -> NDArray[np.float32]:
    """Those of all pairs among 800 playlists, sorted."""
    sample = np.random.default_rng(0).choice(atlas.ids, min(len(atlas.ids), 800), replace=False)
    vectors = atlas.model.vectors_of(sample)
    vectors = vectors[vectors.any(axis=1)]
    return np.sort((vectors @ vectors.T)[np.triu_indices(len(vectors), 1)])
