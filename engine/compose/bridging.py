"""Makes a playlist that moves gradually from one kind of music to another.

A route of stops is cut into even steps, one for each track. Each step has a shortlist of tracks
near its aim, and dynamic programming finds the way through the lists that has no long jump.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from operator import add

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.arrays import Vectors, to_unit_length
from engine.atlas.atlas import Atlas
from engine.atlas.sheet import Sheet
from engine.atlas.tracks import TrackArrays
from engine.compose.candidates import Scores
from engine.compose.diversity import Variety
from engine.compose.making import Voters
from engine.compose.routes import near, route
from engine.compose.seeds import Seed, Start
from engine.compose.wishes import USUAL, Suggestion, Wishes, check_count
from engine.errors import PlayscapeError
from engine.library.records import Track

MAX_WAYPOINTS = 12
_STOPS_ON_A_PATH = 10
_CANDIDATES, _SHORTLIST = 1200, 80
_JUMP, _OFF_PACE, _AT_THE_ENDS, _TYPICAL = 8.0, 2.0, 4.0, 0.04
"""What each fault costs, where lying a cosine of 1 off the aim costs 1."""


def bridge(
    atlas: Atlas, start: Start, end: Start, count: int = 20, wishes: Wishes = USUAL
) -> list[Suggestion]:
    check_count(count)
    seeds = Seed.of(atlas.library, start), Seed.of(atlas.library, end)
    stops = route(atlas, *(seed.vector(atlas) for seed in seeds))
    voters = [near(atlas, stop) for stop in stops]
    return _journey(atlas, voters, stops, count, wishes, seeds[0].tracks + seeds[1].tracks)


def follow(
    atlas: Atlas,
    waypoints: ArrayLike,
    count: int = 20,
    wishes: Wishes = USUAL,
    sheet: Sheet | None = None,
) -> list[Suggestion]:
    """Along straight lines between (n, 2) places on the map, or on another `sheet`."""
    check_count(count)
    points = np.asarray(waypoints, float)
    if points.shape[1:] != (2,) or not 2 <= len(points) <= MAX_WAYPOINTS:
        raise PlayscapeError(f"A path takes 2 to {MAX_WAYPOINTS} waypoints, each an x and a y")
    corners = [Voters.around(atlas, x, y, sheet) for x, y in points]
    legs = np.linalg.norm(np.diff(points, axis=0), axis=1)
    voters = corners[:1]
    for leg, share in enumerate(legs / (legs.sum() + 1e-9)):
        inner = np.linspace(points[leg], points[leg + 1], int(share * _STOPS_ON_A_PATH) + 1)[1:-1]
        voters += [*(Voters.around(atlas, x, y, sheet) for x, y in inner), corners[leg + 1]]
    return _journey(atlas, voters, None, count, wishes, TrackArrays.of(wishes.kept))


def waypoints_of(stroke: NDArray[np.floating]) -> NDArray[np.floating]:
    """A drawn line without its repeated points, and thinned evenly if it has too many."""
    points = stroke[np.append(True, np.diff(stroke, axis=0).any(axis=1))]
    return points if len(points) <= MAX_WAYPOINTS else _evenly_along(points, MAX_WAYPOINTS)


def _journey(
    atlas: Atlas,
    voters: Sequence[Voters],
    stops: Vectors | None,
    count: int,
    wishes: Wishes,
    known: TrackArrays,
) -> list[Suggestion]:
    """With no `stops`, each is the centre of its voters, and the way may wind as it likes."""
    most = max(_CANDIDATES, 5 * count) // len(voters)
    found = (each.typical(atlas, wishes, most, known) for each in voters)
    crowds, pools, centres = zip(*found, strict=True)
    sources = [
        (stop, column) for stop, candidates in enumerate(pools) for column in candidates.columns
    ]
    tracks = reduce(add, (candidates.tracks for candidates in pools))
    typical = np.concatenate(
        [candidates.scores - candidates.scores.max(initial=-np.inf) for candidates in pools]
    )
    if not len(tracks):
        return []

    vectors = tracks.vectors(atlas)
    aims = to_unit_length(_evenly_along(np.stack(centres) if stops is None else stops, count))
    nearness = aims @ vectors.T
    misses = 1 - nearness - _TYPICAL * typical
    misses[[0, -1]] *= _AT_THE_ENDS
    if stops is not None:
        progress = vectors @ (stops[-1] - stops[0])
        pace = np.linspace(np.percentile(progress, 3), np.percentile(progress, 97), count)
        misses += _OFF_PACE * np.abs(progress - pace[:, None])

    suggestions = []
    for step, place, track in _walk(atlas, tracks, vectors, misses, wishes):
        stop, column = sources[place]
        [where] = crowds[stop].evidence(np.array([column]), voters[stop].weights)
        reason = f"{step / max(count - 1, 1):.0%} of the way" + f". In {where}" * bool(where)
        suggestions.append(Suggestion(track, float(nearness[step, place].clip(0, 1)), reason))
    return suggestions


def _evenly_along(stops: NDArray[np.floating], count: int) -> Vectors:
    reached = np.append(0, np.cumsum(np.linalg.norm(np.diff(stops, axis=0), axis=1) + 1e-6))
    places = np.linspace(0, reached[-1], count)
    aims = np.stack([np.interp(places, reached, column) for column in stops.T], axis=1)
    return aims.astype(np.float32)


def _walk(
    atlas: Atlas, tracks: TrackArrays, vectors: Vectors, misses: Scores, wishes: Wishes
) -> Iterator[tuple[int, int, Track]]:
    """Each step, and the track for it with its place. `misses` is (steps, tracks)."""

    def jumps(here: NDArray[np.intp], there: NDArray[np.intp]) -> Scores:
        # The rules will refuse an artist twice in a row, so the plan must not count on it.
        same = who[here, None] == who[there]
        return _JUMP * np.where(same, 1, 1 - vectors[here] @ vectors[there].T) ** 2

    who = np.where(tracks.artists == 0, tracks.ids, tracks.artists)
    ranked = np.argsort(misses, axis=1)
    lists = ranked[:, :_SHORTLIST]
    to_go = np.take_along_axis(misses, lists, axis=1)
    for step in reversed(range(len(lists) - 1)):
        to_go[step] += (jumps(lists[step], lists[step + 1]) + to_go[step + 1]).min(axis=1)

    spelt = atlas.library.get_tracks(tracks.ids.astype(np.int32))
    variety, last = Variety(wishes), np.empty(0, np.intp)
    for step, shortlist in enumerate(lists):
        best = shortlist[np.argsort(to_go[step] + jumps(last, shortlist).sum(axis=0))]
        options = np.append(best, ranked[step, _SHORTLIST:])
        if found := variety.take_first(spelt[place] for place in options):
            last = options[[found[0]]]
            yield step, last.item(), found[1]
