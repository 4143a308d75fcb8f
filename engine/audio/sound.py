"""The result of analysing one recording."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from engine.audio.tags import TAGS, Tags

CONTOUR_STEPS = 64


@dataclass(frozen=True)
class Sound:
    times: NDArray[np.float32]
    """(segments + 1): the seconds at which each segment starts, and the last one ends."""
    tags: Tags
    """(segments, 50): each segment's probability of each of `TAGS`."""
    contour: NDArray[np.float32]
    """(CONTOUR_STEPS,) loudness changes, as a unit vector. It survives re-encoding."""
    level: float
    """Mean power in dBFS, without quiet passages."""
    tempo: float | None
    energy: float

    @property
    def seconds(self) -> float:
        """The duration, without leading and trailing silence."""
        return float(self.times[-1] - self.times[0])

    @property
    def overall(self) -> Tags:
        """(50,): the mean of the segments' tags, weighted by duration."""
        return np.diff(self.times) @ self.tags / np.float32(self.seconds)

    def with_levels(self, tempo: float | None, energy: float | None) -> Self:
        """A copy in which a given tempo or energy replaces the estimate."""
        energy = self.energy if energy is None else energy
        return replace(self, tempo=tempo or self.tempo, energy=energy)

    def top_tags(self, count: int = 3) -> list[str]:
        return [TAGS[tag] for tag in np.argsort(-self.overall)[:count]]
