"""Tempo and energy, from how sharply the spectrum rises from frame to frame."""

import numpy as np
from numpy.typing import NDArray
from scipy import fft, ndimage

from engine.audio.analysis.spectrogram import BANDS, FRAME_RATE, Frames

_TEMPOS = np.geomspace(55, 210, 800)
_USUAL_TEMPO, _USUAL_OCTAVES = 120, 0.9
_BEATS = np.array([0.5, 1, 2, 4, 8])
_LONGEST_LAG = round(_BEATS[-1] * 60 * FRAME_RATE / _TEMPOS[0]) + 2
_FINER = 8
_MIN_PULSE = 0.06

Curve = NDArray[np.float32]


def onsets(frames: Frames) -> Curve:
    return np.diff(frames, axis=0, prepend=frames[:1]).clip(0).mean(axis=1)


def tempo_of(rises: Curve) -> float | None:
    """Beats a minute, or None where nothing repeats. It can be half or twice what a dancer feels.

    A tempo scores by the autocorrelation at its half beat, its beat and its bars.
    """
    beats = rises - ndimage.uniform_filter1d(rises, round(FRAME_RATE))
    excerpts = np.pad(beats, (0, -len(beats) % 2048)).reshape(-1, 2048)
    power = (np.abs(fft.rfft(excerpts, 4096)) ** 2).sum(axis=0)
    # A beat is rarely a whole number of frames, so the lags are interpolated.
    likeness = fft.irfft(power, 4096 * _FINER)[: _LONGEST_LAG * _FINER]
    lags = _FINER * 60 * FRAME_RATE * _BEATS[:, None] / _TEMPOS
    pulse = np.interp(lags, range(len(likeness)), likeness / (likeness[0] + 1e-12)).mean(axis=0)
    best = np.argmax(pulse * np.exp(-0.5 * (np.log2(_TEMPOS / _USUAL_TEMPO) / _USUAL_OCTAVES) ** 2))
    return round(float(_TEMPOS[best]), 1) if pulse[best] > _MIN_PULSE else None


def energy_of(rises: Curve, spectrum: Frames) -> float:
    """From 0 to 1: how busy and how bright it is. The level of the file plays no part."""
    busy = np.interp(rises.mean(), [0.07, 0.19], [0, 1])
    bright = np.interp(spectrum[:, BANDS // 2 :].mean(), [0.05, 0.7, 2.2], [0, 0.5, 1])
    return round(float(busy + 2 * bright) / 3, 3)
