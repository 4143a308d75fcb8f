"""How long a training will take on this computer's processor, and how much memory it needs.

The processor's constants were fitted to measured runs. They can be off by a factor of two or three.
"""

import time
from dataclasses import dataclass
from functools import cache

import numpy as np
import psutil

from engine.encoders import GIVEN, REFERENCE_FLOPS, encoder_module, why_unavailable
from engine.library import Library, library_size
from engine.settings import Settings

_GIGABYTE = 1e9


@dataclass(frozen=True)
class LibrarySize:
    """The counts of a library that decide what training costs."""

    playlists: int
    entries: int
    tracks: int

    @classmethod
    def of(cls, library: Library) -> "LibrarySize":
        return cls(*library_size(library))


@dataclass(frozen=True)
class Estimate:
    seconds: float
    gigabytes: float
    gpu_gigabytes: float
    """What it holds on a GPU, if it runs on one. 0 if its settings rule that out."""
    refusal: str | None
    """Why it cannot be done here."""

    @property
    def gpu_note(self) -> str:
        """A sentence to add to the cost, with a space before it, or nothing."""
        if self.refusal or not self.gpu_gigabytes:
            return ""
        return f" On a GPU it needs {self.gpu_gigabytes:.1f} GB of the GPU's memory."


def estimate(size: LibrarySize, settings: Settings) -> Estimate:
    """The encoder's own cost, plus that of the corpus, the index, the map and the atlas."""
    if settings.encoder == GIVEN:
        return Estimate(0, 0, 0, why_unavailable(GIVEN))
    settings = settings.resolved()
    fitting = encoder_module(settings.encoder).cost(
        settings, size.playlists, size.entries, size.tracks
    )
    per_playlist = 6e-7 * settings.layout_steps + 3e-7 * settings.dimensions
    seconds = fitting.seconds + 4 + per_playlist * size.playlists
    seconds += 1.2e-6 * size.entries + 1e-5 * size.tracks
    floats = fitting.floats + 3 * size.playlists * settings.dimensions
    gigabytes = 0.6 + (4 * floats + 18 * size.entries + 200 * size.tracks) / _GIGABYTE
    on_gpu = fitting.gpu_gigabytes if settings.device in ("auto", "cuda") else 0.0
    refusal = why_unavailable(settings.encoder) or _lack_of_memory(gigabytes)
    return Estimate(seconds * REFERENCE_FLOPS / _flops(), gigabytes, on_gpu, refusal)


def _lack_of_memory(gigabytes: float) -> str | None:
    installed = psutil.virtual_memory().total / _GIGABYTE
    if gigabytes <= installed:
        return None
    return (
        f"This needs about {gigabytes:.0f} GB of memory, and the computer has"
        f" {installed:.0f} GB. Choose fewer dimensions, or leave out rare tracks."
    )


@cache
def _flops() -> float:
    """The processor's speed at a matrix product, clipped because so short a timing is noisy."""
    matrix, times = np.ones((512, 512), np.float32), []
    for _ in range(4):
        start = time.perf_counter()
        matrix @ matrix
        times.append(time.perf_counter() - start)
    return float(np.clip(2 * 512**3 / min(times), REFERENCE_FLOPS / 2, 3 * REFERENCE_FLOPS))
