"""Structural boundaries by Foote's novelty method (2000).

Foote slides a tapered checkerboard along the diagonal of a self-similarity matrix. That kernel is
the outer product of one odd window with itself, and the similarity here is an inner product. So
the novelty is the squared length of the windowed features, and the matrix, which would take a
gigabyte for a two-hour mix, is never built.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import fft, ndimage

from engine.audio.analysis.spectrogram import FRAME_RATE

CELL = 16
"""Frames that are averaged into one step of the novelty curve."""
_CELLS_A_SECOND = FRAME_RATE / CELL
_REACH = round(8 * _CELLS_A_SECOND)
_SHORTEST = round(6 * _CELLS_A_SECOND)
_SURROUNDINGS = round(40 * _CELLS_A_SECOND)
_COEFFICIENTS = 40
_MIN_NOVELTY = 0.01
"""Of the mean square of a band's log power: less is the ripple of a steady sound."""

Cells = NDArray[np.float32]
"""(cells, features)"""


def odd_window() -> NDArray[np.float64]:
    steps = np.arange(-_REACH, _REACH) + 0.5
    taper = np.exp(-0.5 * (steps / (0.6 * _REACH)) ** 2)
    return 2 * np.sign(steps) * taper / taper.sum()


def novelty(features: Cells) -> NDArray[np.float32]:
    """How much what starts at each cell differs from what came before it."""
    return (ndimage.correlate1d(features, odd_window(), axis=0, mode="reflect") ** 2).sum(axis=1)


def boundaries(spectrum: Cells) -> NDArray[np.intp]:
    """The first frame of each segment, from the mean log-mel spectrum of each cell."""
    cepstrum = fft.dct(spectrum, norm="ortho")[:, :_COEFFICIENTS]
    # Halfway to equal spreads: loudness still counts most, but no longer hides timbre and harmony.
    spread = cepstrum.std(axis=0) + 1e-6
    curve = novelty(cepstrum * np.sqrt(spread.mean() / spread))
    is_peak = curve == ndimage.maximum_filter1d(curve, 2 * _SHORTEST - 1)
    usual = ndimage.median_filter(curve, _SURROUNDINGS)
    is_peak &= curve > 1.2 * usual + _MIN_NOVELTY * _COEFFICIENTS
    is_peak[:_SHORTEST] = is_peak[-_SHORTEST:] = False
    return np.append(0, np.flatnonzero(is_peak)) * CELL
