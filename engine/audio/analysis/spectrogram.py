"""The log-mel spectrogram that musicnn reads, with its level normalised and silent ends trimmed.

The level is known only at the end of a file, so the mel power is spooled to a temporary file. That
keeps the memory for a two-hour mix near that for a song.
"""

from collections.abc import Iterable, Iterator
from typing import IO

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft

from engine.audio.analysis.decoding import MAX_HOURS, Samples, UnusableFileError

RATE, BANDS, PATCH = 16_000, 96, 187
_WINDOW, _HOP = 512, 256
FRAME_RATE = RATE / _HOP
MIN_SECONDS = 10

_TARGET_DBFS = -18
"""Every file is brought to this level, since the tags change with it."""
_SILENT_DBFS = -65
_SILENCE_DB = 40
"""A frame this far below the track's level is silence."""

LogMel = NDArray[np.float32]
"""(frames, BANDS)"""


def _mel_filters() -> NDArray[np.float32]:
    """(bins, BANDS): Slaney's area-normalised mel filterbank, linear to 1 kHz and then log."""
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
                raise UnusableFileError(f"it is longer than {MAX_HOURS} hours")
        power = np.concatenate(parts)
        too_short = UnusableFileError(f"it has less than {MIN_SECONDS} seconds of sound")
        if len(power) < MIN_SECONDS * FRAME_RATE:
            raise too_short
        # A relative gate, as in loudness meters: quiet passages do not count.
        self.level = float(_decibels(power[power >= power.mean() / 100].mean()))
        if self.level < _SILENT_DBFS:
            raise UnusableFileError("it is silent")
        audible = _decibels(power) > self.level - _SILENCE_DB
        if audible.sum() < MIN_SECONDS * FRAME_RATE:
            raise too_short
        self.first, last = np.flatnonzero(audible)[[0, -1]].tolist()
        """The index in the file of the first audible frame, which is frame 0 here."""
        self.power, self.audible = power[self.first : last + 1], audible[self.first : last + 1]

    def __len__(self) -> int:
        return len(self.power)

    def frames(self, start: int, count: int) -> LogMel:
        self._spool.seek((self.first + start) * BANDS * 4)
        stored = self._spool.read(min(count, len(self) - start) * BANDS * 4)
        gain = np.float32(10 ** ((_TARGET_DBFS - self.level) / 10))
        return np.log10(10_000 * gain * np.frombuffer(stored, np.float32) + 1).reshape(-1, BANDS)


def _windows(blocks: Iterable[Samples]) -> Iterator[NDArray[np.float32]]:
    buffer = np.zeros(_HOP, np.float32)
    for block in blocks:
        buffer = np.append(buffer, block)
        if len(buffer) >= _WINDOW:
            windows = sliding_window_view(buffer, _WINDOW)[::_HOP]
            yield windows
            buffer = buffer[len(windows) * _HOP :]


def _decibels(power: NDArray[np.float32]) -> NDArray[np.float32]:
    return 10 * np.log10(power + 1e-12)
