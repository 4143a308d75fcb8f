"""Renders a flow for playback: loudness is normalised, and silent ends are trimmed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from engine.audio.analysis import Samples, UnusableFileError, decode
from engine.audio.sequencing import Step
from engine.errors import BadFileError

PLAYBACK_RATE = 44_100
EXCERPT_SECONDS = 8
_TARGET_DBFS = -16
_MAX_GAIN = 2
_FADE_FRAMES = PLAYBACK_RATE // 20


@dataclass(frozen=True)
class Passage:
    position: int
    """The position of its track in the flow."""
    step: Step
    start: float
    end: float

    def blocks(self) -> Iterator[Samples]:
        """Stereo samples at `PLAYBACK_RATE`, with a 50 ms fade at each end to prevent clicks."""
        path, length = self.step.track.path or "", round((self.end - self.start) * PLAYBACK_RATE)
        gain, offset = min(10 ** ((_TARGET_DBFS - self.step.sound.level) / 20), _MAX_GAIN), 0
        try:
            for block in decode(Path(path), PLAYBACK_RATE, "stereo", self.start):
                frames = np.arange(offset, min(offset + len(block), length))
                fade = np.minimum(np.minimum(frames, length - frames) / _FADE_FRAMES, 1)[:, None]
                yield (gain * fade * block[: len(frames)]).clip(-1, 1).astype(np.float32)
                if (offset := offset + len(block)) >= length:
                    return
        except UnusableFileError as error:
            raise BadFileError(path, str(error)) from error


def full_passages(steps: Sequence[Step], first: int = 0) -> list[Passage]:
    """Each track in full, from position `first` on."""
    return [Passage(n, s, *s.sound.times[[0, -1]].tolist()) for n, s in enumerate(steps)][first:]


def transition_passages(steps: Sequence[Step], into: int) -> list[Passage]:
    """The end of the track before position `into`, and the start of the one there."""
    before, after = full_passages(steps)[into - 1 : into + 1]
    return [
        Passage(before.position, before.step, before.end - EXCERPT_SECONDS, before.end),
        Passage(after.position, after.step, after.start, after.start + EXCERPT_SECONDS),
    ]
