"""Tasks on audio files. Each returns the lines of a summary.

The window imports this module too, so the decoders are imported inside the functions.
"""

from typing import Any

from engine.audio import TransitionSettings
from engine.library import Library
from engine.progress import Report
from explorer.wording import analysis_summary, training_summary


def analyse(
    library: Library, report: Report, music: str, weights: str | None, tags_only: bool = False
) -> list[str]:
    from engine.audio import pipeline

    return analysis_summary(
        pipeline.analyse(library, music, report, weights=weights, tags_only=tags_only)
    )


def train_transitions(library: Library, report: Report, settings: dict[str, Any]) -> list[str]:
    from engine.audio import training

    trained = training.train_transitions(library, TransitionSettings(**settings), report)
    return training_summary(trained)
