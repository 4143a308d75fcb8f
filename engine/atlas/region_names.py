"""Names regions after what sets them apart: words of names, genres, tags or artists.

A word must be in several different playlist names there, so a name that is repeated or only dated
says nothing. No name is given twice, and a region with nothing to go by gets a number.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import combinations, count, pairwise

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from engine.arrays import Indices, even_sample
from engine.atlas.credits import lead_act
from engine.atlas.inputs import AtlasInputs
from engine.atlas.regions import Region
from engine.features import words_of
from engine.knowledge import FINE_GENRES, genre_label, genre_of
from engine.ragged import binary_matrix, gather, offsets_of, row_of_each

_words_of = lru_cache(maxsize=1000)(words_of)

_SAMPLE = 300
_MIN_FINE_SHARE = 0.3
_MOSTLY = 0.6
"""A fine genre with this share names even a broad region: "Salsa", and not "Latin"."""
_VAGUE = frozenset(
    """all best daily discover discovered essentials favorite favourite finds fresh good great
    greatest hit hits hot just más new now only out radar radio release rising sound sounds stuff
    time today top ultimate up vibes viral week weekly year monday tuesday wednesday thursday
    friday saturday sunday enero febrero marzo abril mayo junio julio agosto septiembre octubre
    noviembre diciembre januar februar marz mai juni juli oktober dezember""".split()  # noqa: SIM905
)
_CAPITALISATION = {
    "kpop": "K-pop", "k-pop": "K-pop", "jpop": "J-pop", "j-pop": "J-pop", "lofi": "Lo-fi",
    "hiphop": "Hip Hop", "rnb": "R&B", "r&b": "R&B", "edm": "EDM", "uk": "UK", "usa": "USA",
    "and": "and", "atl": "ATL", "la": "LA", "nyc": "NYC", "dj": "DJ",
}  # fmt: skip


def name_regions(
    regions: Sequence[Region],
    members: Sequence[Indices],
    inputs: AtlasInputs,
    mix: NDArray[np.uint8],
    genres: Sequence[str],
    fine_genres: csr_array,
) -> list[Region]:
    """The regions with names. `members` holds each one's rows, and `mix` is as in `Traits`.

    `fine_genres` is (spellings, FINE_GENRES).
    """
    namer, numbers = _Namer(inputs, mix, genres, fine_genres), count(1)
    taken: set[frozenset[str]] = set()
    found = []
    for region, rows in zip(regions, members, strict=True):
        rows = rows[even_sample(len(rows), _SAMPLE)]
        artists = namer.artists(rows)
        for parts in namer.candidates(
            rows, artists, broad=region.level == 0, alone=len(regions) == 1
        ):
            if parts and (key := frozenset(map(str.casefold, parts))) not in taken:
                taken.add(key)
                typical = "" if parts[-1] in artists else ", ".join(artists[:2])
                found.append(replace(region, name=" · ".join(parts), artists=typical))
                break
        else:
            found.append(replace(region, name=f"Region {next(numbers)}", numbered=True))
    return found


class _Namer:
    def __init__(
        self,
        inputs: AtlasInputs,
        mix: NDArray[np.uint8],
        genres: Sequence[str],
        fine_genres: csr_array,
    ) -> None:
        self._inputs, self._mix, self._genres = inputs, mix, genres
        background = even_sample(len(inputs.corpus), 20_000)
        self._background_words = self._word_shares(background)[0]
        self._tags = _Labels(inputs, inputs.genres.tags, inputs.genres.tagged, background, most=1)
        self._fine = _Labels(inputs, FINE_GENRES, fine_genres, background, most=1)
        leads = inputs.spellings.select(
            name=lead_act(pl.col("artist")), code=pl.col("artist_key").rank("dense") - 1
        )
        names = leads.drop_nulls().unique("code", keep="first").sort("code")["name"].to_list()
        has_artist, codes = leads["code"].is_not_null().to_numpy(), leads["code"].drop_nulls()
        by_artist = binary_matrix(offsets_of(has_artist), codes.to_numpy(), len(names))
        self._artists = _Labels(inputs, names, by_artist, background, most=0.05)

    def artists(self, rows: Indices) -> list[str]:
        return [" ".join(name.split())[:40] for name, _ in self._artists.distinctive(rows)[:4]]

    def candidates(
        self, rows: Indices, artists: list[str], *, broad: bool, alone: bool
    ) -> Iterator[list[str]]:
        """Best first. From afar a genre says most, and from close up something finer does."""
        genres, words = self._main_genres(rows), self._words(rows)
        fine = self._fine_genres(rows)
        yield from ([name] for name, share in fine[:1] if broad and share >= _MOSTLY)
        yield genres if broad else []
        yield words[:1] if words and " " in words[0] else words[:2]
        yield from ([name] for name, share in fine if share >= _MIN_FINE_SHARE)
        for tag, share in self._tags.distinctive(rows):
            if share >= 0.15 and genre_of(tag) is not None:
                yield [_capitalised(tag.split())]
        yield genres
        yield self._commonest_genres(rows) if alone else []
        if broad and len(genres) == 1:
            yield from ([genres[0], artist] for artist in artists)
        yield from map(list, combinations(artists, 2))
        yield artists[:1]

    def _fine_genres(self, rows: Indices) -> list[tuple[str, float]]:
        """The distinctive ones, with their shares of the tracks that have a genre."""
        known = 1 - self._mix[-1, rows] @ _weights(self._inputs, rows) / 100
        return [
            (genre_label(genre), share / max(known, 0.6))
            for genre, share in self._fine.distinctive(rows)
        ]

    def _main_genres(self, rows: Indices) -> list[str]:
        name_weights = _weights(self._inputs, rows)
        shares = self._mix[:-1, rows] @ name_weights / 100
        if shares.sum() < 0.3:
            return []
        first, second = np.argsort(-shares, stable=True)[:2]
        if shares[first] >= max(0.4 * shares.sum(), 1.8 * shares[second]):
            return [self._genres[first]]
        two_cover_it = shares[first] + shares[second] >= 0.55 * shares.sum()
        return [self._genres[first], self._genres[second]] if two_cover_it else []

    def _commonest_genres(self, rows: Indices) -> list[str]:
        """For a map that is one mixed region, where no artist sets anything apart."""
        shares = self._mix[:-1, rows] @ _weights(self._inputs, rows) / 100
        return [self._genres[g] for g in np.argsort(-shares, stable=True)[:3] if shares[g] >= 0.1]

    def _word_shares(self, rows: Indices) -> tuple[dict[str, float], int]:
        """A name counts once however many playlists have it, whatever dates it holds."""
        names = {tuple(_words_of(name)) for name in self._names(rows)}
        uses = Counter(word for name in names for word in name)
        return {word: uses / len(names) for word, uses in uses.items()}, len(names)

    def _names(self, rows: Indices) -> set[str]:
        return {self._inputs.corpus.names[row].casefold() for row in rows}

    def _words(self, rows: Indices) -> list[str]:
        shares, names = self._word_shares(rows)
        distinctive = sorted(
            (-share, word)
            for word, share in shares.items()
            if word not in _VAGUE and share * names > 2.5
            if share >= max(0.2, 2.5 * self._background_words.get(word, 0))
        )
        phrases: list[list[str]] = []
        for word in [word for share, word in distinctive if share <= 0.6 * distinctive[0][0]][:4]:
            phrase = _phrase(word, self._names(rows))
            # "Soul" adds nothing to "Neo Soul", nor "Pop" to "Electropop".
            phrases = [p for p in phrases if not set(p) < set(phrase)]
            if not any(word in each or each in word for earlier in phrases for each in earlier):
                phrases.append(phrase)
        return list(map(_capitalised, phrases))


class _Labels:
    """Labels of spellings, such as tags or artists, and how common each is in the background."""

    def __init__(
        self,
        inputs: AtlasInputs,
        names: list[str],
        matrix: csr_array,
        background: Indices,
        most: float,
    ) -> None:
        """No playlist counts for more than the share `most` of a label."""
        self._most = most
        self._inputs, self._names, self._matrix = inputs, names, matrix
        labels, shares = self._shares(background)
        self._background = np.full(len(names), 1e-5)
        self._background[labels] += shares

    def distinctive(self, rows: Indices) -> list[tuple[str, float]]:
        """The labels that add most to the KL divergence from the background, with shares."""
        labels, shares = self._shares(rows)
        scores = shares * np.log(1.01 * shares / self._background[labels] + 1e-9)
        best = [place for place in np.argsort(-scores, stable=True)[:8] if scores[place] > 0]
        return [(self._names[labels[place]], shares[place]) for place in best]

    def _shares(self, rows: Indices) -> tuple[Indices, NDArray[np.floating]]:
        corpus = self._inputs.corpus
        offsets, places = gather(corpus.offsets, rows)
        matrix = self._matrix[corpus.entries[places]]
        labels, label = np.unique(matrix.indices, return_inverse=True)
        counts = binary_matrix(matrix.indptr[offsets], label, len(labels))
        counts.sum_duplicates()
        lengths = np.diff(offsets)[row_of_each(counts.indptr)]
        counts.data = np.minimum(counts.data / lengths, self._most)
        return labels, _weights(self._inputs, rows) @ counts


def _weights(inputs: AtlasInputs, rows: Indices) -> NDArray[np.floating]:
    """Playlists' weights. A name group counts for the root of its size."""
    weights = np.sqrt(inputs.name_weights[rows])
    return weights / (weights.sum() + 1e-9)


def _capitalised(words: Sequence[str]) -> str:
    return " ".join(_CAPITALISATION.get(word, word.capitalize()) for word in words)


def _phrase(word: str, names: set[str]) -> list[str]:
    """The word, with its partner if it mostly has the same one: "new wave", "dream pop"."""
    using = [name for name in names if word in _words_of(name)]
    pairs = Counter(
        pair
        for name in using
        for pair in pairwise(_words_of(name))
        if word in pair and " ".join(pair) in name
    )
    for pair, uses in sorted(pairs.items(), key=lambda item: (-item[1], item[0]))[:1]:
        if uses >= 0.55 * len(using):
            return list(pair)
    return [word]
