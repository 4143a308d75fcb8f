"""Colours as people with each kind of colour blindness see them."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from explorer.map.raster import rgb
from explorer.theme import THEMES

# Machado, Oliveira and Fernandes (2009), at full severity.
VISIONS = {
    "typical": np.eye(3),
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritan": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
TO_CONES = [[0.412, 0.536, 0.051], [0.212, 0.681, 0.107], [0.088, 0.282, 0.630]]
TO_OKLAB = [[0.210, 0.794, -0.004], [1.978, -2.429, 0.451], [0.026, 0.783, -0.809]]


def seen(colours, vision):
    encoded = np.array(list(map(rgb, colours))) / 255
    linear = np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)
    cones = np.clip(linear @ np.transpose(VISIONS[vision]), 0, 1) @ np.transpose(TO_CONES)
    return np.cbrt(cones) @ np.transpose(TO_OKLAB)


@pytest.mark.parametrize("vision", VISIONS)
@pytest.mark.parametrize("theme", THEMES.values())
def test_colours_stay_apart(theme, vision):
    assert (
        pdist(seen([*theme.categories.split(), theme.unknown, theme.canvas], vision)).min() > 0.09
    )
    steps = np.diff(seen(theme.ramp.split(), vision)[:, 0])
    assert (steps * (1 if theme.dark else -1) > 0.02).all()
