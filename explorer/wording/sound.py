"""Summaries of audio analysis, transition training and flows."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from explorer.wording.common import format_count

if TYPE_CHECKING:
    from engine.audio import AnalysisReport, Step, Transitions

PREDICTOR_NAMES = {"lstm": "the LSTM", "blend": "the blend", "last": "the last segment"}
MEASURE_NAMES = {"dcg": "DCG", "cosine": "Cosine", "l2": "L2"}


def analysis_summary(report: "AnalysisReport") -> list[str]:
    """One line, and then one for each file that was skipped."""
    lines = [
        f"{format_count(report.files, 'file')} can be used,"
        f" and {report.analysed:,} had to be analysed."
        f" Your music is {format_count(report.albums, 'album')}."
    ]
    return lines + [f"Passed over {path}: {why}." for path, why in report.skipped.items()]


def training_summary(trained: "Transitions") -> list[str]:
    def gain(predictor: str) -> str:
        share = trained.gain(predictor)
        return f"{abs(share):.1%} {'less' if share >= 0 else 'more'}"

    return [
        f"Learnt transitions from {format_count(trained.tracks, 'file')}.",
        f"On music kept aside, the LSTM has {gain('lstm')} error than the best simple guess,"
        f" and the blend {gain('blend')}.",
        f"Flows will use {PREDICTOR_NAMES[trained.best]}.",
    ]


def flow_name(steps: Sequence["Step"]) -> str:
    return f"Flow from {steps[0].track.label}"


def shortfall_note(steps: Sequence["Step"], length: int) -> str:
    """A note if the flow has fewer than `length` steps, or else ""."""
    found = f"Only {format_count(len(steps), 'different song')} could be found."
    return f"{found} If your music has moved, analyse it again." * (len(steps) < length)


def format_time(seconds: float) -> str:
    return f"{int(seconds // 60)}:{int(seconds % 60):02}"
