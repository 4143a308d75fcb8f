"""The map widget. It shows the open sheet, and follows the selection and the search."""

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, QTimer, Signal
from PySide6.QtGui import QPainter

from engine.analysis import top_artists
from engine.arrays import Points, even_sample
from explorer.map.camera import Camera
from explorer.map.draft_mark import DraftMarker
from explorer.map.hover import HoverCard, Ring
from explorer.map.preview import Preview
from explorer.map.renderer import MapRenderer
from explorer.state import State
from explorer.wording import format_count


class MapView(Camera):
    own_changed = Signal()

    def __init__(self, state: State) -> None:
        super().__init__()
        self.setAccessibleName("Map")
        self._state = state
        self.renderer: MapRenderer | None = None
        self.preview = Preview(self.viewport(), state.appearance)
        self._ring, self.hover = Ring(self), HoverCard(self)
        self.draft_mark = DraftMarker(self.viewport(), state)
        self._hovered_id: int | None = None
        self._is_inset = False
        # While the user types, the list updates on each key and the map only after a pause.
        self._debounce = QTimer(self, singleShot=True, interval=80)

        self._debounce.timeout.connect(self.update_highlight)
        state.search.changed.connect(self._debounce.start)
        state.colour_state.changed.connect(self._show_sheet)
        state.selection_state.pick_changed.connect(self._show_pick)
        state.selection_state.selection_changed.connect(self.update_highlight)
        state.selection_state.hovered.connect(self._show_ring)
        state.selection_state.reveal_requested.connect(self._reveal_selection)
        state.comparison_state.changed.connect(self._show_trails)
        state.draft_state.opened.connect(self._reveal_draft)
        state.session.notes_changed.connect(self._mark_own)
        state.session.library_switched.connect(self._show_sheet)
        state.session.library_switched.connect(self.show_whole)
        self.box.sigRangeChanged.connect(self.clear_hover)

    def show_preview(self, xy: Points) -> None:
        """Shows a layout in progress, unless there is a finished map to show."""
        if self.renderer is None:
            self.set_extent(xy)
            self.preview.show(xy)

    def _show_sheet(self) -> None:
        state, previous = self._state, self.renderer
        atlas, sheet, theme = state.session.atlas, state.session.sheet, state.appearance.theme
        self.viewport().update()
        if not (atlas and sheet and state.colour_state.colouring):
            self.renderer = None
            self.clear_hover()
            return
        if not (previous and previous.sheet is sheet and previous.theme is theme):
            self.renderer = MapRenderer(atlas, sheet, theme)
            # Models' maps are aligned, so the view stays where it is from one model to the next.
            is_inset = sheet is not atlas.sheet
            was_inset, self._is_inset = self._is_inset, is_inset
            same_sheet = previous and previous.sheet is sheet
            self.set_extent(sheet.xy, reset_view=(is_inset or was_inset) and not same_sheet)
            self.clear_hover()
            self._show_pick()
            self._show_trails()
            self.own_changed.emit()
        assert self.renderer
        self.renderer.set_colouring(
            state.colour_state.colouring, by_region=state.colour_state.kind == "region"
        )
        self.update_highlight()

    def update_highlight(self) -> None:
        """Highlights the selection, or else the search's matches, and fades the rest."""
        state = self._state
        self._debounce.stop()
        if self.renderer:
            answer, selection = state.search.answer, state.selection_state.selection
            # Similarity colours the rest of the map by the selection, so the rest must not fade.
            if selection and state.colour_state.kind != "similarity":
                self.renderer.highlight(selection.ids, state.selection_state.region)
            else:
                self.renderer.highlight(answer.everything if answer and not selection else None)
            self.viewport().update()

    def _show_pick(self) -> None:
        pick = self._state.selection_state.pick
        if self.renderer:
            neighbours = (n.neighbour.playlist for n in pick.neighbours or ()) if pick else ()
            playlists = [pick.playlist, *neighbours] if pick else []
            self.renderer.set_pick(np.array([playlist.id for playlist in playlists], np.int64))
            self.viewport().update()

    def _show_trails(self) -> None:
        if self.renderer:
            sides = self._state.comparison_state.sides
            self.renderer.set_trails(
                [
                    (s.name, s.trajectory.trail)
                    for s in sides
                    if s.trajectory and len(s.trajectory.trail)
                ]
            )
            self.viewport().update()

    def _mark_own(self) -> None:
        if self.renderer:
            self.renderer.mark_own()
            self.own_changed.emit()
            self.viewport().update()

    def _reveal_selection(self) -> None:
        selection = self._state.selection_state.selection
        if self.renderer and len(self.renderer.picked_points):
            self.reveal(self.renderer.picked_points)
        elif self.renderer and selection:
            self.bring_into_view(
                self.renderer.points_of(selection.ids[even_sample(len(selection.ids), 5000)])
            )

    def _reveal_draft(self) -> None:
        if self.renderer and not self._is_inset:
            self.bring_into_view(self.draft_mark.points)

    def _show_ring(self, id: int | None) -> None:
        self._hovered_id = id
        self._ring.hide()
        if self.renderer and id is not None:
            for position in self.view.to_pixels(self.renderer.points_of(np.array([id]))).tolist():
                self._ring.show_around(QPointF(*position).toPoint())

    def clear_hover(self) -> None:
        self._show_ring(None)
        self.hover.hide()

    def drawBackground(self, painter: QPainter, _: QRectF) -> None:
        painter.save()
        painter.resetTransform()
        (self.renderer or self.preview).draw(painter, self.view)
        if self.renderer:
            self.draft_mark.draw(painter, self.view, self.renderer.occupied)
        self.draw_overlay(painter)
        painter.restore()

    def draw_overlay(self, painter: QPainter) -> None:
        """A hook for drawing on top of the cached frame."""

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self.clear_hover()

    def hover_at(self, point: QPointF) -> None:
        library = self._state.session.library
        id = self.renderer.playlist_at(self.view, point) if self.renderer else None
        if id is None:
            self.hover.hide()
        else:
            if id != self._hovered_id or self.hover.isHidden():
                [playlist] = library.playlists([id])
                artists = ", ".join(top_artists(library, id))
                self.hover.describe(playlist.label, artists, format_count(playlist.length, "track"))
            self.hover.show_beside(point.toPoint())
        if id != self._hovered_id:
            self._show_ring(id)
