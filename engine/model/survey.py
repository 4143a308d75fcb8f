"""Finds a map's regions and names them.

The points are blurred into a density image, and each cell climbs to its peak. Working on the image
costs the same for a thousand playlists as for a million. A region is named by words that several
different playlist names there have in common, or else by its most telling artists.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from engine.arrays import Points, evenly
from engine.library.bags import Kind, rarity
from engine.library.corpus import Corpus
from engine.library.records import Track
from engine.library.words import words_of
from engine.model.regions import GRID, REACH, Region, Regions, cell_of

_BLURS = (5.0, 1.8)
_LEAST_SHARES = (0.006, 0.0012)
_SAMPLE = 300
_VAGUE = frozenset(
    """all best daily essentials fresh good great greatest hit hits hot just más new now only radio
    sound sounds time today top ultimate up vibes weekly""".split()  # noqa: SIM905
)
_SPELT = {
    "kpop": "K-pop", "jpop": "J-pop", "lofi": "Lo-fi", "hiphop": "Hip Hop", "rnb": "R&B",
    "edm": "EDM",
}  # fmt: skip


def survey(
    xy: Points, rows: NDArray[np.intp], corpus: Corpus, tracks_of: Callable[[int], list[Track]]
) -> Regions:
    """`xy` places the corpus's playlists `rows`. `tracks_of` takes a row of the corpus."""
    cell = cell_of(xy)
    counts = np.bincount(cell, minlength=GRID * GRID).reshape(GRID, GRID)
    namer = _Namer(corpus, tracks_of)
    regions: list[Region] = []
    levels = []
    for level, (blur, share) in enumerate(zip(_BLURS, _LEAST_SHARES, strict=True)):
        # A few playlists lie far apart, and need a wider blur to form regions at all.
        blur *= max(1, (1000 / max(len(xy), 20)) ** 0.3)
        peaks, basins = _basins(counts, blur, least=max(2 + 2 * level, share * len(xy)))
        levels.append(basins + len(regions))
        basin_of = basins.ravel()[cell]
        for basin, peak in enumerate(peaks):
            members = rows[basin_of == basin]
            y, x = (np.array(divmod(peak, GRID)) + 0.5) * 2 * REACH / GRID - REACH
            regions.append(Region(namer.name(members), level, float(x), float(y), len(members)))
    return Regions(regions, np.array(levels, np.int16))


def _basins(
    counts: NDArray[np.intp], blur: float, least: float
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The peaks with at least `least` points, largest first, and the peak of every cell."""
    # The root keeps a stack of duplicates from outweighing a whole scene.
    density = np.pad(ndimage.gaussian_filter(np.sqrt(counts), blur), 1)
    around = np.lib.stride_tricks.sliding_window_view(density, (3, 3)).reshape(GRID, GRID, 9)
    dy, dx = np.divmod(around.argmax(axis=2), 3)
    uphill = (
        np.arange(GRID * GRID) + ((dy - 1) * GRID + dx - 1).ravel() * around.any(axis=2).ravel()
    )
    for _ in range(math.ceil(math.log2(GRID)) + 2):
        uphill = uphill[uphill]

    sizes = np.bincount(uphill, counts.ravel(), GRID * GRID)
    peaks = np.argsort(-sizes, stable=True)[: max(1, int((sizes >= least).sum()))]
    number = np.full(GRID * GRID, -1)
    number[peaks] = np.arange(len(peaks))
    basins = number[uphill].reshape(GRID, GRID)
    nearest = ndimage.distance_transform_edt(
        basins < 0, return_distances=False, return_indices=True
    )
    return peaks, basins[tuple(nearest)]


class _Namer:
    def __init__(self, corpus: Corpus, tracks_of: Callable[[int], list[Track]]) -> None:
        self._corpus, self._tracks_of = corpus, tracks_of
        self._taken: set[frozenset[str]] = set()
        self._everywhere = self._word_shares(evenly(len(corpus), 20_000))[0]

    def name(self, members: NDArray[np.intp]) -> str:
        """A name that no earlier region has."""
        members = members[evenly(len(members), _SAMPLE)]
        for parts in self._candidates(members):
            if parts and frozenset(parts) not in self._taken:
                self._taken.add(frozenset(parts))
                return " · ".join(parts)
        return ""

    def _candidates(self, members: NDArray[np.intp]) -> Iterator[list[str]]:
        words = self._words(members)
        yield words[:1] if words and " " in words[0] else words[:2]
        artists = self._artists(members)
        yield from (artists[:2], artists[::2], artists[1:])

    def _word_shares(self, members: NDArray[np.intp]) -> tuple[dict[str, float], int]:
        """A name counts once however many playlists have it, whatever dates it holds."""
        names = {tuple(words_of(self._corpus.names[row])) for row in members}
        uses = Counter(word for name in names for word in name)
        return {word: count / len(names) for word, count in uses.items()}, len(names)

    def _words(self, members: NDArray[np.intp]) -> list[str]:
        shares, count = self._word_shares(members)
        telling = sorted(
            (-share, word)
            for word, share in shares.items()
            if word not in _VAGUE and share * count > 2.5
            if share >= max(0.2, 2.5 * self._everywhere.get(word, 0))
        )
        strong = [word for share, word in telling if share <= 0.6 * telling[0][0]]
        names = {self._corpus.names[row].casefold() for row in members}
        phrases: list[list[str]] = []
        for word in strong:
            if not any(word in phrase for phrase in phrases):
                phrases.append(_phrase(word, names))
        return [" ".join(_SPELT.get(w, w.capitalize()) for w in phrase) for phrase in phrases]

    def _artists(self, members: NDArray[np.intp]) -> list[str]:
        bags = self._corpus.bags
        held = bags.rows(members)
        artists = Kind.ARTIST.among(held.keys)
        keys, first, column = np.unique(held.keys[artists], return_index=True, return_inverse=True)
        presence = np.bincount(column, np.sqrt(held.counts[artists], dtype=float))
        score = presence * rarity(bags.spread_of(keys), len(bags))
        holders = members[
            np.searchsorted(held.offsets, np.flatnonzero(artists)[first], "right") - 1
        ]
        best = np.argsort(-score, stable=True)[:3]
        return [self._spelling(int(keys[i]), int(holders[i])) for i in best]

    def _spelling(self, key: int, holder: int) -> str:
        tracks = self._tracks_of(holder)
        keys = Kind.ARTIST.keys(np.array([track.artist_key or 0 for track in tracks]))
        spellings = (track.artist for track, own in zip(tracks, keys, strict=True) if own == key)
        return " ".join(min(filter(None, spellings), key=len, default="").split())[:40]


def _phrase(word: str, names: set[str]) -> list[str]:
    """The word, with its partner if it mostly has the same one: "new wave", "dream pop"."""
    using = [name for name in names if word in words_of(name)]
    pairs = Counter(
        pair
        for name in using
        for pair in pairwise(words_of(name))
        if word in pair and " ".join(pair) in name
    )
    for pair, count in sorted(pairs.items(), key=lambda item: (-item[1], item[0]))[:1]:
        if count >= 0.55 * len(using):
            return list(pair)
    return [word]
