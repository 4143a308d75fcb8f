"""What a group of playlists holds, and what sets it apart."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from engine.arrays import even_sample, indices_in
from engine.atlas.atlas import Atlas
from engine.errors import PlayscapeError
from engine.features.bags import FeatureKind, Keys
from engine.library.store import PlaylistRefs
from engine.query import occurrences

SAMPLE = 600
_MAX_FOR_MIX = 20_000


@dataclass(frozen=True)
class Item:
    """An artist, or a track."""

    key: int
    name: str
    share: float
    """Of the group's playlists, those that have it."""
    artist: str = ""
    """For a track."""


@dataclass(frozen=True)
class Summary:
    playlists: int
    lengths: NDArray[np.int32]
    genres: dict[str, float]
    """The share of all the entries that each has, largest first, with "Unknown" last."""
    artists: list[Item]
    tracks: list[Item]
    """Those that are common here and rarer in the rest of the library."""
    sampled: bool
    """Whether the artists and tracks come from a sample of the playlists."""


@dataclass(frozen=True)
class Holdings:
    """The artists and tracks of a group, as feature keys."""

    keys: Keys
    shares: NDArray[np.float64]
    plays: NDArray[np.float64]
    """Entries for each playlist, on average."""

    @classmethod
    def of(cls, atlas: Atlas, ids: NDArray[np.int64]) -> Self:
        bags = atlas.model.bags_of(ids)
        keys, column, postings = np.unique(bags.keys, return_inverse=True, return_counts=True)
        return cls(
            keys, postings / len(ids), np.bincount(column, bags.counts, len(keys)) / len(ids)
        )

    def best(
        self, atlas: Atlas, kind: FeatureKind, scores: NDArray[np.floating], most: int
    ) -> list[Item]:
        """Those with the highest scores above zero."""
        places = np.flatnonzero(kind.among(self.keys) & (scores > 0))
        places = places[np.argsort(-scores[places], stable=True)[:most]]
        keys, shares = self.keys[places], self.shares[places].tolist()
        if kind == FeatureKind.ARTIST:
            return list(map(Item, keys.tolist(), atlas.artists_named(keys), shares))
        # A track's id is that of its first spelling.
        tracks = atlas.library.get_tracks(FeatureKind.numbers(keys).astype(np.int32))
        return [
            Item(key, t.label, share, t.artist_label)
            for key, t, share in zip(keys.tolist(), tracks, shares, strict=True)
        ]


def summarise(atlas: Atlas, playlists: PlaylistRefs, most: int = 8) -> Summary:
    rows = rows_of_group(atlas, playlists)
    held = Holdings.of(atlas, atlas.ids[rows[even_sample(len(rows), SAMPLE)]])
    # What only one of many holds is typical of nothing, and is most of the keys.
    common = np.flatnonzero(held.shares >= min(1, 1.5 / min(len(rows), SAMPLE)))
    model, scores = atlas.model, np.zeros(len(held.keys))
    everywhere = (model.document_frequencies(held.keys[common]) + 1) / len(model.trained_ids)
    lift = np.maximum(held.shares[common] / everywhere, 1.5)
    scores[common] = np.sqrt(held.shares * held.plays)[common] * np.log(lift)
    artists, tracks = (
        sorted(held.best(atlas, kind, scores, most), key=lambda item: -item.share)
        for kind in (FeatureKind.ARTIST, FeatureKind.TRACK)
    )
    return Summary(
        len(rows),
        atlas.traits.length[rows],
        genre_mix(atlas, rows),
        artists,
        tracks,
        len(rows) > SAMPLE,
    )


def holding(atlas: Atlas, item: Item) -> NDArray[np.bool_]:
    """Which playlists of the atlas have it."""
    if FeatureKind.ARTIST.among(np.array(item.key)):
        spellings = occurrences.by_artist(atlas, item.name)
    else:
        ids = atlas.library.spellings_of(int(FeatureKind.numbers(np.array(item.key))))
        places = (indices_in(facts.spelling_ids, ids) for facts in atlas.facts)
        spellings = [found[found >= 0].astype(np.int32) for found in places]
    return occurrences.counted(atlas, spellings) > 0


def rows_of_group(atlas: Atlas, playlists: PlaylistRefs) -> NDArray[np.intp]:
    if not len(rows := atlas.rows_of(playlists)):
        raise PlayscapeError("There are no playlists in this group")
    return rows


def genre_mix(atlas: Atlas, rows: NDArray[np.intp]) -> dict[str, float]:
    """Each genre's share of the entries of these playlists, so a long playlist counts for more."""
    weights = atlas.traits.length[rows].astype(np.int64)
    if len(rows) > _MAX_FOR_MIX:
        # Sampling entries, and not playlists, cannot miss one huge playlist.
        ends = np.cumsum(weights)
        rows = rows[np.searchsorted(ends, even_sample(int(ends[-1]), _MAX_FOR_MIX), "right")]
        weights = np.ones(len(rows), np.int64)
    totals = atlas.traits.mix[:, rows] @ weights
    order = [*np.argsort(-totals[:-1], stable=True), len(totals) - 1]
    return {atlas.genres[g]: float(totals[g] / totals.sum()) for g in order if totals[g]}
