"""What one frame of the map shows: points, names, and the pick with its neighbours."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from engine.arrays import Points
from engine.model.model import Model
from engine.model.regions import cell_of
from explorer.map.labels import Label, RegionLabels
from explorer.map.raster import Cloud, Pixels, Viewport
from explorer.state.browser import Pick
from explorer.theme import Theme
from explorer.widgets import shortened

_MOST_NAMED = 70
_PICKING_REACH = 9


class Scene:
    """Bare points, as in a preview. `ModelScene` adds all that a finished model can tell."""

    def __init__(self, cloud: Cloud) -> None:
        self.cloud = cloud
        self._pixels: Pixels | None = None
        self._image = QImage()
        self._drawn: Viewport | None = None

    def draw(self, painter: QPainter, view: Viewport) -> None:
        # A hover repaints parts of a map that has not moved.
        if view != self._drawn:
            self._pixels = self.cloud.draw(view, self._strength(), into=self._pixels)
            height, width = self._pixels.shape
            self._image = QImage(self._pixels.data, width, height, QImage.Format.Format_RGB32)
            self._image.setDevicePixelRatio(view.pixel_ratio)
            with QPainter(self._image) as onto:
                self._annotate(onto, view)
            self._drawn = view
        painter.drawImage(0, 0, self._image)

    def _strength(self) -> float:
        return 1

    def _annotate(self, painter: QPainter, view: Viewport) -> None:
        pass


class ModelScene(Scene):
    def __init__(self, model: Model, theme: Theme) -> None:
        super().__init__(Cloud(model.xy, model.regions, theme))
        self._ids, self._theme = model.ids, theme
        self._labels = RegionLabels(model.regions, self.cloud.field, theme)
        self._name_of = lru_cache(maxsize=1024)(
            lambda row: shortened(model.library.playlists([int(self._ids[row])])[0].label, 32)
        )
        self._lit = np.empty(0, np.intp)
        """The rows of the pick and then its neighbours."""

    def light(self, pick: Pick | None) -> None:
        self._lit, self._drawn = self._lit[:0], None
        if pick and pick.neighbours is not None:
            playlists = [pick.playlist, *(near.playlist for near in pick.neighbours)]
            self._lit = np.searchsorted(self._ids, [playlist.id or 0 for playlist in playlists])

    @property
    def lit_points(self) -> Points:
        return self.cloud.xy[self._lit]

    def playlist_at(self, view: Viewport, point: QPointF) -> int | None:
        at = np.array(point.toTuple())
        # What is lit is drawn on top, so it is also picked first.
        distances = np.hypot(*(view.to_pixels(self.lit_points) - at).T)
        if (distances < 5).any():
            return int(self._ids[self._lit[distances.argmin()]])
        x, y = at / view.scale + (view.left, view.top)
        row = self.cloud.nearest(x, y, _PICKING_REACH / view.scale)
        return None if row is None else int(self._ids[row])

    def spot_of(self, view: Viewport, playlist: int) -> QPointF:
        return QPointF(*view.to_pixels(self.cloud.xy[np.searchsorted(self._ids, playlist)]))

    def _strength(self) -> float:
        return 0.75 if len(self._lit) else 1

    def _annotate(self, painter: QPainter, view: Viewport) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        taken: list[QRectF] = []
        if len(self._lit):
            self._draw_pick(painter, view, taken)
            painter.setOpacity(0.9)
        rows = self._few_in_view(view)
        if rows is None:
            self._labels.draw(painter, view, taken)
        else:
            below = self.cloud.dot_radius(view.scale) + 10
            for row, (x, y) in zip(rows, view.to_pixels(self.cloud.xy[rows]), strict=True):
                if row not in self._lit:
                    self._name(row).stamp(painter, x, y + below, taken)

    def _few_in_view(self, view: Viewport) -> NDArray[np.intp] | None:
        width, height = view.width / view.scale, view.height / view.scale
        if width * height * len(self._ids) > 200 * _MOST_NAMED:
            return None
        rows = self.cloud.within(view.left, view.top, view.left + width, view.top + height)
        return np.sort(rows) if len(rows) <= _MOST_NAMED else None

    def _draw_pick(self, painter: QPainter, view: Viewport, taken: list[QRectF]) -> None:
        theme = self._theme
        centre, *others = (QPointF(*at) for at in view.to_pixels(self.lit_points))
        thread = QColor(theme.text)
        thread.setAlphaF(0.35)
        # A pen of no width is drawn many times faster than any other.
        painter.setPen(QPen(thread, 0))
        for other in others:
            painter.drawLine(centre, other)

        colours = self.cloud.field.reshape(-1, 3)[cell_of(self.lit_points[1:])].astype(int)
        painter.setPen(QPen(QColor(theme.text), 1.3))
        for other, colour in zip(others, colours.tolist(), strict=True):
            painter.setBrush(QColor(*colour))
            painter.drawEllipse(other, 4.5, 4.5)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawEllipse(centre, 10.5, 10.5)
        painter.setPen(QPen(QColor(theme.canvas), 1.5))
        painter.setBrush(QColor(theme.text))
        painter.drawEllipse(centre, 6.5, 6.5)

        self._name(self._lit[0], picked=True).stamp(painter, centre.x(), centre.y() - 25, taken)
        taken += [QRectF(at.x() - 4, at.y() - 4, 8, 8) for at in (centre, *others)]
        for row, other in zip(self._lit[1:], others, strict=True):
            self._name(row).stamp(painter, other.x(), other.y() + 16, taken)

    def _name(self, row: int, *, picked: bool = False) -> Label:
        text, theme = self._name_of(int(row)), self._theme
        return Label(text, 1.15 if picked else 0.9, picked, theme.text, theme.canvas)
