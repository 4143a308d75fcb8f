"""Feature extraction for one file: its segments, their tags, and its tempo and energy."""

from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from tempfile import SpooledTemporaryFile

import numpy as np
from numpy.typing import NDArray

from engine.audio.analysis import rhythm, segments
from engine.audio.analysis.decoding import decode
from engine.audio.analysis.spectrogram import BANDS, FRAME_RATE, PATCH, RATE, Spectrogram
from engine.audio.sound import CONTOUR_STEPS, Sound
from engine.audio.tags import Tags

Tagger = Callable[[NDArray[np.float32]], Tags]
"""(patches, PATCH, BANDS) to (patches, 50)."""

_MAX_SPOOL_BYTES = 10 << 20
"""Seven minutes of spectrogram. More goes to disk."""
_BLOCK_FRAMES = 256 * segments.CELL
_BATCH_SIZE = 4


def extract_sound(path: Path, tagger: Tagger) -> Sound:
    with SpooledTemporaryFile(_MAX_SPOOL_BYTES) as spool:
        mel = Spectrogram(decode(path, RATE), spool)
        spectrum, onsets = _cells_and_onsets(mel)
        edges, tags = _tag_segments(mel, [*segments.boundaries(spectrum), len(mel)], tagger)
    return Sound(
        ((mel.first + np.array(edges)) / FRAME_RATE).astype(np.float32),
        tags,
        _loudness_contour(mel.power),
        mel.level,
        rhythm.estimate_tempo(onsets),
        rhythm.estimate_energy(onsets, spectrum),
    )


def _cells_and_onsets(mel: Spectrogram) -> tuple[segments.CellFeatures, rhythm.OnsetEnvelope]:
    cells, onsets = [], []
    for start in range(0, len(mel), _BLOCK_FRAMES):
        frames = mel.frames(start, _BLOCK_FRAMES)
        usable = len(frames) - len(frames) % segments.CELL
        cells.append(frames[:usable].reshape(-1, segments.CELL, BANDS).mean(axis=1))
        onsets.append(rhythm.onset_strength(frames))
    return np.concatenate(cells), np.concatenate(onsets)


def _tag_segments(mel: Spectrogram, edges: list[int], tagger: Tagger) -> tuple[list[int], Tags]:
    """Segment edges and mean tags. Silence is tagged as rock, so it joins the segment before."""
    starts, tags = list[int](), []
    for start, end in pairwise(edges):
        offsets = np.linspace(start, end - PATCH, round((end - start) / PATCH)).astype(int)
        audible = np.array([mel.audible[at : at + PATCH].mean() for at in offsets])
        if starts and audible.max() < 0.2:
            continue
        offsets = offsets[audible >= audible.max() / 2]
        batches = np.split(offsets, range(_BATCH_SIZE, len(offsets), _BATCH_SIZE))
        outputs = [tagger(np.stack([mel.frames(at, PATCH) for at in batch])) for batch in batches]
        starts.append(start)
        tags.append(np.concatenate(outputs).mean(axis=0))
    return [*starts, edges[-1]], np.stack(tags)


def _loudness_contour(power: NDArray[np.float32]) -> NDArray[np.float32]:
    # The ends are energy quantiles, since a silence threshold shifts with the encoding.
    energy = np.cumsum(power, dtype=np.float64)
    first, last = np.searchsorted(energy, energy[-1] * np.array([0.005, 0.995]))
    edges = np.linspace(first, last + 1, CONTOUR_STEPS + 1)
    steps = np.diff(np.interp(edges, range(len(energy)), energy)).astype(np.float32) ** 0.25
    # Differences tell songs apart. The levels themselves rise and fall alike in most.
    changes = np.diff(steps, prepend=steps[0])
    changes -= changes.mean()
    return changes / (np.linalg.norm(changes) + np.float32(1e-12))
