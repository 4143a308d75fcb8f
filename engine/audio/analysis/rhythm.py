"""Estimates tempo and energy from the onset strength envelope."""

import numpy as np
from numpy.typing import NDArray
from scipy import fft, ndimage

from engine.audio.analysis.spectrogram import BANDS, FRAME_RATE, LogMel

_TEMPOS = np.geomspace(55, 210, 800)
_PRIOR = np.exp(-0.5 * (np.log2(_TEMPOS / 120) / 0.9) ** 2)
_BEAT_MULTIPLES = np.array([0.5, 1, 2, 4, 8])
_MAX_LAG = round(_BEAT_MULTIPLES[-1] * 60 * FRAME_RATE / _TEMPOS[0]) + 2
_UPSAMPLING = 8
_MIN_SALIENCE = 0.06

OnsetEnvelope = NDArray[np.float32]


def onset_strength(frames: LogMel) -> OnsetEnvelope:
    """(frames,): spectral flux, the mean rise of the log-mel bands since the frame before."""
    return np.diff(frames, axis=0, prepend=frames[:1]).clip(0).mean(axis=1)


def estimate_tempo(onsets: OnsetEnvelope) -> float | None:
    """BPM, or None without a clear pulse. It can be half or twice the perceived tempo.

    A tempo's salience is the mean autocorrelation at its half beat, beat and bars. A log-normal
    prior around 120 BPM weights it.
    """
    detrended = onsets - ndimage.uniform_filter1d(onsets, round(FRAME_RATE))
    excerpts = np.pad(detrended, (0, -len(detrended) % 2048)).reshape(-1, 2048)
    power = (np.abs(fft.rfft(excerpts, 4096)) ** 2).sum(axis=0)
    # A beat is rarely a whole number of frames, so the lags are interpolated.
    acf = fft.irfft(power, 4096 * _UPSAMPLING)[: _MAX_LAG * _UPSAMPLING]
    lags = _UPSAMPLING * 60 * FRAME_RATE * _BEAT_MULTIPLES[:, None] / _TEMPOS
    salience = np.interp(lags, range(len(acf)), acf / (acf[0] + 1e-12)).mean(axis=0)
    best = np.argmax(salience * _PRIOR)
    return round(float(_TEMPOS[best]), 1) if salience[best] > _MIN_SALIENCE else None


def estimate_energy(onsets: OnsetEnvelope, spectrum: LogMel) -> float:
    """From 0 to 1, by onset activity and brightness. The file's level plays no part."""
    activity = np.interp(onsets.mean(), [0.07, 0.19], [0, 1])
    brightness = np.interp(spectrum[:, BANDS // 2 :].mean(), [0.05, 0.7, 2.2], [0, 0.5, 1])
    return round(float(activity + 2 * brightness) / 3, 3)
