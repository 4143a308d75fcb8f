"""The draft on the map: a dot that moves smoothly to its position, and its trajectory."""

import numpy as np
from PySide6.QtCore import QEasingCurve, QPointF, QRectF, QVariantAnimation
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QWidget

from engine.analysis import map_position, trail_of
from engine.arrays import Points
from engine.atlas import TrackArrays
from explorer.map.labels import Label
from explorer.map.marks import draw_trail, with_opacity
from explorer.map.raster import Viewport
from explorer.state import State
from explorer.widgets import truncate


class DraftMarker:
    def __init__(self, canvas: QWidget, state: State) -> None:
        self._canvas, self._state = canvas, state
        self.place = self.trail = np.empty((0, 2), np.float32)
        self._cache_key: tuple[object, ...] = ()
        self._animation = QVariantAnimation(canvas, duration=600)
        self._animation.setEasingCurve(QEasingCurve.Type.InOutCubic)
        self._animation.valueChanged.connect(lambda _: canvas.update())
        state.draft_state.changed.connect(self._move)
        state.session.atlas_changed.connect(self._move)

    @property
    def points(self) -> Points:
        return np.vstack([self.place, self.trail])

    def _move(self) -> None:
        atlas, draft = self._state.session.atlas, self._state.draft_state.draft
        self._canvas.update()
        if self._cache_key == (key := (atlas, draft and draft.tracks, draft and draft.is_journey)):
            return
        self._cache_key, was_shown = key, len(self.place)
        self.place = self.trail = self.place[:0]
        if atlas and draft:
            tracks = TrackArrays.of(draft.tracks)
            self.place = map_position(atlas, tracks)
            self.trail = trail_of(atlas, tracks) if draft.is_journey else self.trail
        for x, y in self.place.tolist():
            start = self._animation.currentValue() if was_shown else QPointF(x, y)
            self._animation.stop()
            self._animation.setKeyValues([(0.0, start), (1.0, QPointF(x, y))])
            self._animation.start()

    def draw(self, painter: QPainter, view: Viewport, occupied: list[QRectF]) -> None:
        session, draft = self._state.session, self._state.draft_state.draft
        if not (
            draft and len(self.place) and session.atlas and session.sheet is session.atlas.sheet
        ):
            return
        if self._state.song_map.is_shown:
            return
        theme = self._state.appearance.theme
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if len(self.trail):
            draw_trail(painter, view.to_pixels(self.trail), theme)
        x, y = view.to_pixels(np.array(self._animation.currentValue().toTuple())).tolist()
        for radius, pen, brush in (
            (16, with_opacity(theme.accent, 0.7), with_opacity(theme.accent, 0.25)),
            (7, QColor(theme.canvas), QColor(theme.accent)),
        ):
            painter.setPen(QPen(pen, 1.5))
            painter.setBrush(brush)
            painter.drawEllipse(QPointF(x, y), radius, radius)
        name = truncate(draft.name, 32) or "Your playlist"
        label = Label(name, 1.05, True, theme.accent, theme.canvas)
        for offset in (29, -29, 50, -50):
            if label.draw(painter, x, y + offset, occupied):
                break
