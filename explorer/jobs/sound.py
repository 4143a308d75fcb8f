"""What jobs do with sound. Each function runs in a child process, as those of `tasks` do."""

from typing import Any

import engine
from engine.audio.analysis import pipeline
from engine.audio.settings import TransitionSettings
from engine.audio.transitions import training
from engine.progress import Report
from explorer.wording.sound import analysis_summary, training_summary


def analyse(folder: str, music: str, weights: str | None, report: Report) -> list[str]:
    with engine.Library(folder) as library:
        done = pipeline.analyse(library, music, report, weights=weights)
    return analysis_summary(done)


def train_transitions(folder: str, settings: dict[str, Any], report: Report) -> list[str]:
    with engine.Library(folder) as library:
        trained = training.train_transitions(library, TransitionSettings(**settings), report)
    return training_summary(trained)
