"""What the transition network learns from, and what it is checked on."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import PurePath

import numpy as np
from numpy.typing import NDArray

from engine.arrays import even_sample
from engine.audio.collection import Collection
from engine.audio.settings import TransitionSettings
from engine.audio.tags import Tags
from engine.audio.transitions.history import BLEND, MAX_SEGMENTS, History
from engine.errors import PlayscapeError
from engine.library.queries import playlists_in_sources
from engine.library.store import Library

MIN_TRACKS = 10
_HELD_OUT = 0.2
_MAX_TRACKS, _MAX_PLAYLISTS, _MAX_CHECKS = 20_000, 2000, 1000
_LONGEST_CHECK = 20
"""In segments. One long mix would otherwise outvote an album."""

Run = Sequence[Tags]
"""Tracks that follow each other, or one alone."""


@dataclass(frozen=True)
class Lesson:
    runs: list[Run]
    checks: list[History]
    """Tracks of other albums, on which nothing is learnt."""

    def baselines(self, usual: Tags) -> dict[str, float]:
        """The errors of the predictors that need no training."""
        summaries = [history.summaries(usual) for history in self.checks]
        shares = {"last": np.eye(len(BLEND))[0], "mean": np.eye(len(BLEND))[3], "blend": BLEND}
        return {
            name: error_of([share @ each for each in summaries], self.checks)
            for name, share in shares.items()
        }


def error_of(predicted: Sequence[Tags], histories: Sequence[History]) -> float:
    """The mean squared distance from the prediction after each segment to the next segment."""
    misses = [p[:-1] - history.tags[1:] for p, history in zip(predicted, histories, strict=True)]
    return float((np.concatenate(misses) ** 2).sum(axis=1).mean())


def windows(runs: Sequence[Run], *, backward: bool = False) -> list[History]:
    """Pieces that are short enough for the network, and together hold every transition once."""
    return [
        whole[start : start + MAX_SEGMENTS + 1]
        for whole in (History.of(run, backward=backward) for run in runs)
        for start in range(0, len(whole) - 1, MAX_SEGMENTS)
    ]


def lesson_of(library: Library, collection: Collection, settings: TransitionSettings) -> Lesson:
    sounds = collection.sounds
    useful = np.array([len(sound.tags) > 1 for sound in sounds]) & collection.distinct
    if useful.sum() < MIN_TRACKS:
        raise PlayscapeError(
            f"Learning transitions needs {MIN_TRACKS} analysed songs with more than one segment,"
            f" and there are {useful.sum()}."
        )
    held_out = _held_out(collection, useful, np.random.default_rng(settings.seed))

    def some(among: NDArray[np.bool_], most: int) -> list[Tags]:
        rows = np.flatnonzero(useful & among)
        return [sounds[row].tags for row in rows[even_sample(len(rows), most)]]

    runs: list[Run] = [[tags] for tags in some(~held_out, _MAX_TRACKS)]
    if settings.learn_from == "playlists":
        taught = np.flatnonzero(collection.distinct & ~held_out)
        runs += _runs(library, {collection.tracks[row].id: sounds[row].tags for row in taught})
    checks = [History.of([tags[:_LONGEST_CHECK]]) for tags in some(held_out, _MAX_CHECKS)]
    return Lesson(runs, checks)


def _held_out(
    collection: Collection, useful: NDArray[np.bool_], random: np.random.Generator
) -> NDArray[np.bool_]:
    """Whole albums, or single tracks where the albums are too few or too uneven."""
    names = [track.album or str(PurePath(track.path or "").parent) for track in collection.tracks]
    albums, tracks = np.unique(names, return_inverse=True)[1], np.arange(len(names))
    for groups in (albums, tracks):
        turn = random.permutation(groups.max() + 1)[groups]
        held_out = turn <= np.quantile(turn[useful], _HELD_OUT)
        if held_out[useful].mean() <= 2 * _HELD_OUT:
            break
    return held_out


def _runs(library: Library, tags_of: dict[int | None, Tags]) -> list[Run]:
    """Where these tracks follow each other in the person's own ordered playlists."""
    sources = [source.id for source in library.sources() if source.own and source.ordered]
    ids = playlists_in_sources(library, sources)
    runs = (
        [tags_of[track] for track in run]
        for playlist in ids[even_sample(len(ids), _MAX_PLAYLISTS)]
        for known, run in groupby(library.identities(playlist)[0], tags_of.__contains__)
        if known
    )
    return [run for run in runs if len(run) > 1]
