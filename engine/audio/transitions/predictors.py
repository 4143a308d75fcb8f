"""Predictors of the next segment's tags: last, blend and LSTM. None of them imports torch."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from engine.audio.tags import Tags
from engine.audio.transitions.history import BLEND, MAX_SEGMENTS, History
from engine.audio.transitions.training import trained_transitions
from engine.errors import PlayscapeError
from engine.worker import Service

_NETWORK = Service("engine.audio.transitions.network:predict_next")


@dataclass(frozen=True)
class Predictor:
    name: str
    predict: Callable[[Sequence[History]], Tags]

    def __call__(self, histories: Sequence[History]) -> Tags:
        """(histories, 50): the next tags after each history."""
        return self.predict([history[-MAX_SEGMENTS:] for history in histories])


def load_predictor(library_folder: Path, name: str, mean_tags: Tags) -> Predictor:
    """`name` is one of `PREDICTORS`, and `mean_tags` (50,) the collection's mean."""
    trained = trained_transitions(library_folder)
    if name == "auto":
        name = trained.best if trained else "blend"
    if name == "last":
        return Predictor(name, lambda histories: np.stack([each.tags[-1] for each in histories]))
    if name == "blend":
        return Predictor(name, partial(_blend, mean_tags))
    if trained is None:
        raise PlayscapeError("The LSTM has not been trained for this library. Train transitions.")
    return Predictor(name, partial(_predict_in_worker, trained.folder))


def _blend(mean_tags: Tags, histories: Sequence[History]) -> Tags:
    return np.stack([BLEND @ history.summaries(mean_tags)[-1] for history in histories])


def _predict_in_worker(folder: Path, histories: Sequence[History]) -> Tags:
    encoded = [
        {"tags": each.tags.tolist(), "is_first": each.is_first.tolist(), "backward": each.backward}
        for each in histories
    ]
    return np.array(_NETWORK.call(folder=str(folder), histories=encoded), np.float32)
