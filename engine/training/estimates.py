"""How long a training will take on this computer's processor, and how much memory it needs.

The processor's constants were fitted to measured runs. They can be off by a factor of two or three.
"""

import time
from dataclasses import dataclass
from functools import cache

import numpy as np
import psutil

from engine.encoders import memory
from engine.encoders.registry import unavailable
from engine.library.queries import library_size
from engine.library.store import Library
from engine.presets import AVERAGES, BAGS, SEQUENCES
from engine.settings import Settings

_REFERENCE_FLOPS = 130e9
_GIGABYTE = 1e9


@dataclass(frozen=True)
class Size:
    playlists: int
    entries: int
    tracks: int

    @classmethod
    def of(cls, library: Library) -> "Size":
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


def estimate(size: Size, settings: Settings) -> Estimate:
    settings, mean_length = settings.resolved(), size.entries / max(size.playlists, 1)
    width, tracks = settings.dimensions, size.tracks
    seconds = (
        4
        + size.playlists * (6e-7 * settings.layout_steps + 3e-7 * width)
        + 1.2e-6 * size.entries
        + 1e-5 * tracks
    )
    numbers = 3 * size.playlists * width
    if settings.encoder in BAGS:
        examples = min(settings.epochs * size.playlists, settings.most_examples)
        seconds += width * (examples * (4e-8 + 2.5e-9 * min(mean_length, 64)) + 4e-9 * size.entries)
        numbers += 3 * min(tracks * width, memory.MAX_BAG_NUMBERS)
        rows = min(tracks, memory.MAX_BAG_NUMBERS // width)
    else:
        # No more tracks can be that common than the entries allow.
        rows = tracks = min(
            tracks, size.entries // max(settings.least_plays, settings.least_playlists)
        )
        read = min(settings.epochs * size.entries, settings.most_tracks)
    if settings.encoder in AVERAGES:
        seconds += (
            read
            * min(settings.window, mean_length / 2 + 1)
            * (settings.negatives + 1)
            * (width + 60)
            * 7e-10
        )
        numbers += tracks * (3 * width + 100)
    if settings.encoder in SEQUENCES:
        stack, weights = memory.stack_weights(settings), memory.network_weights(settings)
        track_width = min(width, memory.WIDEST_TRACK)
        flops = read * 6 * (weights + 700 * track_width) + (size.entries + size.tracks) * 2 * stack
        seconds += 10 + flops / (0.4 * _REFERENCE_FLOPS) + 8e-5 * read
        numbers += 3 * tracks * track_width + 8 * weights + memory.NUMBERS_OF_A_BATCH
    gigabytes = 0.6 + (4 * numbers + 18 * size.entries + 200 * size.tracks) / _GIGABYTE
    on_gpu = memory.gpu_gigabytes(settings, rows) if settings.device in ("auto", "cuda") else 0.0
    refusal = unavailable(settings.encoder) or _lack_of_memory(gigabytes)
    return Estimate(seconds * _REFERENCE_FLOPS / _flops(), gigabytes, on_gpu, refusal)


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
    """Kept within bounds, since so short a measurement can stumble."""
    matrix, times = np.ones((512, 512), np.float32), []
    for _ in range(4):
        start = time.perf_counter()
        matrix @ matrix
        times.append(time.perf_counter() - start)
    return float(np.clip(2 * 512**3 / min(times), _REFERENCE_FLOPS / 2, 3 * _REFERENCE_FLOPS))
