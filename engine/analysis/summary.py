"""What a group of playlists holds, and what sets it apart."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Indices, Mask, even_sample, indices_in
from engine.atlas import Atlas
from engine.errors import PlayscapeError
from engine.features import FeatureKind, Keys
from engine.library import PlaylistRefs
from engine.query import occurrences

ITEM_KINDS = FeatureKind.ARTIST, FeatureKind.TRACK
SUMMARY_SAMPLE = 600
_MAX_MIX_ROWS = 20_000


@dataclass(frozen=True)
class SummaryItem:
    """An artist, or a track."""

    key: int
    name: str
    share: float
    """The share of the group's playlists that have it."""
    artist: str = ""
    """A track's artist. Empty for an artist."""


@dataclass(frozen=True)
class Summary:
    playlists: int
    lengths: NDArray[np.int32]
    genres: dict[str, float]
    """Each genre's share of all entries, largest first, with "Unknown" last."""
    artists: list[SummaryItem]
    tracks: list[SummaryItem]
    """The artists and tracks that are common here and rarer in the rest of the library."""
    sampled: bool
    """Whether the artists and tracks come from a sample of the playlists."""


@dataclass(frozen=True)
class FeatureStats:
    """A group's feature keys, each with the share of its playlists that have it."""

    keys: Keys
    shares: NDArray[np.float64]
    mean_counts: NDArray[np.float64]
    """The mean number of entries per playlist."""

    @classmethod
    def of(cls, atlas: Atlas, rows: Indices, sample_size: int) -> Self:
        ids = atlas.ids[rows[even_sample(len(rows), sample_size)]]
        bags = atlas.model.bags_of(ids)
        keys, column, frequencies = np.unique(bags.keys, return_inverse=True, return_counts=True)
        counts = np.bincount(column, bags.counts, len(keys))
        return cls(keys, frequencies / len(ids), counts / len(ids))

    def top_items(
        self, atlas: Atlas, kind: FeatureKind, scores: NDArray[np.floating], limit: int
    ) -> list[SummaryItem]:
        """The artists or tracks with the highest positive `scores`, which align with `keys`."""
        indices = np.flatnonzero(kind.among(self.keys) & (scores > 0))
        indices = indices[np.argsort(-scores[indices], stable=True)[:limit]]
        keys, shares = self.keys[indices], self.shares[indices].tolist()
        if kind == FeatureKind.ARTIST:
            return list(map(SummaryItem, keys.tolist(), atlas.artists_named(keys), shares))
        # A track's id is that of its first spelling.
        tracks = atlas.library.get_tracks(FeatureKind.numbers(keys).astype(np.int32))
        return [
            SummaryItem(key, t.label, share, t.artist_label)
            for key, t, share in zip(keys.tolist(), tracks, shares, strict=True)
        ]


def summarise(atlas: Atlas, playlists: PlaylistRefs, limit: int = 8) -> Summary:
    """The group's genres, lengths, and top artists and tracks by frequency times log lift."""
    rows = group_rows(atlas, playlists)
    stats = FeatureStats.of(atlas, rows, SUMMARY_SAMPLE)
    # Keys in only one playlist of many are not typical, and are most of the keys.
    common = np.flatnonzero(stats.shares >= min(1, 1.5 / min(len(rows), SUMMARY_SAMPLE)))
    model, scores = atlas.model, np.zeros(len(stats.keys))
    base_rates = (model.document_frequencies(stats.keys[common]) + 1) / len(model.trained_ids)
    lift = np.maximum(stats.shares[common] / base_rates, 1.5)
    scores[common] = np.sqrt(stats.shares * stats.mean_counts)[common] * np.log(lift)
    artists, tracks = (
        sorted(stats.top_items(atlas, kind, scores, limit), key=lambda item: -item.share)
        for kind in ITEM_KINDS
    )
    lengths, genres = atlas.traits.length[rows], genre_mix(atlas, rows)
    return Summary(len(rows), lengths, genres, artists, tracks, len(rows) > SUMMARY_SAMPLE)


def playlists_with(atlas: Atlas, item: SummaryItem) -> Mask:
    """A mask of the atlas's playlists that have the item."""
    if FeatureKind.ARTIST.among(np.array(item.key)):
        spellings = occurrences.artist_spellings(atlas, item.name)
    else:
        ids = atlas.library.spellings_of(int(FeatureKind.numbers(np.array(item.key))))
        indices = (indices_in(facts.spelling_ids, ids) for facts in atlas.facts)
        spellings = [found[found >= 0].astype(np.int32) for found in indices]
    return occurrences.count_matches(atlas, spellings) > 0


def group_rows(atlas: Atlas, playlists: PlaylistRefs) -> Indices:
    if not len(rows := atlas.rows_of(playlists)):
        raise PlayscapeError("There are no playlists in this group")
    return rows


def genre_mix(atlas: Atlas, rows: Indices) -> dict[str, float]:
    """Each genre's share of the entries of these playlists, so a long playlist counts for more."""
    weights = atlas.traits.length[rows].astype(np.int64)
    if len(rows) > _MAX_MIX_ROWS:
        # Sampling entries, and not playlists, cannot miss one huge playlist.
        ends = np.cumsum(weights)
        rows = rows[np.searchsorted(ends, even_sample(int(ends[-1]), _MAX_MIX_ROWS), "right")]
        weights = np.ones(len(rows), np.int64)
    totals = atlas.traits.mix[:, rows] @ weights
    order = [*np.argsort(-totals[:-1], stable=True), len(totals) - 1]
    return {atlas.genres[g]: float(totals[g] / totals.sum()) for g in order if totals[g]}
