"""What training an encoder takes. The constants in its estimates were fitted to measured runs."""

from dataclasses import dataclass

from engine.settings import Settings

REFERENCE_FLOPS = 130e9
"""The speed of the processor on which those runs were measured."""
BATCH_FLOATS = 150_000_000
"""An allowance for the activations and gradients of one batch."""


@dataclass(frozen=True)
class Cost:
    seconds: float
    """On the reference processor."""
    floats: float
    """The peak number of float32 values in memory."""
    gpu_gigabytes: float = 0.0


def gpu_gigabytes_for(floats: int) -> float:
    """For so many float32 values and a batch. Counted from sizes, and not measured on a GPU."""
    return 4 * (floats + BATCH_FLOATS) / 1e9


def max_vocabulary(settings: Settings, entries: int, tracks: int) -> int:
    """An upper bound on the tracks that pass `min_count` and `min_playlists`."""
    return min(tracks, entries // max(settings.min_count, settings.min_playlists))
