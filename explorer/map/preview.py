"""Shows a layout that is still being computed, interpolating between its snapshots."""

from PySide6.QtCore import QObject, QVariantAnimation
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QWidget

from engine.arrays import Points
from explorer.map.raster import PointCloud, Viewport
from explorer.map.renderer import PointRenderer
from explorer.state import Appearance

# Each step sorts the points again, which takes processor time from the training job.
_ANIMATION_STEPS = 6
_MAX_ANIMATED_POINTS = 100_000


class Preview(QObject):
    def __init__(self, canvas: QWidget, appearance: Appearance) -> None:
        super().__init__(canvas)
        self._canvas, self._appearance = canvas, appearance
        self.xy: Points | None = None
        self._renderer: PointRenderer | None = None
        self._endpoints: tuple[Points, Points] | None = None
        self._animation = QVariantAnimation(self)
        self._animation.setDuration(280)
        self._animation.setKeyValues([(0.0, 1), (1.0, _ANIMATION_STEPS)])
        self._animation.valueChanged.connect(self._step)

    def show(self, xy: Points) -> None:
        self._animation.stop()
        if self.xy is not None and len(self.xy) == len(xy) <= _MAX_ANIMATED_POINTS:
            self._endpoints = self.xy, xy
            self._animation.start()
        else:
            self._move_to(xy)

    def clear(self) -> None:
        self._animation.stop()
        self._move_to(None)

    def draw(self, painter: QPainter, view: Viewport) -> None:
        theme = self._appearance.theme
        if self.xy is None:
            painter.fillRect(0, 0, view.width, view.height, QColor(theme.canvas))
        else:
            self._renderer = self._renderer or PointRenderer(PointCloud(self.xy, theme))
            self._renderer.draw(painter, view)

    def _step(self, step: int) -> None:
        if self._endpoints:
            start, end = self._endpoints
            self._move_to(start + (end - start) * (step / _ANIMATION_STEPS))

    def _move_to(self, xy: Points | None) -> None:
        self.xy, self._renderer = xy, None
        self._canvas.update()
