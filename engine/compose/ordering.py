"""Orders tracks so that each leads smoothly to the next, as a travelling salesman path."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine.atlas import Atlas, TrackArrays
from engine.audio import tempo_and_energy, transition_costs
from engine.compose import tsp
from engine.compose.diversity import artist_of
from engine.compose.fallback import space_without_corpus
from engine.compose.tsp import Costs
from engine.compose.wishes import ARC_MEASURES, ARCS
from engine.errors import PlayscapeError
from engine.library import Library, Track, stated_levels

MAX_ORDERED = 2000
_SAME_ARTIST_COST = 4.0
"""The cost of two worst transitions, so an artist repeats only where nothing else can follow."""
_OFF_ARC_COST = 20.0
_ARC_RANK_COST = 0.5
_MIN_KNOWN = 0.2


@dataclass(frozen=True)
class Ordering:
    tracks: list[Track]
    places: list[int]
    """Where each stood before."""
    steps: list[float]
    """The cost of the transition into each: 0 for identical tracks, about 1 for unrelated ones."""
    steps_before: list[float]
    levels: list[float | None]
    """The tempo or energy of each, if there is an arc and it is known."""
    analysed: int
    """How many of the tracks were judged by their sound."""

    def __str__(self) -> str:
        before, after = (np.mean(steps[1:] or 0) for steps in (self.steps_before, self.steps))
        notes = [f"The mean step between tracks went from {before:.2f} to {after:.2f}."]
        if self.analysed:
            notes.append(f"{self.analysed:,} were judged by their sound.")
        if 0 < (unknown := self.levels.count(None)) < len(self.levels):
            notes.append(f"{unknown:,} took their place on the arc from a similar track.")
        return " ".join(notes)


def order(
    atlas: Atlas,
    tracks: Sequence[Track],
    *,
    pins: Mapping[int, int] | None = None,
    arc: str | None = None,
    by: str = "tempo",
    artists_apart: bool = True,
) -> Ordering:
    """`pins` takes a track's place now to its place afterwards: `{4: 0, 7: -1}`.

    An `arc`, one of `ARCS`, shapes the tempo or the energy.
    """
    if not 1 <= len(tracks) <= MAX_ORDERED:
        raise PlayscapeError(f"Ordering takes 1 to {MAX_ORDERED:,} tracks, not {len(tracks):,}")
    if arc not in (None, *ARCS) or by not in ARC_MEASURES:
        raise PlayscapeError(f"An arc is one of {', '.join(ARCS)}, by {' or '.join(ARC_MEASURES)}")
    path, fixed = _pinned(len(tracks), pins or {})
    measured = levels_of(atlas.library, tracks)
    steps, analysed = transition_matrix(atlas, tracks, measured)
    costs, levels = steps.copy(), np.full(len(tracks), np.nan)
    if artists_apart:
        artists = np.unique([artist_of(track) or "" for track in tracks], return_inverse=True)
        artist, is_named = artists[1], artists[0][artists[1]] != ""
        costs += _SAME_ARTIST_COST * ((artist == artist[:, None]) & is_named)
    if arc:
        levels = measured[:, ARC_MEASURES.index(by)]
        if (known := np.isfinite(levels).sum()) < max(2, _MIN_KNOWN * len(tracks)):
            raise PlayscapeError(
                f"The {by} of only {known:,} of these {len(tracks):,} tracks is known, which is too"
                " few for an arc. Analyse their files, or import a table that has it."
            )
        costs += _arrange_by_arc(ARCS[arc], _ranks(levels, steps), path, fixed)
    # The order that it has may be a better start than the greedy one.
    starts = tsp.greedy(costs, path, fixed), path
    path = tsp.improved(costs, min(starts, key=lambda p: costs[p[:-1], p[1:]].sum()), fixed)
    return Ordering(
        [tracks[place] for place in path],
        path.tolist(),
        [0.0, *steps[path[:-1], path[1:]].tolist()],
        [0.0, *steps.diagonal(1).tolist()],
        [None if np.isnan(level) else level for level in levels[path].tolist()],
        analysed,
    )


def _pinned(size: int, pins: Mapping[int, int]) -> tuple[tsp.Path, NDArray[np.bool_]]:
    """A path with the pinned tracks in their places, and which places those are."""
    pairs = np.array(list(pins.items()), np.intp).reshape(-1, 2)
    if ((pairs < -size) | (pairs >= size)).any():
        raise PlayscapeError(f"A pin lies outside the playlist's {size:,} tracks")
    tracks, places = (pairs % size).T
    if min(len(set(tracks)), len(set(places))) < len(pairs):
        raise PlayscapeError("A track can be pinned to one place, and a place can hold one track")
    path, fixed = np.empty(size, np.intp), np.isin(np.arange(size), places)
    path[places], path[~fixed] = tracks, np.setdiff1d(np.arange(size), tracks)
    return path, fixed


def _ranks(levels: NDArray[np.float64], steps: tsp.Costs) -> NDArray[np.float64]:
    """From 0 to 1. A track whose level is unknown takes that of the most similar one."""
    known = np.isfinite(levels)
    guessed = levels[known][steps[:, known].argmin(axis=1)]
    return np.argsort(np.argsort(np.where(known, levels, guessed), stable=True)) / len(levels)


def _arrange_by_arc(
    arc: Sequence[float], ranks: NDArray[np.float64], path: tsp.Path, fixed: NDArray[np.bool_]
) -> tsp.Costs:
    """Rearranges `path` to follow the arc, and gives the costs that keep it so.

    The path is cut into sections. Tracks may move within their own, and cannot leave it.
    """
    size, free = len(path), np.flatnonzero(~fixed)
    wanted = np.interp(np.linspace(0, 1, size), np.linspace(0, 1, len(arc)), arc)
    path[free[np.argsort(wanted[free], stable=True)]] = path[free][np.argsort(ranks[path[free]])]
    section = np.argsort(path) * min(size, np.clip(size // 4, 6, 12)) // size
    ahead = section - section[:, None]
    return _OFF_ARC_COST * ((ahead < 0) | (ahead > 1)) + _ARC_RANK_COST * np.abs(
        ranks - ranks[:, None]
    )


Levels = NDArray[np.float64]
"""(tracks, 2): beats a minute, and energy from 0 to 1. NaN where unknown."""

_CHANGE_OF_LEVEL = 0.15
"""The step for twice the tempo, or for the whole range of energy."""


def transition_matrix(atlas: Atlas, tracks: Sequence[Track], levels: Levels) -> tuple[Costs, int]:
    """(n, n) transition costs, and the number of tracks that were judged by their audio.

    Without audio, the cost is the embeddings' cosine distance plus the change of tempo and energy.
    """
    space = space_without_corpus(atlas, None if len(atlas.ids) == 1 else tracks)
    vectors = space.describe(tracks).vectors if space else TrackArrays.of(tracks).vectors(atlas)
    steps = 1 - vectors @ vectors.T
    # Rare tracks of one playlist all have the same context, and only their levels tell them apart.
    for level in (np.log2(levels[:, 0]), levels[:, 1]):
        if (known := np.isfinite(level)).any():
            changes = np.abs(level - level[:, None])
            steps += _CHANGE_OF_LEVEL * np.nan_to_num(changes, nan=changes[known][:, known].mean())
    by_sound = transition_costs(atlas.library, tracks)
    has_audio = np.isfinite(by_sound)
    steps = np.where(has_audio, by_sound, steps)
    return steps.clip(0, 2).astype(np.float64), int(has_audio.diagonal().sum())


def levels_of(library: Library, tracks: Sequence[Track]) -> Levels:
    """The tempo and the energy of each track, from its file, a table or its analysis."""
    stated = stated_levels(library, TrackArrays.of(tracks).ids)
    # Some tables give energy as a percentage, and services write 0 for what they could not find.
    stated[stated[:, 1] > 1, 1] /= 100
    stated[(stated <= 0) | (stated > (400, 1))] = np.nan
    analysed = tempo_and_energy(library, tracks)
    return np.where(np.isfinite(analysed), analysed, stated)
