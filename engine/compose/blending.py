"""Blends playlists into one that all their owners would like: a group recommender.

Tracks are chosen greedily. Each owner is weighted by how little utility they have had so far, and a
least-misery term favours common ground.
"""

from collections.abc import Iterable
from functools import reduce
from operator import add

import numpy as np

from engine.atlas import Atlas
from engine.compose.candidates import Scores
from engine.compose.diversity import DiversityFilter
from engine.compose.fallback import space_without_corpus
from engine.compose.registry import MAX_BLENDED
from engine.compose.routes import between, near
from engine.compose.seeds import Seed, Start
from engine.compose.wishes import DEFAULT_WISHES, Suggestion, Wishes, check_count
from engine.errors import PlayscapeError

_CANDIDATES = 900
_OWN_TRACK_UTILITY, _OWN_ARTIST_UTILITY, _MIN_UTILITY_IN_REASON = 0.7, 0.45, 0.55
"""Utility runs from 0 to 1. The first two are floors for what an owner already has."""
_FAMILIARITY_WEIGHT, _TYPICALITY_WEIGHT, _LEAST_MISERY_WEIGHT = 0.05, 0.05, 1.0
_CHANCE_Z_SCORE = 1.5
_FAIRNESS_SCALE = 0.7
"""An owner who is behind by this much utility gets e times the weight."""


def blend(
    atlas: Atlas, starts: Iterable[Start], count: int = 30, wishes: Wishes = DEFAULT_WISHES
) -> list[Suggestion]:
    check_count(count)
    if not 2 <= len(starts := list(starts)) <= MAX_BLENDED:
        raise PlayscapeError(f"A blend takes 2 to {MAX_BLENDED} playlists, not {len(starts):,}")
    seeds = [Seed.of(atlas.library, start) for start in starts]
    if wishes.new_to_me and (space := space_without_corpus(atlas)):
        from engine.compose.discovery import songs_like

        return songs_like(space, [s.library_tracks(atlas.library) for s in seeds], count, wishes)
    tastes = np.stack([seed.vector(atlas) for seed in seeds])
    known = reduce(add, (seed.tracks for seed in seeds))
    groups = [near(atlas, taste) for taste in tastes]
    groups.append(between(atlas, tastes, [seed.sample for seed in seeds]))
    most = max(_CANDIDATES, 4 * count) // len(groups)
    candidate_sets = [voters.typical(atlas, wishes, most, known)[1] for voters in groups]
    tracks = reduce(add, (candidates.tracks for candidates in candidate_sets))
    typical = np.concatenate(
        [
            candidates.scores - candidates.scores.max(initial=-np.inf)
            for candidates in candidate_sets
        ]
    )

    has_track = np.stack([np.isin(tracks.ids, seed.tracks.ids) for seed in seeds], axis=1)
    cosines = tracks.vectors(atlas) @ tastes.T - _CHANCE_Z_SCORE / tastes.shape[1] ** 0.5
    utility = (cosines / np.maximum(cosines.max(axis=0, initial=0), 1e-6)).clip(0)
    has_artist = np.stack([tracks.by_artists_of(seed.tracks) for seed in seeds], axis=1)
    # Each owner gains more from the first bit of liking than from the last.
    utility = np.sqrt(
        np.maximum(
            utility, np.maximum(_OWN_TRACK_UTILITY * has_track, _OWN_ARTIST_UTILITY * has_artist)
        )
    )
    bonus = _LEAST_MISERY_WEIGHT * utility.min(axis=1) + _TYPICALITY_WEIGHT * typical
    bonus += _FAMILIARITY_WEIGHT * (1 - 2 * wishes.adventure) * has_track.sum(axis=1)

    records = atlas.library.get_tracks(tracks.ids.astype(np.int32))
    diversity, total_utility, suggestions = DiversityFilter(wishes), np.zeros(len(seeds)), []
    for _ in range(count):
        weights = np.exp((total_utility.min() - total_utility) / _FAIRNESS_SCALE)
        ranks = np.argsort(-(utility @ weights / weights.sum() + bonus), stable=True).tolist()
        if not (found := diversity.take_first(records[rank] for rank in ranks)):
            break
        best = ranks[found[0]]
        total_utility += utility[best]
        score = float(utility[best].clip(max=1).mean())
        suggestions.append(
            Suggestion(found[1], score, _reason(seeds, has_track[best], utility[best]))
        )
    return suggestions


def _reason(seeds: list[Seed], has_track: np.ndarray, utility: Scores) -> str:
    def named(which: np.ndarray) -> str:
        labels = [seed.label for seed, is_one in zip(seeds, which, strict=True) if is_one]
        return ("both" if len(seeds) == 2 else "them all") if which.all() else " and ".join(labels)

    suits = (utility >= min(_MIN_UTILITY_IN_REASON, utility.max())) & ~has_track
    parts = [f"In {named(has_track)}"] * bool(has_track.any()) + [f"Suits {named(suits)}"] * bool(
        suits.any()
    )
    return ". ".join(parts)
