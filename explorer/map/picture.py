"""Saves a map as a picture for print, with its names and a legend."""

from pathlib import Path

import numpy as np
from PySide6.QtCore import QBuffer, QPointF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QGuiApplication, QImage, QPainter

from engine.atlas.atlas import Atlas
from engine.formats.files import replacing
from explorer.map import marks
from explorer.map.colourings import colouring
from explorer.map.raster import Viewport
from explorer.map.scene import AtlasScene
from explorer.theme import Theme
from explorer.widgets import shortened
from explorer.wording import COLOURINGS, OWN

_SIDE = 1100
_DOTS_PER_METRE = round(300 / 0.0254)
_MARGIN = 24


def save_whole_map(atlas: Atlas, file: Path, theme: Theme, kind: str, pixels: int) -> None:
    """A square picture, without a window or a display."""
    application = QGuiApplication.instance() or QGuiApplication(
        ["playscape", "-platform", "offscreen"]
    )
    scene = AtlasScene(atlas, atlas.sheet, theme)
    scene.paint(colouring(kind, atlas, atlas.sheet, theme), by_region=kind == "region")
    low, high = atlas.sheet.xy.min(axis=0), atlas.sheet.xy.max(axis=0)
    side = 1.25 * max(float((high - low).max()), 1)
    # The map stands a little high, to leave room for the legend.
    left, top = (low + high - side) / 2 + (0, 0.03 * side)
    view = Viewport(left, top, _SIDE / side, _SIDE, _SIDE, pixels / _SIDE)
    save_picture(scene, view, kind, file)
    del application


def save_picture(scene: AtlasScene, view: Viewport, kind: str, file: Path) -> None:
    """The legend takes a strip along the bottom of the view."""
    image = QImage(QSize(view.width, view.height) * view.pixel_ratio, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(view.pixel_ratio)
    with QPainter(image) as painter:
        scene.draw(painter, view)
        _draw_legend(painter, scene, view, kind)
    image.setDotsPerMeterX(_DOTS_PER_METRE)
    image.setDotsPerMeterY(_DOTS_PER_METRE)
    encoded = QBuffer()
    # Higher compression takes several times as long, and saves little.
    image.save(encoded, "PNG", 80)  # type: ignore[call-overload]
    with replacing(file) as stream:
        stream.write(encoded.data().data())


def _draw_legend(painter: QPainter, scene: AtlasScene, view: Viewport, kind: str) -> None:
    theme, font = scene.theme, QFont()
    entries = [(f"{COLOURINGS[kind]}:", "")]
    entries += [(shortened(label, 40), colour) for _, label, colour, _ in scene.colouring.legend()]
    entries += [(OWN, OWN)] * bool(len(scene.own))
    metrics, places, x, row = QFontMetricsF(font), [], float(_MARGIN), 0
    for label, colour in entries:
        width = metrics.horizontalAdvance(label) + 16 * bool(colour)
        if x + width > view.width - _MARGIN:
            x, row = _MARGIN, row + 1
        places.append((x, row))
        x += width + 16
    line = metrics.height() + 6
    top = view.height - (row + 1) * line - _MARGIN
    painter.fillRect(0, round(top), view.width, view.height, marks.tinted(theme.canvas, 0.85))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setFont(font)
    for (label, colour), (x, row) in zip(entries, places, strict=True):
        middle = top + _MARGIN / 2 + (row + 0.5) * line
        painter.setPen(QColor(theme.text))
        painter.drawText(QPointF(x + 16 * bool(colour), middle + metrics.capHeight() / 2), label)
        if colour == OWN:
            marks.draw_own(painter, np.array([[x + 5, middle]]), theme)
        elif colour:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colour))
            painter.drawEllipse(QPointF(x + 5, middle), 5, 5)
