"""Pan and zoom, as a pyqtgraph view whose subclass draws each frame."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEasingCurve, QEvent, QPointF, QRectF, Qt, QVariantAnimation
from PySide6.QtGui import QKeyEvent, QNativeGestureEvent
from PySide6.QtWidgets import QGestureEvent, QGraphicsView, QPinchGesture

from engine.arrays import Points
from explorer.map.raster import Viewport

ARROW_STEPS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}
_SCALE_LIMITS = (40, 2_000_000)


class Camera(pg.GraphicsView):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(background=None)
        self.box = pg.ViewBox(
            lockAspect=True, invertY=True, enableMenu=False, defaultPadding=0
        )  # fmt: skip
        self.box.disableAutoRange()
        self.setCentralItem(self.box)
        self.setCacheMode(QGraphicsView.CacheModeFlag.CacheNone)
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.FullViewportUpdate)
        self.viewport().grabGesture(Qt.GestureType.PinchGesture)
        self.box.sigRangeChanged.connect(self.viewport().update)
        self.box.sigRangeChangedManually.connect(self._moved_by_user)
        self._animation = QVariantAnimation(self)
        self._animation.setDuration(350)
        self._animation.setEasingCurve(QEasingCurve.Type.InOutCubic)
        self._animation.valueChanged.connect(self.box.setRange)
        self._whole = QRectF(-1.1, -1.1, 2.2, 2.2)
        self._showing_whole = True

    @property
    def view(self) -> Viewport:
        shown, size = self.box.viewRect(), self.viewport().size()
        scale = max(size.width(), 1) / shown.width()
        ratio = self.devicePixelRatioF()
        return Viewport(shown.left(), shown.top(), scale, size.width(), size.height(), ratio)

    def set_extent(self, xy: Points, *, reset_view: bool = False, headroom: float = 0) -> None:
        """Fits the whole map to `xy`. A user who has moved away stays, unless `reset_view`.

        `headroom` is extra space at the top, in map units.
        """
        self._showing_whole |= reset_view
        self._whole = _bounding_box(xy, margin=0.04 if len(xy) > 200 else 0.15, min_size=0.5)
        # Names reach sideways past the outermost points.
        self._whole.adjust(-0.13, -headroom, 0.13, 0)
        if self._showing_whole:
            self._animation.stop()
            self.box.setRange(self._whole)

    def show_whole(self) -> None:
        self._animate_to(self._whole)
        self._showing_whole = True

    def reveal(self, xy: Points) -> None:
        """Centres on the first point, zoomed to show at least 70% of the points."""
        radius = np.percentile(np.abs(xy - xy[0]).max(axis=1), 70)
        self._showing_whole = False
        self._animate_to(
            _bounding_box(xy[0] + np.array([[-radius], [radius]]), margin=0.3, min_size=0.24)
        )

    def bring_into_view(self, xy: Points) -> None:
        """Moves only if some of the points are out of sight."""
        if len(xy) and not self.box.viewRect().contains(_bounding_box(xy, margin=0, min_size=1e-6)):
            self._showing_whole = False
            self._animate_to(_bounding_box(xy, margin=0.15, min_size=0.24))

    def zoom(self, factor: float, around: QPointF | None = None) -> None:
        centre = None if around is None else self.box.mapSceneToView(around)
        self.box.scaleBy((1 / factor, 1 / factor), centre)
        self._moved_by_user()

    def _moved_by_user(self) -> None:
        self._animation.stop()
        self._showing_whole = False
        scale = self.view.scale
        if (excess := scale / float(np.clip(scale, *_SCALE_LIMITS))) != 1:
            self.box.scaleBy((excess, excess))

    def _animate_to(self, target: QRectF) -> None:
        self._animation.stop()
        self._animation.setKeyValues([(0.0, self.box.viewRect()), (1.0, target)])
        self._animation.start()

    def resizeEvent(self, event: QEvent | None) -> None:
        super().resizeEvent(event)
        # pyqtgraph calls this while it is being constructed.
        if getattr(self, "_showing_whole", False):
            self.box.setRange(self._whole)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := ARROW_STEPS.get(Qt.Key(event.key())):
            fine = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            self.box.translateBy(np.multiply(step, (8 if fine else 80) / self.view.scale))
            self._moved_by_user()
        else:
            event.ignore()

    def viewportEvent(self, event: QEvent) -> bool:
        """A trackpad pinch arrives as a native gesture, and a touch screen's as one of Qt's."""
        if isinstance(event, QNativeGestureEvent):
            if event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
                self.zoom(1 + event.value(), event.position())
            return True
        if isinstance(event, QGestureEvent):
            if isinstance(pinch := event.gesture(Qt.GestureType.PinchGesture), QPinchGesture):
                centre = self.viewport().mapFromGlobal(pinch.centerPoint())
                self.zoom(pinch.scaleFactor(), centre)
            return True
        return bool(super().viewportEvent(event))


def _bounding_box(xy: Points, margin: float, min_size: float) -> QRectF:
    low, high = (np.array([edge(xy[:, 0]), edge(xy[:, 1])]) for edge in (np.min, np.max))
    size = np.maximum((high - low) * (1 + 2 * margin), min_size)
    return QRectF(*((low + high - size) / 2).tolist(), *size.tolist())
