"""The map widget: it shows the browser's model, and turns the pointer into hovers and picks."""

from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter
from PySide6.QtWidgets import QApplication, QFrame, QVBoxLayout

from engine.arrays import Points
from engine.query.reasons import top_artists
from explorer.map.camera import Camera
from explorer.map.preview import Preview
from explorer.map.scene import ModelScene
from explorer.state.appearance import Appearance
from explorer.state.browser import Browser
from explorer.widgets import plain_label, shortened
from explorer.wording import counted


class MapView(Camera):
    def __init__(self, browser: Browser, appearance: Appearance) -> None:
        super().__init__()
        self.setAccessibleName("Map")
        self._browser, self._appearance = browser, appearance
        self.map: ModelScene | None = None
        self.preview = Preview(self.viewport(), appearance)
        self._ring = QFrame(self)
        self._ring.setObjectName("ring")
        self._ring.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._ring.setFixedSize(20, 20)
        self._ring.hide()
        self._pointed_at: int | None = None
        self.hover = HoverCard(self)
        self._pressed_at: QPoint | None = None

        browser.model_changed.connect(self._show_model)
        browser.pick_changed.connect(self._show_pick)
        browser.pointed_at.connect(self._point_at)
        browser.reveal_wanted.connect(self._reveal_pick)
        appearance.changed.connect(self._show_model)
        appearance.changed.connect(self._show_pick)
        self.box.sigRangeChanged.connect(self._stop_pointing)

    def show_preview(self, xy: Points) -> None:
        """Stands in for a map that is still being made. A finished one stays in use instead."""
        if self.map is None:
            self.frame(xy)
            self.preview.show(xy)

    def _show_model(self) -> None:
        model = self._browser.model
        self.viewport().update()
        self._stop_pointing()
        self.map = ModelScene(model, self._appearance.theme) if model else None
        if self.map:
            self.frame(self.map.cloud.xy)

    def _show_pick(self) -> None:
        if self.map:
            self.map.light(self._browser.pick)
        self.viewport().update()

    def _reveal_pick(self) -> None:
        if self.map and len(self.map.lit_points):
            self.reveal(self.map.lit_points)

    def _point_at(self, id: int | None) -> None:
        self._pointed_at = id
        self._ring.setVisible(id is not None and self.map is not None)
        if self.map and id is not None:
            self._ring.move(self.map.spot_of(self.view, id).toPoint() - QPoint(10, 10))

    def _stop_pointing(self) -> None:
        self._point_at(None)
        self.hover.hide()

    def drawBackground(self, painter: QPainter, _: QRectF) -> None:
        painter.save()
        painter.resetTransform()
        (self.map or self.preview).draw(painter, self.view)
        painter.restore()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        left = event.button() == Qt.MouseButton.LeftButton
        self._pressed_at = event.position().toPoint() if left else None
        super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if self.map and self._pressed_at is not None:
            self._browser.choose(self.map.playlist_at(self.view, event.position()))
        self._pressed_at = None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        if event.buttons() == Qt.MouseButton.NoButton:
            self.hover_at(event.position())
        elif self._pressed_at is not None:
            moved = (event.position().toPoint() - self._pressed_at).manhattanLength()
            if moved > QApplication.startDragDistance():
                self._pressed_at = None

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self._stop_pointing()

    def hover_at(self, point: QPointF) -> None:
        id = self.map.playlist_at(self.view, point) if self.map else None
        if id is None:
            self.hover.hide()
        else:
            if id != self._pointed_at or self.hover.isHidden():
                [playlist] = self._browser.library.playlists([id])
                artists = ", ".join(top_artists(self._browser.library, id))
                self.hover.describe(playlist.label, artists, counted(playlist.length, "track"))
            self.hover.show_beside(point.toPoint())
        self._point_at(id)


class HoverCard(QFrame):
    def __init__(self, view: MapView) -> None:
        super().__init__(view)
        self.setObjectName("card")
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.name, self.about = plain_label(style="strong"), plain_label(style="faint")
        layout = QVBoxLayout(self)
        layout.setSpacing(2)
        layout.addWidget(self.name)
        layout.addWidget(self.about)
        self._view = view
        self.hide()

    def describe(self, name: str, artists: str, length: str) -> None:
        self.name.setText(shortened(name, 50))
        self.about.setText(" · ".join(filter(None, (shortened(artists, 56), length))))
        self.adjustSize()

    def show_beside(self, point: QPoint) -> None:
        x = min(point.x() + 14, self._view.width() - self.width() - 4)
        fits_below = point.y() + 18 + self.height() < self._view.height()
        self.move(x, point.y() + 18 if fits_below else point.y() - 14 - self.height())
        self.show()
