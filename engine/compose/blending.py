"""Blends playlists into one that all their owners would like.

Each track is chosen for whoever has been served worst so far, and counts for more the better it
suits the owner who likes it least. So common ground comes first, and after it, fair turns.
"""

from collections.abc import Iterable
from functools import reduce
from operator import add

import numpy as np

from engine.atlas.atlas import Atlas
from engine.compose.candidates import Scores
from engine.compose.diversity import Variety
from engine.compose.registry import MAX_BLENDED
from engine.compose.routes import between, near
from engine.compose.seeds import Seed, Start
from engine.compose.wishes import USUAL, Suggestion, Wishes, check_count
from engine.errors import PlayscapeError

_CANDIDATES = 900
_OWN_TRACK, _OWN_ARTIST, _SUITED = 0.7, 0.45, 0.55
"""Liking runs from 0 to 1: the least for what an owner has, and enough to name in a reason."""
_FAMILIAR, _TYPICAL, _MIN_MISERY = 0.05, 0.05, 1.0
_BY_CHANCE = 1.5
_PATIENCE = 0.7
"""An owner who has fallen behind by this many well-liked tracks has e times the say."""


def blend(
    atlas: Atlas, starts: Iterable[Start], count: int = 30, wishes: Wishes = USUAL
) -> list[Suggestion]:
    check_count(count)
    if not 2 <= len(starts := list(starts)) <= MAX_BLENDED:
        raise PlayscapeError(f"A blend takes 2 to {MAX_BLENDED} playlists, not {len(starts):,}")
    seeds = [Seed.of(atlas.library, start) for start in starts]
    tastes = np.stack([seed.vector(atlas) for seed in seeds])
    known = reduce(add, (seed.tracks for seed in seeds))
    crowds = [near(atlas, taste) for taste in tastes]
    crowds.append(between(atlas, tastes, [seed.heeded for seed in seeds]))
    most = max(_CANDIDATES, 4 * count) // len(crowds)
    pools = [voters.typical(atlas, wishes, most, known)[1] for voters in crowds]
    tracks = reduce(add, (candidates.tracks for candidates in pools))
    typical = np.concatenate(
        [candidates.scores - candidates.scores.max(initial=-np.inf) for candidates in pools]
    )

    has = np.stack([np.isin(tracks.ids, seed.tracks.ids) for seed in seeds], axis=1)
    cosines = tracks.vectors(atlas) @ tastes.T - _BY_CHANCE / tastes.shape[1] ** 0.5
    liking = (cosines / np.maximum(cosines.max(axis=0, initial=0), 1e-6)).clip(0)
    knows = np.stack([tracks.by_artists_of(seed.tracks) for seed in seeds], axis=1)
    # Each owner gains more from the first bit of liking than from the last.
    liking = np.sqrt(np.maximum(liking, np.maximum(_OWN_TRACK * has, _OWN_ARTIST * knows)))
    merit = _MIN_MISERY * liking.min(axis=1) + _TYPICAL * typical
    merit += _FAMILIAR * (1 - 2 * wishes.adventure) * has.sum(axis=1)

    spelt = atlas.library.get_tracks(tracks.ids.astype(np.int32))
    variety, served, suggestions = Variety(wishes), np.zeros(len(seeds)), []
    for _ in range(count):
        need = np.exp((served.min() - served) / _PATIENCE)
        ranks = np.argsort(-(liking @ need / need.sum() + merit), stable=True).tolist()
        if not (found := variety.take_first(spelt[rank] for rank in ranks)):
            break
        best = ranks[found[0]]
        served += liking[best]
        score = float(liking[best].clip(max=1).mean())
        suggestions.append(Suggestion(found[1], score, _reason(seeds, has[best], liking[best])))
    return suggestions


def _reason(seeds: list[Seed], has: np.ndarray, liking: Scores) -> str:
    def named(which: np.ndarray) -> str:
        labels = [seed.label for seed, is_one in zip(seeds, which, strict=True) if is_one]
        return ("both" if len(seeds) == 2 else "them all") if which.all() else " and ".join(labels)

    suits = (liking >= min(_SUITED, liking.max())) & ~has
    parts = [f"In {named(has)}"] * bool(has.any()) + [f"Suits {named(suits)}"] * bool(suits.any())
    return ". ".join(parts)
