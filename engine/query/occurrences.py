"""Where an artist or a track occurs, for names as people type them."""

import re
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from engine.atlas.atlas import Atlas
from engine.atlas.facts import Facts

Counts = NDArray[np.int64]
"""For each playlist of the atlas, its entries that match."""
Spellings = list[NDArray[np.int32]]
"""For each shelf."""

_MAX_WORDS = 10


@lru_cache(maxsize=64)
def keys_of(*texts: str) -> list[tuple[str | None, str | None]]:
    from engine.atlas import credits  # polars is slow to import

    return credits.keys_of(texts)


def _keys_of_halves(text: str) -> list[tuple[str | None, str | None]]:
    """Those of the whole text, and then of the parts before and after each gap."""
    gaps = list(re.finditer(r"\s+(?:[-–—&]|by|and)\s+|\s+", text))[:_MAX_WORDS]
    return keys_of(
        text, *(half for gap in gaps for half in (text[: gap.start()], text[gap.end() :]))
    )


def by_artist(atlas: Atlas, name: str) -> Spellings:
    return [facts.artists.spellings_of(_keys_of_halves(name)[0][0]) for facts in atlas.facts]


def of_track(atlas: Atlas, text: str) -> Spellings:
    """A title, with or without its artist before or after it."""
    (_, title), *keys = _keys_of_halves(text)

    def found(facts: Facts) -> NDArray[np.int32]:
        spellings = facts.titles.spellings_of(title)
        for place, (artist, _) in enumerate(keys):
            if len(titled := facts.titles.spellings_of(keys[place ^ 1][1])):
                both = np.intersect1d(titled, facts.artists.spellings_of(artist))
                spellings = np.union1d(spellings, both)
        return spellings

    return list(map(found, atlas.facts))


def of_two_artists(atlas: Atlas, text: str) -> Counts | None:
    """For a text such as "drake eminem": the playlists that have both."""
    halves = [
        [f.artists.spellings_of(key) for f in atlas.facts] for key, _ in _keys_of_halves(text)[1:]
    ]
    for pair in zip(halves[::2], halves[1::2], strict=True):
        if all(any(map(len, half)) for half in pair):
            return np.minimum(*(counted(atlas, half) for half in pair))
    return None


def counted(atlas: Atlas, spellings: Spellings) -> Counts:
    return atlas.model.merged([
        np.bincount(facts.postings.joined(found), minlength=len(facts.traits.length))
        for facts, found in zip(atlas.facts, spellings, strict=True)
    ])  # fmt: skip
