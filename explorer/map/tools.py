"""Mouse and keyboard input on the map: picking dots, and drawing lassos, boxes and paths.

The keyboard does all that the pointer does, at a crosshair in the middle of the view.
"""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFocusEvent, QKeyEvent, QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QApplication

from explorer.map.labels import Label
from explorer.map.marks import draw_trail, polygon, with_opacity
from explorer.map.raster import Viewport
from explorer.map.view import MapView
from explorer.state import Combine, Selection, State
from explorer.theme import Theme

Modifier = Qt.KeyboardModifier

TOOLS = {"move": "M", "lasso": "L", "box": "B", "path": "W"}
_KEYBOARD_PICK_RADIUS = 60
_PATH_HINT = "Drag a path, or click its waypoints and double-click the last."


class MapWithTools(MapView):
    path_drawn = Signal(object)
    """The path's (n, 2) points, in map coordinates."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._selection_state = state.selection_state
        self.tool = "move"
        self._outline: Outline | None = None
        self._pressed_at: QPointF | None = None
        self._pointer: QPointF | None = None
        self._pointer_used = True

    def use_tool(self, tool: str) -> None:
        # A path leads through playlists.
        if tool == "path":
            self._state.song_map.show("playlists")
        self.tool, self._outline = tool, None
        self._show_cursor(over_name=False)
        self.viewport().update()

    def select_in_view(self, combine: Combine = Combine.REPLACE) -> None:
        view = self.view
        self._outline = Outline("box", view.to_map((0, 0)))
        self._close_outline(QPointF(view.width, view.height), combine)

    def select_region_here(self) -> None:
        """Selects the broadest region at the crosshair, and on each repeat the next finer one."""
        if self.renderer:
            regions = self.renderer.sheet.regions_at(*self.view.to_map(self._middle.toTuple()))
            current = self.dots.selector.region
            self.dots.selector.select_region(
                regions[(regions.index(current) + 1) % len(regions) if current in regions else 0]
            )

    @property
    def _middle(self) -> QPointF:
        return QRectF(self.viewport().rect()).center()

    @property
    def _cursor(self) -> QPointF:
        return self._pointer if self._pointer_used and self._pointer is not None else self._middle

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pointer, self._pressed_at = event.position(), None
        if steps := {Qt.MouseButton.BackButton: -1, Qt.MouseButton.ForwardButton: 1}.get(
            event.button()
        ):
            self._selection_state.go(steps)
        elif event.button() == Qt.MouseButton.LeftButton:
            self._pressed_at = event.position()
            if self.renderer and (self.tool != "move" or event.modifiers()):
                here = self.view.to_map(event.position().toTuple())
                if self._outline and self._outline.is_path:
                    self._outline.add(here)
                else:
                    self._outline = Outline(self.tool, here)
                return
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at, self._pointer = event.position(), event.position()
        if not self._pointer_used:
            self._pointer_used = True
            self.viewport().update()
        moved = 0 if self._pressed_at is None else (at - self._pressed_at).manhattanLength()
        if moved > QApplication.startDragDistance():
            self._pressed_at = None
        if self._outline and (self._outline.is_path or event.buttons() & Qt.MouseButton.LeftButton):
            if event.buttons() & Qt.MouseButton.LeftButton and self._pressed_at is None:
                self._outline.add(self.view.to_map(at.toTuple()))
            self.clear_hover()
            self.viewport().update()
            return
        super().mouseMoveEvent(event)
        if event.buttons() == Qt.MouseButton.NoButton:
            self.hover_at(at)
            on_name = self.renderer is not None and self.renderer.region_named_at(at) is not None
            self._show_cursor(over_name=on_name and self.hover.isHidden())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drawing, clicked = self._outline is not None, self._pressed_at is not None
        self._pressed_at = None
        if not drawing:
            super().mouseReleaseEvent(event)
        if clicked and self._outline and self._outline.is_path:
            self.viewport().update()
        elif clicked:
            self._outline = None
            self._click(event.position(), event.modifiers())
        elif drawing and event.button() == Qt.MouseButton.LeftButton:
            self._close_outline(event.position(), Combine.from_modifiers(event.modifiers()))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._outline and self._outline.is_path:
            self._close_outline(event.position(), Combine.REPLACE)
        else:
            super().mouseDoubleClickEvent(event)

    def event(self, event: QEvent) -> bool:
        # Escape drops an unfinished outline before it reaches the menu's command.
        if event.type() == QEvent.Type.ShortcutOverride and getattr(self, "_outline", None):
            assert isinstance(event, QKeyEvent)
            event.setAccepted(event.key() == Qt.Key.Key_Escape)
            return True
        return bool(super().event(event))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, modifiers = event.key(), event.modifiers() & ~Modifier.KeypadModifier
        here = self.view.to_map(self._middle.toTuple())
        if key == Qt.Key.Key_Escape and self._outline:
            self._outline = self._pressed_at = None
        elif key == Qt.Key.Key_Space and self.tool != "move" and self.renderer:
            self._outline = self._outline or Outline(self.tool, here)
            self._outline.add(here)
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self._outline:
            self._close_outline(self._cursor, Combine.from_modifiers(modifiers))
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._click(self._middle, modifiers, _KEYBOARD_PICK_RADIUS)
        else:
            super().keyPressEvent(event)
        if event.isAccepted():
            self._pointer_used = False
            self.viewport().update()

    def focusInEvent(self, event: QFocusEvent) -> None:
        # The crosshair is the map's focus indicator.
        self._pointer_used = event.reason() != Qt.FocusReason.TabFocusReason
        super().focusInEvent(event)
        self.viewport().update()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._pointer_used = True
        super().focusOutEvent(event)
        self.viewport().update()

    def draw_overlay(self, painter: QPainter) -> None:
        theme = self._state.appearance.theme
        at = self._cursor
        if self.tool == "path":
            hint = Label(_PATH_HINT, 1, False, theme.text, theme.canvas)
            hint.draw(painter, self._middle.x(), 62, [])
        if self._outline:
            self._outline.draw(painter, self.view, self.view.to_map(at.toTuple()), theme)
        if not self._pointer_used:
            arms = (QPointF(1, 0), QPointF(-1, 0), QPointF(0, 1), QPointF(0, -1))
            for colour, width in ((theme.canvas, 4), (theme.text, 2)):
                painter.setPen(QPen(QColor(colour), width))
                painter.drawLines([QLineF(at + arm * 5, at + arm * 13) for arm in arms])

    def _click(self, at: QPointF, modifiers: Modifier, pick_radius: float | None = None) -> None:
        renderer, selector, combine = (
            self.renderer,
            self.dots.selector,
            Combine.from_modifiers(modifiers),
        )
        if renderer is None:
            return
        id = renderer.dot_at(self.view, at, pick_radius)
        if (playlist := renderer.playlist_marked_at(at)) is not None:
            self._selection_state.choose(playlist)
        elif id is None and (region := renderer.region_named_at(at)) is not None:
            selector.select_region(region, combine)
        elif id is None and (part := renderer.part_named_at(at)) is not None:
            self._state.colour_state.select_class(part, combine)
        elif combine == Combine.REPLACE:
            self.dots.pick(id)
        elif id is not None:
            # Ctrl toggles, as it does in a list.
            current = self.dots.current()
            is_new = modifiers & Modifier.ControlModifier and (current is None or id not in current)
            selector.select(Selection(np.array([id])), Combine.ADD if is_new else combine)

    def _close_outline(self, at: QPointF, combine: Combine) -> None:
        outline, self._outline = self._outline, None
        self.viewport().update()
        if self.renderer and outline:
            corners = outline.corners(self.view.to_map(at.toTuple()))
            if outline.is_path:
                self.path_drawn.emit(corners)
            else:
                inside = self.renderer.cloud.in_polygon(corners)
                self.dots.selector.select(Selection(self.renderer.sheet.ids[inside]), combine)

    def _show_cursor(self, *, over_name: bool) -> None:
        usual = Qt.CursorShape.ArrowCursor if self.tool == "move" else Qt.CursorShape.CrossCursor
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if over_name else usual)


class Outline:
    """Its points are in map coordinates, so the view may move while it is drawn."""

    def __init__(self, tool: str, start: NDArray[np.float64]) -> None:
        self._is_box, self.is_path, self._points = tool == "box", tool == "path", [start]

    def add(self, point: NDArray[np.float64]) -> None:
        self._points.append(point)

    def corners(self, last: NDArray[np.float64]) -> NDArray[np.float64]:
        if not self._is_box:
            return np.array([*self._points, last])
        (left, top), (right, bottom) = self._points[0], last
        return np.array([(left, top), (right, top), (right, bottom), (left, bottom)])

    def draw(
        self, painter: QPainter, view: Viewport, last: NDArray[np.float64], theme: Theme
    ) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        positions = view.to_pixels(self.corners(last))
        if self.is_path:
            draw_trail(painter, positions, theme)
        else:
            painter.setPen(QPen(QColor(theme.text), 0, Qt.PenStyle.DashLine))
            painter.setBrush(with_opacity(theme.accent, 0.14))
            painter.drawPolygon(polygon(positions))
