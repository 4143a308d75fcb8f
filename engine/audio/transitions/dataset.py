"""The transition network's training and validation data."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import PurePath

import numpy as np

from engine.arrays import Mask, even_sample
from engine.audio.collection import AudioCollection
from engine.audio.settings import TransitionSettings
from engine.audio.tags import Tags
from engine.audio.transitions.history import BLEND, MAX_SEGMENTS, History
from engine.errors import PlayscapeError
from engine.library import Library, playlists_in_sources

MIN_TRACKS = 10
_VALIDATION_SHARE = 0.2
_MAX_TRACKS, _MAX_PLAYLISTS, _MAX_VALIDATION_TRACKS = 20_000, 2000, 1000
_MAX_VALIDATION_SEGMENTS = 20
"""One long mix would otherwise outweigh an album."""

TrackRun = Sequence[Tags]
"""The tags of consecutive tracks, or of one alone."""


@dataclass(frozen=True)
class Dataset:
    runs: list[TrackRun]
    validation: list[History]
    """Tracks of held-out albums."""

    def baselines(self, mean_tags: Tags) -> dict[str, float]:
        """The validation errors of the predictors that need no training."""
        summaries = [history.summaries(mean_tags) for history in self.validation]
        weights = {"last": np.eye(len(BLEND))[0], "mean": np.eye(len(BLEND))[3], "blend": BLEND}
        return {
            name: prediction_error([weight @ each for each in summaries], self.validation)
            for name, weight in weights.items()
        }


def prediction_error(predicted: Sequence[Tags], histories: Sequence[History]) -> float:
    """The mean squared distance from the prediction after each segment to the next segment."""
    residuals = [p[:-1] - history.tags[1:] for p, history in zip(predicted, histories, strict=True)]
    return float((np.concatenate(residuals) ** 2).sum(axis=1).mean())


def windows(runs: Sequence[TrackRun], *, backward: bool = False) -> list[History]:
    """Cuts runs into histories that fit the network, and hold every transition once."""
    return [
        history[start : start + MAX_SEGMENTS + 1]
        for history in (History.of(run, backward=backward) for run in runs)
        for start in range(0, len(history) - 1, MAX_SEGMENTS)
    ]


def build_dataset(
    library: Library, collection: AudioCollection, settings: TransitionSettings
) -> Dataset:
    """Splits the distinct songs with at least two segments into training and validation."""
    sounds = collection.sounds
    usable = np.array([len(sound.tags) > 1 for sound in sounds]) & collection.distinct
    if usable.sum() < MIN_TRACKS:
        raise PlayscapeError(
            f"Learning transitions needs {MIN_TRACKS} analysed songs with more than one segment,"
            f" and there are {usable.sum()}."
        )
    held_out = _validation_mask(collection, usable, np.random.default_rng(settings.seed))

    def sample(mask: Mask, limit: int) -> list[Tags]:
        rows = np.flatnonzero(usable & mask)
        return [sounds[row].tags for row in rows[even_sample(len(rows), limit)]]

    runs: list[TrackRun] = [[tags] for tags in sample(~held_out, _MAX_TRACKS)]
    if settings.learn_from == "playlists":
        training = np.flatnonzero(collection.distinct & ~held_out)
        tags_of = {collection.tracks[row].id: sounds[row].tags for row in training}
        runs += _playlist_runs(library, tags_of)
    validation = sample(held_out, _MAX_VALIDATION_TRACKS)
    return Dataset(runs, [History.of([tags[:_MAX_VALIDATION_SEGMENTS]]) for tags in validation])


def _validation_mask(
    collection: AudioCollection, usable: Mask, random: np.random.Generator
) -> Mask:
    """Holds out whole albums, or single tracks where the albums are too few or too uneven."""
    names = [track.album or str(PurePath(track.path or "").parent) for track in collection.tracks]
    albums, tracks = np.unique(names, return_inverse=True)[1], np.arange(len(names))
    for groups in (albums, tracks):
        order = random.permutation(groups.max() + 1)[groups]
        held_out = order <= np.quantile(order[usable], _VALIDATION_SHARE)
        if held_out[usable].mean() <= 2 * _VALIDATION_SHARE:
            break
    return held_out


def _playlist_runs(library: Library, tags_of: dict[int | None, Tags]) -> list[TrackRun]:
    """Runs of consecutive tracks from `tags_of` in the user's own ordered playlists."""
    sources = [source.id for source in library.sources() if source.own and source.ordered]
    ids = playlists_in_sources(library, sources)
    runs = (
        [tags_of[track] for track in run]
        for playlist in ids[even_sample(len(ids), _MAX_PLAYLISTS)]
        for known, run in groupby(library.identities(playlist)[0], tags_of.__contains__)
        if known
    )
    return [run for run in runs if len(run) > 1]
