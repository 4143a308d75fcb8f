import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPolygonF

from explorer.map.raster import PointCloud, Viewport
from explorer.theme import THEMES

XY = np.random.default_rng(0).uniform(-1, 1, (3000, 2)).astype(np.float32)


@pytest.mark.parametrize("theme", THEMES)
@pytest.mark.parametrize(("scale", "ratio"), [(50, 1), (300, 1), (300, 2), (4000, 1.5)])
def test_every_point_in_view_is_drawn_and_nothing_else(theme, scale, ratio):
    cloud, view = PointCloud(XY, THEMES[theme]), Viewport(-0.4, -0.3, scale, 403, 301, ratio)
    pixels = cloud.draw(view)
    assert pixels.shape == (round(301 * ratio), round(403 * ratio))
    channels = pixels.view(np.uint8).reshape(*pixels.shape, 4)[..., 2::-1].astype(int)
    canvas = list(bytes.fromhex(THEMES[theme].canvas[1:]))
    inked = np.abs(channels - canvas).max(axis=2) > 70
    at = np.floor(view.to_pixels(XY) * ratio).astype(int)
    inside = at[((at >= 0) & (at < pixels.shape[::-1])).all(axis=1)]
    assert len(inside) > 0
    assert inked[inside[:, 1], inside[:, 0]].all()
    assert inked.sum() <= (len(inside) + 5) * (2 * cloud.dot_radius(scale) * ratio + 2) ** 2


@given(st.floats(-1.2, 1.2), st.floats(-1.2, 1.2))
def test_picking_agrees_with_brute_force(x, y):
    distances = np.hypot(*(XY - (x, y)).T)
    expected = distances.argmin() if distances.min() <= 0.03 else None
    assert PointCloud(XY, THEMES["dark"]).nearest(x, y, 0.03) == expected


@given(
    st.lists(
        st.tuples(st.floats(-1.25, 1.25, width=32), st.floats(-1.25, 1.25, width=32)),
        min_size=3,
        max_size=9,
    )
)
def test_a_lasso_agrees_with_qt(corners):
    shape = QPolygonF([QPointF(*corner) for corner in corners])
    rule = Qt.FillRule.OddEvenFill
    expected = [
        row for row, xy in enumerate(XY[:300].tolist()) if shape.containsPoint(QPointF(*xy), rule)
    ]
    assert (
        list(np.flatnonzero(PointCloud(XY[:300], THEMES["dark"]).in_polygon(np.array(corners))))
        == expected
    )
