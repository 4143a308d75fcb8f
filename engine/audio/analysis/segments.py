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
"""The number of frames that are averaged into one cell: one step of the novelty curve."""
_CELL_RATE = FRAME_RATE / CELL
_KERNEL_RADIUS = round(8 * _CELL_RATE)
_MIN_SEGMENT_CELLS = round(6 * _CELL_RATE)
_MEDIAN_CELLS = round(40 * _CELL_RATE)
_MFCC_COUNT = 40
_MIN_NOVELTY = 0.01
"""Per coefficient, in squared log power. Less is the ripple of a steady sound."""

CellFeatures = NDArray[np.float32]
"""(cells, features)"""


def checkerboard_window() -> NDArray[np.float64]:
    steps = np.arange(-_KERNEL_RADIUS, _KERNEL_RADIUS) + 0.5
    taper = np.exp(-0.5 * (steps / (0.6 * _KERNEL_RADIUS)) ** 2)
    return 2 * np.sign(steps) * taper / taper.sum()


def novelty(features: CellFeatures) -> NDArray[np.float32]:
    """(cells,): how much the features from each cell on differ from those before it."""
    windowed = ndimage.correlate1d(features, checkerboard_window(), axis=0, mode="reflect")
    return (windowed**2).sum(axis=1)


def boundaries(spectrum: CellFeatures) -> NDArray[np.intp]:
    """The first frame of each segment, from the mean log-mel spectrum of each cell."""
    mfcc = fft.dct(spectrum, norm="ortho")[:, :_MFCC_COUNT]
    # Half-standardised: loudness still counts most, but does not hide timbre and harmony.
    std = mfcc.std(axis=0) + 1e-6
    curve = novelty(mfcc * np.sqrt(std.mean() / std))
    is_peak = curve == ndimage.maximum_filter1d(curve, 2 * _MIN_SEGMENT_CELLS - 1)
    local_median = ndimage.median_filter(curve, _MEDIAN_CELLS)
    is_peak &= curve > 1.2 * local_median + _MIN_NOVELTY * _MFCC_COUNT
    is_peak[:_MIN_SEGMENT_CELLS] = is_peak[-_MIN_SEGMENT_CELLS:] = False
    return np.append(0, np.flatnonzero(is_peak)) * CELL
