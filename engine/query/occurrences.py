"""Finds a typed artist or track name in the atlas's inverted index, and counts its postings."""

import re
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from engine.atlas import Atlas, Facts

MatchCounts = NDArray[np.int64]
"""(playlists,): the number of matching entries in each playlist of the atlas."""
SpellingIndices = list[NDArray[np.int32]]
"""For each index segment, indices into its `Facts.spelling_ids`."""

_MAX_SPLITS = 10


@lru_cache(maxsize=64)
def name_keys(*texts: str) -> list[tuple[str | None, str | None]]:
    """The normalised (artist key, title key) of each text."""
    from engine.atlas import credits  # polars is slow to import

    return credits.keys_of(texts)


def _keys_of_splits(text: str) -> list[tuple[str | None, str | None]]:
    """The keys of the whole text, and then of the parts before and after each separator."""
    gaps = list(re.finditer(r"\s+(?:[-–—&]|by|and)\s+|\s+", text))[:_MAX_SPLITS]
    return name_keys(
        text, *(half for gap in gaps for half in (text[: gap.start()], text[gap.end() :]))
    )


def artist_spellings(atlas: Atlas, name: str) -> SpellingIndices:
    return [facts.artists.spellings_of(_keys_of_splits(name)[0][0]) for facts in atlas.facts]


def track_spellings(atlas: Atlas, text: str) -> SpellingIndices:
    """Matches a title, with or without its artist before or after it."""
    (_, title), *keys = _keys_of_splits(text)

    def in_segment(facts: Facts) -> NDArray[np.int32]:
        spellings = facts.titles.spellings_of(title)
        for index, (artist, _) in enumerate(keys):
            if len(titled := facts.titles.spellings_of(keys[index ^ 1][1])):
                both = np.intersect1d(titled, facts.artists.spellings_of(artist))
                spellings = np.union1d(spellings, both)
        return spellings

    return list(map(in_segment, atlas.facts))


def count_pair(atlas: Atlas, text: str) -> MatchCounts | None:
    """For a text such as "drake eminem": the lesser of the two counts. None if it is no pair."""
    halves = [
        [f.artists.spellings_of(key) for f in atlas.facts] for key, _ in _keys_of_splits(text)[1:]
    ]
    for pair in zip(halves[::2], halves[1::2], strict=True):
        if all(any(map(len, half)) for half in pair):
            return np.minimum(*(count_matches(atlas, half) for half in pair))
    return None


def count_matches(atlas: Atlas, spellings: SpellingIndices) -> MatchCounts:
    return atlas.model.merged([
        np.bincount(facts.postings.joined(indices), minlength=len(facts.traits.length))
        for facts, indices in zip(atlas.facts, spellings, strict=True)
    ])  # fmt: skip
