"""Generates a flow: a playlist in which each track's opening matches the predicted next segment.

Choi et al. (2016) greedily take the track whose opening is nearest to the prediction. Two costs are
added here: the distance of the whole track from a trajectory through the seed and waypoints, and,
just before a waypoint, the distance of its ending from a backward prediction.
"""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from engine.arrays import Mask
from engine.audio.collection import AudioCollection
from engine.audio.settings import FlowSettings
from engine.audio.sound import Sound
from engine.audio.tags import Tags
from engine.audio.transitions import (
    MAX_SEGMENTS,
    Distances,
    History,
    Predictor,
    TagDistance,
    load_predictor,
)
from engine.errors import PlayscapeError
from engine.library import Library, Track

FilePath = str | os.PathLike[str]
Waypoints = Mapping[int, int]
"""From a position in the flow to a row of the collection."""

MAX_RUNNERS_UP = 5
_MIN_PULL_WITH_WAYPOINTS = 0.5


@dataclass(frozen=True)
class Step:
    row: int
    """Its row in the collection."""
    track: Track
    sound: Sound
    predicted: Tags | None
    """The tags predicted from the tracks before it. None for the seed."""
    distance: float | None
    """The distance from `predicted` to its opening."""
    runners_up: tuple[int, ...]


class Flow:
    def __init__(
        self, collection: AudioCollection, predictor: Predictor, settings: FlowSettings
    ) -> None:
        self.collection, self.predictor, self.settings = collection, predictor, settings
        whitening = collection.whitening if settings.whitening == "on" else None
        self._openings, self._endings, self._overall = (
            TagDistance(segments, settings.measure, whitening)
            for segments in (collection.openings, collection.endings, collection.overall)
        )

    def generate(self, waypoints: Waypoints, prefix: Sequence[int] = ()) -> list[Step]:
        """Fills the positions around `waypoints`, after the rows in `prefix`, while songs last."""
        fixed = dict(enumerate(prefix)) | dict(waypoints)
        used, rows, steps = np.zeros(len(self.collection), bool), list[int](), []
        for row in fixed.values():
            if used[row]:
                raise PlayscapeError(f"{self.collection.tracks[row].label!r} would come twice")
            used |= self.collection.same_song(row)
        for position in range(self.settings.length):
            predicted, distances, top = None, None, []
            if rows:
                [predicted] = self.predictor([self._history(rows[-MAX_SEGMENTS:])])
                [distances] = self._openings(predicted[None])
                if position not in waypoints:
                    top = self._top_candidates(self._costs(distances, position, waypoints), used)
            if position not in fixed and not top:
                continue
            row = fixed[position] if position in fixed else top.pop(0)
            used |= self.collection.same_song(row)
            rows.append(row)
            track, sound = self.collection.tracks[row], self.collection.sounds[row]
            distance = None if distances is None else float(distances[row])
            steps.append(Step(row, track, sound, predicted, distance, tuple(top[:MAX_RUNNERS_UP])))
        return steps

    def _history(self, rows: Sequence[int], *, backward: bool = False) -> History:
        return History.of([self.collection.sounds[row].tags for row in rows], backward=backward)

    def _costs(self, distances: Distances, position: int, waypoints: Waypoints) -> Distances:
        positions = sorted(waypoints)
        tags = self.collection.overall[[waypoints[each] for each in positions]]
        target = np.array([[np.interp(position, positions, tag) for tag in tags.T]], np.float32)
        pull = max(self.settings.pull, _MIN_PULL_WITH_WAYPOINTS * (len(waypoints) > 1))
        costs = (1 - pull) * distances + pull * self._overall(target)[0]
        if position + 1 in waypoints:
            before = self.predictor([self._history([waypoints[position + 1]], backward=True)])
            costs += (1 - pull) * self._endings(before)[0]
        return costs

    def _top_candidates(self, costs: Distances, used: Mask) -> list[int]:
        """The rows of distinct unused songs whose files still exist, lowest cost first."""
        candidates, excluded = list[int](), used.copy()
        for row in np.argsort(costs, stable=True).tolist():
            if not excluded[row] and Path(self.collection.tracks[row].path or "").is_file():
                candidates.append(row)
                excluded |= self.collection.same_song(row)
                if len(candidates) > MAX_RUNNERS_UP:
                    break
        return candidates


def flow(
    library: Library,
    seed: FilePath,
    settings: FlowSettings | None = None,
    *,
    via: Iterable[FilePath] = (),
    to: FilePath | None = None,
) -> list[Step]:
    """A playlist of analysed music that starts with `seed`, passes `via`, and ends with `to`."""
    settings, collection, waypoints = settings or FlowSettings(), AudioCollection.of(library), []
    for file in (seed, *via, *filter(None, [to])):
        collection, row = collection.including(file)
        waypoints.append(row)
    predictor = load_predictor(library.folder, settings.predictor, collection.whitening.mean_tags)
    positions = space_waypoints(waypoints, settings.length, ends=to is not None)
    return Flow(collection, predictor, settings).generate(positions)


def space_waypoints(waypoints: Sequence[int], length: int, *, ends: bool) -> dict[int, int]:
    """Spaces the waypoint rows evenly, as position to row. With `ends`, the last one is last."""
    if len(waypoints) > length:
        raise PlayscapeError(f"{len(waypoints)} chosen tracks do not fit in a length of {length}")
    positions = np.linspace(0, length - ends, len(waypoints), endpoint=ends).astype(int)
    return dict(zip(positions.tolist(), waypoints, strict=True))
