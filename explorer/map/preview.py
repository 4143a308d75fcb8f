"""A map that is still being made. Its points glide from one state to the next."""

from PySide6.QtCore import QObject, QVariantAnimation
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QWidget

from engine.arrays import Points
from explorer.map.raster import Cloud, Viewport
from explorer.map.scene import Scene
from explorer.state.appearance import Appearance

# Each step of a glide sorts the points again, and takes its time from the job.
_GLIDE_STEPS = 6
_MAX_GLIDING = 100_000


class Preview(QObject):
    def __init__(self, canvas: QWidget, appearance: Appearance) -> None:
        super().__init__(canvas)
        self._canvas, self._appearance = canvas, appearance
        self.xy: Points | None = None
        self._scene: Scene | None = None
        self._course: tuple[Points, Points] | None = None
        self._glide = QVariantAnimation(self)
        self._glide.setDuration(280)
        self._glide.setKeyValues([(0.0, 1), (1.0, _GLIDE_STEPS)])
        self._glide.valueChanged.connect(self._step)

    def show(self, xy: Points) -> None:
        self._glide.stop()
        if self.xy is not None and len(self.xy) == len(xy) <= _MAX_GLIDING:
            self._course = self.xy, xy
            self._glide.start()
        else:
            self._move_to(xy)

    def clear(self) -> None:
        self._glide.stop()
        self._move_to(None)

    def draw(self, painter: QPainter, view: Viewport) -> None:
        theme = self._appearance.theme
        if self.xy is None:
            painter.fillRect(0, 0, view.width, view.height, QColor(theme.canvas))
        else:
            self._scene = self._scene or Scene(Cloud(self.xy, theme))
            self._scene.draw(painter, view)

    def _step(self, step: int) -> None:
        if self._course:
            start, end = self._course
            self._move_to(start + (end - start) * (step / _GLIDE_STEPS))

    def _move_to(self, xy: Points | None) -> None:
        self.xy, self._scene = xy, None
        self._canvas.update()
