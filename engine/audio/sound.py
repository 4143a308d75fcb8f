"""What analysis finds in one recording."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from engine.audio.tags import TAGS, Tags

OUTLINE = 64


@dataclass(frozen=True)
class Sound:
    times: NDArray[np.float32]
    """(segments + 1): the seconds at which each segment starts, and the last one ends."""
    tags: Tags
    """(segments, 50)"""
    outline: NDArray[np.float32]
    """How its loudness changes in `OUTLINE` steps, as a unit vector. Another encoding keeps it."""
    level: float
    """Decibels below full scale."""
    tempo: float | None
    energy: float

    @property
    def seconds(self) -> float:
        """Without the silence at its ends."""
        return float(self.times[-1] - self.times[0])

    @property
    def overall(self) -> Tags:
        return np.diff(self.times) @ self.tags / np.float32(self.seconds)

    def with_given(self, tempo: float | None, energy: float | None) -> Self:
        """What a person or their files give takes the place of the estimate."""
        energy = self.energy if energy is None else energy
        return replace(self, tempo=tempo or self.tempo, energy=energy)

    def strongest(self, count: int = 3) -> list[str]:
        return [TAGS[tag] for tag in np.argsort(-self.overall)[:count]]
