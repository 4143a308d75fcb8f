"""Progress reports from long work, through which its caller can also cancel it."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    stage: str
    done: float
    """The share of the whole job that is finished, from 0 to 1."""
    loss: float | None = None
    preview: str | None = None
    """Path of a `.npy` file with the map so far. It is deleted when the job ends."""


Report = Callable[[Progress], None]
"""Receives progress. It may raise to cancel the work."""


def ignore_progress(_: Progress) -> None:
    """The report for callers who aren't watching."""


def sub_report(report: Report, start: float, end: float) -> Report:
    """A report for one part of a job, whose 0 to 1 becomes `start` to `end` of the whole."""

    def scaled(part: Progress) -> None:
        report(Progress(part.stage, start + (end - start) * part.done, part.loss, part.preview))

    return scaled
