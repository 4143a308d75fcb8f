"""The draft on the map: a dot that glides to its new place, and the trail of a journey."""

import numpy as np
from PySide6.QtCore import QEasingCurve, QPointF, QRectF, QVariantAnimation
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QWidget

from engine.analysis.trajectory import place_of, trail_of
from engine.arrays import Points
from engine.atlas.tracks import TrackArrays
from explorer.map.labels import Label
from explorer.map.marks import draw_trail, tinted
from explorer.map.raster import Viewport
from explorer.state.shared import State
from explorer.widgets import shortened


class DraftMark:
    def __init__(self, canvas: QWidget, state: State) -> None:
        self._canvas, self._state = canvas, state
        self.place = self.trail = np.empty((0, 2), np.float32)
        self._placed: tuple[object, ...] = ()
        self._glide = QVariantAnimation(canvas, duration=600)
        self._glide.setEasingCurve(QEasingCurve.Type.InOutCubic)
        self._glide.valueChanged.connect(lambda _: canvas.update())
        state.drafting.changed.connect(self._move)
        state.session.atlas_changed.connect(self._move)

    @property
    def points(self) -> Points:
        return np.vstack([self.place, self.trail])

    def _move(self) -> None:
        atlas, draft = self._state.session.atlas, self._state.drafting.draft
        self._canvas.update()
        if self._placed == (placed := (atlas, draft and draft.tracks, draft and draft.is_journey)):
            return
        self._placed, was_shown = placed, len(self.place)
        self.place = self.trail = self.place[:0]
        if atlas and draft:
            tracks = TrackArrays.of(draft.tracks)
            self.place = place_of(atlas, tracks)
            self.trail = trail_of(atlas, tracks) if draft.is_journey else self.trail
        for x, y in self.place.tolist():
            start = self._glide.currentValue() if was_shown else QPointF(x, y)
            self._glide.stop()
            self._glide.setKeyValues([(0.0, start), (1.0, QPointF(x, y))])
            self._glide.start()

    def draw(self, painter: QPainter, view: Viewport, taken: list[QRectF]) -> None:
        session, draft = self._state.session, self._state.drafting.draft
        if not (
            draft and len(self.place) and session.atlas and session.sheet is session.atlas.sheet
        ):
            return
        theme = self._state.appearance.theme
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if len(self.trail):
            draw_trail(painter, view.to_pixels(self.trail), theme)
        x, y = view.to_pixels(np.array(self._glide.currentValue().toTuple())).tolist()
        for radius, pen, brush in (
            (16, tinted(theme.accent, 0.7), tinted(theme.accent, 0.25)),
            (7, QColor(theme.canvas), QColor(theme.accent)),
        ):
            painter.setPen(QPen(pen, 1.5))
            painter.setBrush(brush)
            painter.drawEllipse(QPointF(x, y), radius, radius)
        name = shortened(draft.name, 32) or "Your playlist"
        label = Label(name, 1.05, True, theme.accent, theme.canvas)
        for down in (29, -29, 50, -50):
            if label.stamp(painter, x, y + down, taken):
                break
