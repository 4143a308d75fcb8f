"""Makes a playlist that moves gradually from one kind of music to another.

A route through the embedding space is resampled to one target for each track. Each target has a
shortlist of tracks, and the Viterbi algorithm finds the sequence without long jumps.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from operator import add

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.arrays import Vectors, to_unit_length
from engine.atlas import Atlas, Sheet, TrackArrays
from engine.compose.candidates import Scores
from engine.compose.diversity import DiversityFilter
from engine.compose.fallback import space_without_corpus
from engine.compose.making import Voters
from engine.compose.routes import near, route
from engine.compose.seeds import Seed, Start
from engine.compose.wishes import DEFAULT_WISHES, Suggestion, Wishes, check_count
from engine.errors import PlayscapeError
from engine.library import Track

MAX_WAYPOINTS = 12
_STOPS_ON_A_PATH = 10
_CANDIDATES, _SHORTLIST = 1200, 80
_JUMP_COST, _PACE_COST, _END_COST, _TYPICALITY_WEIGHT = 8.0, 2.0, 4.0, 0.04
"""Relative to a cosine distance of 1 from the target."""


def bridge(
    atlas: Atlas, start: Start, end: Start, count: int = 20, wishes: Wishes = DEFAULT_WISHES
) -> list[Suggestion]:
    check_count(count)
    seeds = Seed.of(atlas.library, start), Seed.of(atlas.library, end)
    if wishes.new_to_me and (space := space_without_corpus(atlas)):
        from engine.compose.discovery import songs_between

        first, last = (seed.library_tracks(atlas.library) for seed in seeds)
        return songs_between(space, first, last, count, wishes)
    stops = route(atlas, *(seed.vector(atlas) for seed in seeds))
    voters = [near(atlas, stop) for stop in stops]
    return _journey(atlas, voters, stops, count, wishes, seeds[0].tracks + seeds[1].tracks)


def follow(
    atlas: Atlas,
    waypoints: ArrayLike,
    count: int = 20,
    wishes: Wishes = DEFAULT_WISHES,
    sheet: Sheet | None = None,
) -> list[Suggestion]:
    """A playlist along straight lines between (n, 2) points on the map, or on another `sheet`."""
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
    return points if len(points) <= MAX_WAYPOINTS else _resample(points, MAX_WAYPOINTS)


def _journey(
    atlas: Atlas,
    voters: Sequence[Voters],
    stops: Vectors | None,
    count: int,
    wishes: Wishes,
    known: TrackArrays,
) -> list[Suggestion]:
    """A playlist along the vectors `stops`, or else along the centroids of the `voters`."""
    most = max(_CANDIDATES, 5 * count) // len(voters)
    found = (each.typical(atlas, wishes, most, known) for each in voters)
    neighbourhoods, candidate_sets, centres = zip(*found, strict=True)
    sources = [
        (stop, column)
        for stop, candidates in enumerate(candidate_sets)
        for column in candidates.columns
    ]
    tracks = reduce(add, (candidates.tracks for candidates in candidate_sets))
    typical = np.concatenate(
        [
            candidates.scores - candidates.scores.max(initial=-np.inf)
            for candidates in candidate_sets
        ]
    )
    if not len(tracks):
        return []

    vectors = tracks.vectors(atlas)
    targets = to_unit_length(_resample(np.stack(centres) if stops is None else stops, count))
    similarity = targets @ vectors.T
    costs = 1 - similarity - _TYPICALITY_WEIGHT * typical
    costs[[0, -1]] *= _END_COST
    if stops is not None:
        progress = vectors @ (stops[-1] - stops[0])
        pace = np.linspace(np.percentile(progress, 3), np.percentile(progress, 97), count)
        costs += _PACE_COST * np.abs(progress - pace[:, None])

    suggestions = []
    for step, place, track in _viterbi(atlas, tracks, vectors, costs, wishes):
        stop, column = sources[place]
        [where] = neighbourhoods[stop].evidence(np.array([column]), voters[stop].weights)
        reason = f"{step / max(count - 1, 1):.0%} of the way" + f". In {where}" * bool(where)
        suggestions.append(Suggestion(track, float(similarity[step, place].clip(0, 1)), reason))
    return suggestions


def _resample(stops: NDArray[np.floating], count: int) -> Vectors:
    """`count` points at equal distances along the polyline `stops`."""
    reached = np.append(0, np.cumsum(np.linalg.norm(np.diff(stops, axis=0), axis=1) + 1e-6))
    places = np.linspace(0, reached[-1], count)
    targets = np.stack([np.interp(places, reached, column) for column in stops.T], axis=1)
    return targets.astype(np.float32)


def _viterbi(
    atlas: Atlas, tracks: TrackArrays, vectors: Vectors, costs: Scores, wishes: Wishes
) -> Iterator[tuple[int, int, Track]]:
    """Yields each step, the index of its track, and the track. `costs` is (steps, tracks)."""

    def jumps(here: NDArray[np.intp], there: NDArray[np.intp]) -> Scores:
        # The rules will refuse an artist twice in a row, so the plan must not count on it.
        same = artist_ids[here, None] == artist_ids[there]
        return _JUMP_COST * np.where(same, 1, 1 - vectors[here] @ vectors[there].T) ** 2

    artist_ids = np.where(tracks.artists == 0, tracks.ids, tracks.artists)
    ranked = np.argsort(costs, axis=1)
    shortlists = ranked[:, :_SHORTLIST]
    cost_to_go = np.take_along_axis(costs, shortlists, axis=1)
    for step in reversed(range(len(shortlists) - 1)):
        cost_to_go[step] += (
            jumps(shortlists[step], shortlists[step + 1]) + cost_to_go[step + 1]
        ).min(axis=1)

    records = atlas.library.get_tracks(tracks.ids.astype(np.int32))
    diversity, last = DiversityFilter(wishes), np.empty(0, np.intp)
    for step, shortlist in enumerate(shortlists):
        best = shortlist[np.argsort(cost_to_go[step] + jumps(last, shortlist).sum(axis=0))]
        options = np.append(best, ranked[step, _SHORTLIST:])
        if found := diversity.take_first(records[place] for place in options):
            last = options[[found[0]]]
            yield step, last.item(), found[1]
