"""Gives each part of the map a colour: hues run around it, and change from region to region."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from engine.model.regions import GRID, REACH, Regions
from explorer.theme import Theme

Field = NDArray[np.float32]
"""(GRID, GRID, 3): red, green and blue from 0 to 255."""


def rgb(colour: str) -> NDArray[np.float32]:
    return np.frombuffer(bytes.fromhex(colour[1:]), np.uint8).astype(np.float32)


def colour_field(regions: Regions | None, theme: Theme) -> Field:
    """In a preview, or on a tiny map with one region, the hue follows the compass alone."""
    lightness, chroma = (0.78, 0.15) if theme.dark else (0.58, 0.17)
    if regions is None or not regions.cells[0].any():
        y, x = np.mgrid[-REACH : REACH : GRID * 1j, -REACH : REACH : GRID * 1j]
        return _from_oklch(np.full_like(x, lightness), chroma, np.arctan2(y, x))

    broad = [region for region in regions.all if region.level == 0]
    angle = np.array([np.arctan2(region.y, region.x) for region in broad])
    inward = np.array([1 - np.hypot(region.x, region.y) for region in broad])
    turn = np.argsort(np.argsort(angle))
    # Regions on one bearing would look alike, so the hue also turns on the way in.
    hue = 2 * np.pi * ((turn + 0.5) / len(broad) - 0.5) + 2.2 * inward
    colours = _from_oklch(lightness + 0.035 * (turn % 3 - 1), chroma, hue)
    return np.asarray(ndimage.gaussian_filter(colours[regions.cells[0]], (2, 2, 0)))


def _from_oklch(lightness: NDArray[np.float64], chroma: float, hue: NDArray[np.float64]) -> Field:
    """Björn Ottosson's Oklab, in which equal lightness looks equal at every hue."""
    lab = np.stack([lightness, chroma * np.cos(hue), chroma * np.sin(hue)], axis=-1)
    to_cones = [[1, 0.3963378, 0.2158038], [1, -0.1055613, -0.0638542], [1, -0.0894842, -1.2914855]]
    to_linear = [
        [4.0767417, -3.3077116, 0.2309699],
        [-1.2684380, 2.6097574, -0.3413194],
        [-0.0041961, -0.7034186, 1.7076147],
    ]
    linear = (lab @ np.transpose(to_cones)) ** 3 @ np.transpose(to_linear)
    return np.asarray(255 * np.clip(linear, 0, 1) ** (1 / 2.2), np.float32)
