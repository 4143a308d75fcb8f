"""Saves a map as a picture for print, with its names and a legend."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QBuffer, QPointF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QGuiApplication, QImage, QPainter

from engine.atlas import Atlas
from engine.errors import PlayscapeError
from engine.library import open_output
from explorer.colourings import Colouring, colouring, song_colouring
from explorer.map import marks
from explorer.map.dots import own_rows, playlist_landmarks, playlist_names, song_names, year_trails
from explorer.map.raster import Viewport
from explorer.map.renderer import MapRenderer
from explorer.theme import Theme
from explorer.widgets import truncate
from explorer.wording import COLOURINGS, OWN, SONG_COLOURINGS

if TYPE_CHECKING:
    from engine.songs import SongMap

_SIDE = 1100
_DOTS_PER_METRE = round(300 / 0.0254)
_MARGIN = 24


def save_whole_map(atlas: Atlas, file: Path, theme: Theme, kind: str, pixels: int) -> None:
    """A square picture of the playlists, without a window or a display."""
    renderer = MapRenderer(atlas.sheet, theme, partial(playlist_names, atlas.library))
    renderer.set_own(own_rows(atlas, atlas.sheet))
    _save_square(renderer, colouring(kind, atlas, atlas.sheet, theme), file, kind, pixels)


def save_song_map(found: "SongMap", file: Path, theme: Theme, kind: str, pixels: int) -> None:
    """The same for a map of songs or artists."""
    renderer = MapRenderer(found.sheet, theme, partial(song_names, found))
    renderer.set_landmarks(playlist_landmarks(found))
    renderer.set_trails(year_trails(found))
    _save_square(renderer, song_colouring(kind, found, theme), file, kind, pixels)


def _save_square(
    renderer: MapRenderer, colours: Colouring, file: Path, kind: str, pixels: int
) -> None:
    application = QGuiApplication.instance() or QGuiApplication(
        ["playscape", "-platform", "offscreen"]
    )
    renderer.set_colouring(colours, by_region=kind == "region")
    low, high = renderer.sheet.xy.min(axis=0), renderer.sheet.xy.max(axis=0)
    legend = _Legend(renderer, kind, _SIDE)
    height = _SIDE - legend.height
    scale = height / (1.16 * max(float((high - low).max()), 1))
    left, top = (low + high - np.array([_SIDE, height]) / scale) / 2
    save_picture(renderer, Viewport(left, top, scale, _SIDE, height, pixels / _SIDE), kind, file)
    del application


def save_picture(renderer: MapRenderer, view: Viewport, kind: str, file: Path) -> None:
    """The view, with the legend below it."""
    legend = _Legend(renderer, kind, view.width)
    size = QSize(view.width, view.height + legend.height) * view.pixel_ratio
    image = QImage(size, QImage.Format.Format_RGB32)
    image.fill(QColor(renderer.theme.canvas))
    image.setDevicePixelRatio(view.pixel_ratio)
    with QPainter(image) as painter:
        renderer.draw(painter, view)
        legend.draw(painter, view.height)
    save_png(image, file)


def save_png(image: QImage, file: Path) -> None:
    if file.suffix.lower() != ".png":
        raise PlayscapeError(f"{file}: the name must end in .png")
    image.setDotsPerMeterX(_DOTS_PER_METRE)
    image.setDotsPerMeterY(_DOTS_PER_METRE)
    encoded = QBuffer()
    # Higher compression takes several times as long, and saves little.
    image.save(encoded, "PNG", 80)  # type: ignore[call-overload]
    with open_output(file) as stream:
        stream.write(encoded.data().data())


class _Legend:
    def __init__(self, renderer: MapRenderer, kind: str, width: int) -> None:
        entries = [(f"{(COLOURINGS | SONG_COLOURINGS)[kind]}:", "")]
        entries += [
            (truncate(label, 40), colour) for _, label, colour, _ in renderer.colouring.legend()
        ]
        entries += [(OWN, OWN)] * bool(len(renderer.own) or renderer.playlists)
        self._theme, self._metrics, self._entries = renderer.theme, QFontMetricsF(QFont()), []
        x, y = float(_MARGIN), _MARGIN / 2
        for label, colour in entries:
            entry_width = self._metrics.horizontalAdvance(label) + 16 * bool(colour)
            if x + entry_width > width - _MARGIN:
                x, y = _MARGIN, y + self._metrics.height() + 6
            self._entries.append((label, colour, x, y))
            x += entry_width + 16
        self.height = round(y + _MARGIN)

    def draw(self, painter: QPainter, top: float) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(QFont())
        for label, colour, x, y in self._entries:
            painter.setPen(QColor(self._theme.text))
            baseline = top + y + self._metrics.capHeight() / 2
            painter.drawText(QPointF(x + 16 * bool(colour), baseline), label)
            if colour == OWN:
                marks.draw_own(painter, np.array([[x + 5, top + y]]), self._theme)
            elif colour:
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(colour))
                painter.drawEllipse(QPointF(x + 5, top + y), 5, 5)
