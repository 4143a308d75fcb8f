"""Named places on a map of songs: the user's playlists, or the parts of a split."""

from collections.abc import Sequence
from dataclasses import dataclass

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
        for shift in (0, 12, -12, 24, -24, 36, -36, 48, -48):
            if area := label.draw(painter, x, y + shift, occupied):
                occupied.append(area)
                areas[part.id] = area
                break
    return areas


def draw_playlists(
    painter: QPainter,
    view: Viewport,
    playlists: Sequence[Landmark],
    theme: Theme,
    occupied: list[QRectF],
) -> list[tuple[int, QRectF]]:
    """A diamond for each playlist, with its name on the first side that has room.

    A diamond that would cover a label moves up or down until it does not. Returns the id and the
    area of each diamond and name.
    """
    areas = []
    for playlist, (x, y) in zip(playlists, _pixels(view, playlists).tolist(), strict=True):
        diamond = QRectF(x - _DIAMOND / 2, y - _DIAMOND / 2, _DIAMOND, _DIAMOND)
        shifted = (
            diamond.translated(0, side * step) for step in range(0, 49, 6) for side in (1, -1)
        )
        if free := next(
            (each for each in shifted if not any(map(each.intersects, occupied))), None
        ):
            occupied.append(free)
            areas.append((playlist.id, free))
    centres = np.array([area.center().toTuple() for _, area in areas]).reshape(-1, 2)
    marks.draw_own(painter, centres, theme)
    names = {playlist.id: truncate(playlist.name, 22) for playlist in playlists}
    for (id, _), (x, y) in zip(areas[:], centres.tolist(), strict=True):
        label = Label(names[id], 0.85, False, theme.text, theme.canvas)
        across, down = (np.array(label.extent.toTuple()) + _DIAMOND + 1) / 2
        sides = (1, 0), (-1, 0), (0, 1), (0, -1), (1, 0.6), (-1, 0.6), (1, -0.6), (-1, -0.6)
        for dx, dy in np.multiply(sides, (across, down)).tolist():
            if area := label.draw(painter, x + dx, y + dy, occupied):
                occupied.append(area)
                areas.append((id, area))
                break
    return areas


def _pixels(view: Viewport, landmarks: Sequence[Landmark]) -> marks.PixelPoints:
    return view.to_pixels(np.array([(each.x, each.y) for each in landmarks]).reshape(-1, 2))
