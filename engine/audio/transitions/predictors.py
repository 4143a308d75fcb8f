"""Ways to predict the segment that comes next. None of them imports torch."""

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

_NETWORK = Service("engine.audio.transitions.network:answer")


@dataclass(frozen=True)
class Predictor:
    name: str
    predict: Callable[[Sequence[History]], Tags]

    def __call__(self, histories: Sequence[History]) -> Tags:
        """(histories, 50)"""
        return self.predict([history[-MAX_SEGMENTS:] for history in histories])


def predictor_for(library_folder: Path, name: str, usual: Tags) -> Predictor:
    """`name` is one of `PREDICTORS`, and `usual` the mean tags of the collection."""
    trained = trained_transitions(library_folder)
    if name == "auto":
        name = trained.best if trained else "blend"
    if name == "last":
        return Predictor(name, lambda histories: np.stack([each.tags[-1] for each in histories]))
    if name == "blend":
        return Predictor(name, partial(_blend, usual))
    if trained is None:
        raise PlayscapeError("The LSTM has not been trained for this library. Train transitions.")
    return Predictor(name, partial(_ask, trained.folder))


def _blend(usual: Tags, histories: Sequence[History]) -> Tags:
    return np.stack([BLEND @ history.summaries(usual)[-1] for history in histories])


def _ask(folder: Path, histories: Sequence[History]) -> Tags:
    asked = [
        {"tags": each.tags.tolist(), "opens": each.opens.tolist(), "backward": each.backward}
        for each in histories
    ]
    return np.array(_NETWORK.call(folder=str(folder), histories=asked), np.float32)
