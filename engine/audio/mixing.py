"""What a person hears of a flow: tracks at one level, joined where their sound ends and starts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from engine.audio.analysis.decoding import Samples, UnusableError, decode
from engine.audio.sequencing import Step
from engine.errors import BadFileError

RATE = 44_100
EXCERPT_SECONDS = 8
_LEVEL = -16
_MAX_GAIN = 2
_FADE = RATE // 20


@dataclass(frozen=True)
class Passage:
    place: int
    """Of its track in the flow."""
    step: Step
    start: float
    end: float

    def blocks(self) -> Iterator[Samples]:
        """Stereo at `RATE`. Its edges fade too briefly to hear, which keeps them from clicking."""
        path, length = self.step.track.path or "", round((self.end - self.start) * RATE)
        gain, done = min(10 ** ((_LEVEL - self.step.sound.level) / 20), _MAX_GAIN), 0
        try:
            for block in decode(Path(path), RATE, "stereo", self.start):
                frames = np.arange(done, min(done + len(block), length))
                fade = np.minimum(np.minimum(frames, length - frames) / _FADE, 1)[:, None]
                yield (gain * fade * block[: len(frames)]).clip(-1, 1).astype(np.float32)
                if (done := done + len(block)) >= length:
                    return
        except UnusableError as error:
            raise BadFileError(path, str(error)) from error


def whole(steps: Sequence[Step], first: int = 0) -> list[Passage]:
    every = [Passage(n, step, *step.sound.times[[0, -1]].tolist()) for n, step in enumerate(steps)]
    return every[first:]


def transition(steps: Sequence[Step], into: int) -> list[Passage]:
    """The end of one track and the start of the next."""
    before, after = whole(steps)[into - 1 : into + 1]
    return [
        Passage(before.place, before.step, before.end - EXCERPT_SECONDS, before.end),
        Passage(after.place, after.step, after.start, after.start + EXCERPT_SECONDS),
    ]
