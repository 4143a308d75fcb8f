"""Makes a playlist in which each track opens as the one before it might have gone on.

The paper takes the track whose opening is nearest to the prediction. Two more costs steer that:
how far the whole track is from a course that runs from the seed through the waypoints, and, just
before a waypoint, how far its ending is from what the predictor expects when it reads backward.
"""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from engine.audio.collection import Collection
from engine.audio.settings import FlowSettings
from engine.audio.sound import Sound
from engine.audio.tags import Tags
from engine.audio.transitions.history import MAX_SEGMENTS, History
from engine.audio.transitions.measures import Distances, Ruler
from engine.audio.transitions.predictors import Predictor, predictor_for
from engine.errors import PlayscapeError
from engine.library.records import Track
from engine.library.store import Library

FilePath = str | os.PathLike[str]

RUNNERS_UP = 5
_MIN_PULL_ON_A_COURSE = 0.5


@dataclass(frozen=True)
class Step:
    row: int
    """In the collection."""
    track: Track
    sound: Sound
    predicted: Tags | None
    """What the tracks before it led the predictor to expect. None for the seed."""
    distance: float | None
    """From that to its opening."""
    runners_up: tuple[int, ...]


class Flow:
    def __init__(
        self, collection: Collection, predictor: Predictor, settings: FlowSettings
    ) -> None:
        self.collection, self.predictor, self.settings = collection, predictor, settings
        whitening = collection.whitening if settings.whitening == "on" else None
        self._openings, self._endings, self._overall = (
            Ruler(segments, settings.measure, whitening)
            for segments in (collection.openings, collection.endings, collection.overall)
        )

    def around(self, stops: Mapping[int, int], kept: Sequence[int] = ()) -> list[Step]:
        """`stops` are rows by their place, and `kept` the rows of the first places.

        It is shorter than its length if the songs run out.
        """
        fixed = dict(enumerate(kept)) | dict(stops)
        taken, rows, steps = np.zeros(len(self.collection), bool), list[int](), []
        for row in fixed.values():
            if taken[row]:
                raise PlayscapeError(f"{self.collection.tracks[row].label!r} would come twice")
            taken |= self.collection.same_song(row)
        for place in range(self.settings.length):
            predicted, distances, best = None, None, []
            if rows:
                [predicted] = self.predictor([self._history(rows[-MAX_SEGMENTS:])])
                [distances] = self._openings(predicted[None])
                if place not in stops:
                    best = self._best(self._steered(distances, place, stops), taken)
            if place not in fixed and not best:
                continue
            row = fixed[place] if place in fixed else best.pop(0)
            taken |= self.collection.same_song(row)
            rows.append(row)
            track, sound = self.collection.tracks[row], self.collection.sounds[row]
            distance = None if distances is None else float(distances[row])
            steps.append(Step(row, track, sound, predicted, distance, tuple(best[:RUNNERS_UP])))
        return steps

    def _history(self, rows: Sequence[int], *, backward: bool = False) -> History:
        return History.of([self.collection.sounds[row].tags for row in rows], backward=backward)

    def _steered(self, distances: Distances, place: int, stops: Mapping[int, int]) -> Distances:
        places = sorted(stops)
        tags = self.collection.overall[[stops[each] for each in places]]
        course = np.array([[np.interp(place, places, tag) for tag in tags.T]], np.float32)
        pull = max(self.settings.pull, _MIN_PULL_ON_A_COURSE * (len(stops) > 1))
        costs = (1 - pull) * distances + pull * self._overall(course)[0]
        if place + 1 in stops:
            before = self.predictor([self._history([stops[place + 1]], backward=True)])
            costs += (1 - pull) * self._endings(before)[0]
        return costs

    def _best(self, costs: Distances, taken: NDArray[np.bool_]) -> list[int]:
        """Different songs whose files are still there, the best first."""
        best, barred = list[int](), taken.copy()
        for row in np.argsort(costs, stable=True).tolist():
            if not barred[row] and Path(self.collection.tracks[row].path or "").is_file():
                best.append(row)
                barred |= self.collection.same_song(row)
                if len(best) > RUNNERS_UP:
                    break
        return best


def flow(
    library: Library,
    seed: FilePath,
    settings: FlowSettings | None = None,
    *,
    via: Iterable[FilePath] = (),
    to: FilePath | None = None,
) -> list[Step]:
    """A playlist of analysed music that starts with `seed`, passes `via`, and ends with `to`."""
    settings, collection, stops = settings or FlowSettings(), Collection.of(library), []
    for file in (seed, *via, *filter(None, [to])):
        collection, row = collection.including(file)
        stops.append(row)
    predictor = predictor_for(library.folder, settings.predictor, collection.whitening.usual)
    places = places_of(stops, settings.length, ends=to is not None)
    return Flow(collection, predictor, settings).around(places)


def places_of(stops: Sequence[int], length: int, *, ends: bool) -> dict[int, int]:
    """Spaces the rows evenly. The last is the playlist's last only if it `ends` there."""
    if len(stops) > length:
        raise PlayscapeError(f"{len(stops)} chosen tracks do not fit in a length of {length}")
    places = np.linspace(0, length - ends, len(stops), endpoint=ends).astype(int)
    return dict(zip(places.tolist(), stops, strict=True))
