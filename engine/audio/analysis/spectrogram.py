"""The log-mel spectrogram that musicnn reads, at a standard level and without silent ends.

The level is known only at the end of a file, so the spectrum waits in a temporary file. That
keeps the memory for a two-hour mix near that for a song.
"""

from collections.abc import Iterable, Iterator
from typing import IO

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft

from engine.audio.analysis.decoding import MAX_HOURS, Samples, UnusableError

RATE, BANDS, PATCH = 16_000, 96, 187
_WINDOW, _HOP = 512, 256
FRAME_RATE = RATE / _HOP
SHORTEST_SECONDS = 10

_STANDARD_LEVEL = -18
"""In decibels below full scale. The tags change with the level."""
_SILENT_LEVEL = -65
_SILENCE = 40
"""A frame so many decibels below the track's level is silence."""

Frames = NDArray[np.float32]
"""(frames, BANDS)"""


def _mel_filters() -> NDArray[np.float32]:
    """(bins, BANDS): Slaney's triangles of equal area, evenly spaced to 1 kHz and then by ratio."""
    ratio = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2000) / ratio, BANDS + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(ratio * (mels - 15)))
    bins = fft.rfftfreq(_WINDOW, 1 / RATE)
    triangles = [np.interp(bins, three, [0, 1, 0]) for three in sliding_window_view(edges, 3)]
    return (np.transpose(triangles) * 2 / (edges[2:] - edges[:-2])).astype(np.float32)


_FILTERS = _mel_filters()
_HANN = np.hanning(_WINDOW + 1)[:-1].astype(np.float32)


class Spectrogram:
    def __init__(self, blocks: Iterable[Samples], spool: IO[bytes]) -> None:
        """`blocks` are mono at `RATE`, and `spool` is an empty file."""
        self._spool, parts = spool, [np.empty(0, np.float32)]
        for windows in _windows(blocks):
            spool.write((np.abs(fft.rfft(windows * _HANN)) ** 2 @ _FILTERS).tobytes())
            parts.append(np.einsum("ij,ij->i", windows, windows) / _WINDOW)
            if spool.tell() > MAX_HOURS * 3600 * FRAME_RATE * BANDS * 4:
                raise UnusableError(f"it is longer than {MAX_HOURS} hours")
        power = np.concatenate(parts)
        too_short = UnusableError(f"it has less than {SHORTEST_SECONDS} seconds of sound")
        if len(power) < SHORTEST_SECONDS * FRAME_RATE:
            raise too_short
        # As in loudness meters, quiet passages do not count.
        self.level = float(_decibels(power[power >= power.mean() / 100].mean()))
        if self.level < _SILENT_LEVEL:
            raise UnusableError("it is silent")
        audible = _decibels(power) > self.level - _SILENCE
        if audible.sum() < SHORTEST_SECONDS * FRAME_RATE:
            raise too_short
        self.first, last = np.flatnonzero(audible)[[0, -1]].tolist()
        """The file's frame that is frame 0 here."""
        self.power, self.audible = power[self.first : last + 1], audible[self.first : last + 1]

    def __len__(self) -> int:
        return len(self.power)

    def frames(self, start: int, count: int) -> Frames:
        self._spool.seek((self.first + start) * BANDS * 4)
        stored = self._spool.read(min(count, len(self) - start) * BANDS * 4)
        gain = np.float32(10 ** ((_STANDARD_LEVEL - self.level) / 10))
        return np.log10(10_000 * gain * np.frombuffer(stored, np.float32) + 1).reshape(-1, BANDS)


def _windows(blocks: Iterable[Samples]) -> Iterator[NDArray[np.float32]]:
    waiting = np.zeros(_HOP, np.float32)
    for block in blocks:
        waiting = np.append(waiting, block)
        if len(waiting) >= _WINDOW:
            windows = sliding_window_view(waiting, _WINDOW)[::_HOP]
            yield windows
            waiting = waiting[len(windows) * _HOP :]


def _decibels(power: NDArray[np.float32]) -> NDArray[np.float32]:
    return 10 * np.log10(power + 1e-12)
