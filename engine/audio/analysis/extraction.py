"""From one file to its segments, their tags, and its tempo and energy."""

from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from tempfile import SpooledTemporaryFile

import numpy as np
from numpy.typing import NDArray

from engine.audio.analysis import rhythm, segments
from engine.audio.analysis.decoding import decode
from engine.audio.analysis.spectrogram import BANDS, FRAME_RATE, PATCH, RATE, Spectrogram
from engine.audio.sound import OUTLINE, Sound
from engine.audio.tags import Tags

Tagger = Callable[[NDArray[np.float32]], Tags]
"""(patches, PATCH, BANDS) to (patches, 50)."""

_IN_MEMORY = 10 << 20
"""Bytes of spectrum, which is seven minutes."""
_BLOCK = 256 * segments.CELL
_BATCH = 4


def describe(path: Path, tagger: Tagger) -> Sound:
    with SpooledTemporaryFile(_IN_MEMORY) as spool:
        heard = Spectrogram(decode(path, RATE), spool)
        spectrum, rises = _summary(heard)
        edges, tags = _tagged(heard, [*segments.boundaries(spectrum), len(heard)], tagger)
    return Sound(
        ((heard.first + np.array(edges)) / FRAME_RATE).astype(np.float32),
        tags,
        _outline(heard.power),
        heard.level,
        rhythm.tempo_of(rises),
        rhythm.energy_of(rises, spectrum),
    )


def _summary(heard: Spectrogram) -> tuple[segments.Cells, rhythm.Curve]:
    cells, rises = [], []
    for start in range(0, len(heard), _BLOCK):
        frames = heard.frames(start, _BLOCK)
        whole = len(frames) - len(frames) % segments.CELL
        cells.append(frames[:whole].reshape(-1, segments.CELL, BANDS).mean(axis=1))
        rises.append(rhythm.onsets(frames))
    return np.concatenate(cells), np.concatenate(rises)


def _tagged(heard: Spectrogram, edges: list[int], tagger: Tagger) -> tuple[list[int], Tags]:
    """Silence would be tagged as rock, so a silent segment becomes the end of the one before."""
    starts, tags = list[int](), []
    for start, end in pairwise(edges):
        firsts = np.linspace(start, end - PATCH, round((end - start) / PATCH)).astype(int)
        audible = np.array([heard.audible[first : first + PATCH].mean() for first in firsts])
        if starts and audible.max() < 0.2:
            continue
        firsts = firsts[audible >= audible.max() / 2]
        batches = np.split(firsts, range(_BATCH, len(firsts), _BATCH))
        found = [tagger(np.stack([heard.frames(at, PATCH) for at in batch])) for batch in batches]
        starts.append(start)
        tags.append(np.concatenate(found).mean(axis=0))
    return [*starts, edges[-1]], np.stack(tags)


def _outline(power: NDArray[np.float32]) -> NDArray[np.float32]:
    # Where a fade-out counts as silence shifts with the encoding. Shares of the energy do not.
    energy = np.cumsum(power, dtype=np.float64)
    first, last = np.searchsorted(energy, energy[-1] * np.array([0.005, 0.995]))
    marks = np.linspace(first, last + 1, OUTLINE + 1)
    steps = np.diff(np.interp(marks, range(len(energy)), energy)).astype(np.float32) ** 0.25
    # Changes tell songs apart, where the levels of most would follow one arch.
    changes = np.diff(steps, prepend=steps[0])
    changes -= changes.mean()
    return changes / (np.linalg.norm(changes) + np.float32(1e-12))
