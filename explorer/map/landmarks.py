"""Named places on a map of songs: the user's playlists, or the parts of a split."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from explorer.map import marks
from explorer.map.labels import Label
from explorer.map.raster import Viewport
from explorer.map.region_labels import tinted
from explorer.theme import Theme
from explorer.widgets import truncate

_DIAMOND = 12
_SHIFTS = (0, 8, -8, 16, -16, 24, -24, 32, -32, 40, -40)
"""How far a name may move down or up to find room, in pixels."""
_MARKS_AT_SCALE = 20, 260
"""So many playlists are marked at this scale, which is the whole map's on a small screen."""


@dataclass(frozen=True)
class Landmark:
    id: int
    name: str
    x: float
    y: float


def draw_parts(
    painter: QPainter,
    view: Viewport,
    parts: Sequence[Landmark],
    colours: Sequence[str],
    theme: Theme,
    occupied: list[QRectF],
) -> dict[int, QRectF]:
    """Names each part in its colour, moved up or down if it must be. Returns the areas by id."""
    areas = {}
    for part, (x, y) in zip(parts, _pixels(view, parts).tolist(), strict=True):
        colour = tinted(colours[part.id], theme)
        label = Label(truncate(part.name, 32), 1.05, True, colour, theme.canvas)
        for shift in _SHIFTS:
            if area := label.draw(painter, x, y + shift, occupied):
                occupied.append(area)
                areas[part.id] = area
                break
    return areas


def draw_playlists(
    painter: QPainter,
    view: Viewport,
    playlists: Sequence[Landmark],
    picked: int | None,
    theme: Theme,
    occupied: list[QRectF],
) -> list[tuple[int, QRectF]]:
    """A diamond and a name for each playlist that has room, earlier ones and `picked` first.

    The further out the view is, the fewer are drawn. Returns the id and the area of each.
    """
    areas: list[tuple[int, QRectF]] = []
    centres, most = [], _MARKS_AT_SCALE[0] * max(view.scale / _MARKS_AT_SCALE[1], 0.5) ** 2
    playlists = sorted(playlists, key=lambda playlist: playlist.id != picked)
    for playlist, (x, y) in zip(playlists, _pixels(view, playlists).tolist(), strict=True):
        if len(areas) >= most:
            break
        is_picked = playlist.id == picked
        colour = theme.accent if is_picked else theme.text
        label = Label(truncate(playlist.name, 22), 0.85, is_picked, colour, theme.canvas)
        width, height = label.extent.width() + _DIAMOND, label.extent.height()
        for shift, side in product(_SHIFTS, (1, -1)):
            left = x - _DIAMOND / 2 if side > 0 else x + _DIAMOND / 2 - width
            area = QRectF(left, y + shift - height / 2 + 2, width, height - 4)
            if not any(map(area.intersects, occupied)):
                label.draw(painter, x + side * width / 2, y + shift, [])
                occupied.append(area)
                areas.append((playlist.id, area))
                centres.append((x, y + shift))
                break
    marks.draw_own(painter, np.reshape(centres, (-1, 2)), theme)
    return areas


def _pixels(view: Viewport, landmarks: Sequence[Landmark]) -> marks.PixelPoints:
    return view.to_pixels(np.array([(each.x, each.y) for each in landmarks]).reshape(-1, 2))
