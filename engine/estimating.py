"""How long a training will take on this computer's processor, and how much memory it needs.

The constants were fitted to measured runs. They can be off by a factor of two or three.
"""

import time
from dataclasses import dataclass
from functools import cache

import numpy as np
import psutil

from engine.library.store import Library
from engine.presets import AVERAGES, BAGS, SEQUENCES
from engine.settings import Settings

_REFERENCE_FLOPS = 130e9
_GIGABYTE = 1e9
_NUMBERS_OF_A_BATCH = 150_000_000


@dataclass(frozen=True)
class Size:
    playlists: int
    entries: int
    tracks: int

    @classmethod
    def of(cls, library: Library) -> "Size":
        query = """SELECT count(*), total(length), (SELECT coalesce(max(id), 0) FROM spelling)
                   FROM playlist"""
        return cls(*map(int, library.db.execute(query).fetchone()))


@dataclass(frozen=True)
class Estimate:
    seconds: float
    gigabytes: float

    @property
    def refusal(self) -> str | None:
        """Why it cannot be done here."""
        installed = psutil.virtual_memory().total / _GIGABYTE
        if self.gigabytes <= installed:
            return None
        return (
            f"This needs about {self.gigabytes:.0f} GB of memory, and the computer has"
            f" {installed:.0f} GB. Choose fewer dimensions, or leave out rare tracks."
        )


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
        numbers += 3 * min(tracks * width, 2**27)
    else:
        # No more tracks can be that common than the entries allow.
        tracks = min(tracks, size.entries // max(settings.least_plays, settings.least_playlists))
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
        stack = settings.layers * (8 if settings.cell == "lstm" else 6) * width**2
        weights, track_width = 2 * stack + 5 * width**2, min(width, 256)
        flops = read * 6 * (weights + 700 * track_width) + (size.entries + size.tracks) * 2 * stack
        seconds += 10 + flops / (0.4 * _REFERENCE_FLOPS) + 8e-5 * read
        numbers += 3 * tracks * track_width + 8 * weights + _NUMBERS_OF_A_BATCH
    gigabytes = 0.6 + (4 * numbers + 18 * size.entries + 200 * size.tracks) / _GIGABYTE
    return Estimate(seconds * _REFERENCE_FLOPS / _flops(), gigabytes)


@cache
def _flops() -> float:
    """Kept within bounds, since so short a measurement can stumble."""
    matrix, times = np.ones((512, 512), np.float32), []
    for _ in range(4):
        start = time.perf_counter()
        matrix @ matrix
        times.append(time.perf_counter() - start)
    return float(np.clip(2 * 512**3 / min(times), _REFERENCE_FLOPS / 2, 3 * _REFERENCE_FLOPS))
