"""The map widget. It shows playlists, songs or artists, and follows the selection and search."""

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, QTimer, Signal
from PySide6.QtGui import QPainter

from engine.arrays import Ids, Points, even_sample
from explorer.map.camera import Camera
from explorer.map.dots import Dots, PlaylistDots, SongDots
from explorer.map.draft_mark import DraftMarker
from explorer.map.hover import HoverCard, Ring
from explorer.map.preview import Preview
from explorer.map.renderer import MapRenderer
from explorer.state import State

_HEADROOM = 0.16


class MapView(Camera):
    own_changed = Signal()

    def __init__(self, state: State) -> None:
        super().__init__()
        self.setAccessibleName("Map")
        self._state = state
        self._playlists, self._songs = PlaylistDots(state), SongDots(state)
        self.dots: Dots = self._playlists
        """What the dots on screen stand for."""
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
        state.selection_state.hovered.connect(self._ring_playlist)
        state.selection_state.pick_changed.connect(self._mark_picked_playlist)
        state.music_pick.changed.connect(self._show_pick)
        state.song_focus.changed.connect(self.update_highlight)
        state.song_map.reveal_requested.connect(self._reveal_dots)
        state.selection_state.reveal_requested.connect(self._reveal_selection)
        state.comparison_state.changed.connect(self._mark)
        state.draft_state.opened.connect(self._reveal_draft)
        state.session.notes_changed.connect(self._mark)
        state.session.library_switched.connect(self._show_sheet)
        state.session.library_switched.connect(self.show_whole)
        self.box.sigRangeChanged.connect(self.clear_hover)

    def show_preview(self, xy: Points) -> None:
        """Shows a layout in progress, unless there is a finished map to show."""
        if self.renderer is None and self.dots is self._playlists:
            self.set_extent(xy)
            self.preview.show(xy)

    def _show_sheet(self) -> None:
        state, previous = self._state, self.renderer
        self.dots = self._songs if state.song_map.is_shown else self._playlists
        atlas, sheet, theme = state.session.atlas, self.dots.sheet, state.appearance.theme
        colouring = state.colour_state.colouring
        self.viewport().update()
        if state.song_map.is_shown:
            self.preview.clear()
        if not (sheet and colouring):
            self.renderer = None
            self.clear_hover()
            self.own_changed.emit()
            return
        if not (previous and previous.sheet is sheet and previous.theme is theme):
            self.renderer = MapRenderer(sheet, theme, self.dots.names)
            # Models' maps are aligned, so the view stays where it is from one model to the next.
            is_inset = not (atlas and sheet is atlas.sheet)
            was_inset, self._is_inset = self._is_inset, is_inset
            same_sheet = previous and previous.sheet is sheet
            reset_view = (is_inset or was_inset) and not same_sheet
            # A map of songs has islands at its very edge, which the buttons above it would hide.
            headroom = _HEADROOM * state.song_map.is_shown
            self.set_extent(sheet.xy, reset_view=reset_view, headroom=headroom)
            self.clear_hover()
            self._show_pick()
        assert self.renderer
        self.renderer.set_colouring(colouring, by_region=state.colour_state.kind == "region")
        self._mark()
        self.update_highlight()

    @property
    def _is_current(self) -> bool:
        """False for a moment while the map changes, since the states report that one by one."""
        is_songs = self.dots is self._songs
        shows = self.renderer is not None and self.renderer.sheet is self.dots.sheet
        return shows and is_songs == self._state.song_map.is_shown

    def update_highlight(self) -> None:
        """Highlights the selection, or else the search's matches, and fades the rest."""
        self._debounce.stop()
        if self.renderer and self._is_current:
            self.renderer.highlight(*self.dots.highlighted())
            self.viewport().update()

    def _show_pick(self) -> None:
        if self.renderer and self._is_current:
            self.renderer.set_pick(*self.dots.picked())
            self.viewport().update()

    def _mark(self) -> None:
        if self.renderer and self._is_current:
            self.dots.mark(self.renderer)
            self.own_changed.emit()
            self.viewport().update()

    def _mark_picked_playlist(self) -> None:
        if self.dots is self._songs:
            self._mark()

    def _reveal_selection(self) -> None:
        lit = self._state.song_focus.lit
        if self.dots is self._songs:
            self._reveal_dots(lit.ids if lit else self.dots.picked()[0])
        elif self.renderer and len(self.renderer.picked_points):
            self.reveal(self.renderer.picked_points)
        elif selection := self._state.selection_state.selection:
            self._reveal_dots(selection.ids)

    def _reveal_dots(self, ids: Ids) -> None:
        if self.renderer:
            self.bring_into_view(self.renderer.points_of(ids[even_sample(len(ids), 5000)]))

    def _reveal_draft(self) -> None:
        if self.renderer and not self._is_inset:
            self.bring_into_view(self.draft_mark.points)

    def _ring_playlist(self, id: int | None) -> None:
        if self.dots is self._playlists:
            self._show_ring(id)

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
        renderer = self.renderer
        marked = renderer.playlist_marked_at(point) if renderer else None
        id = renderer.dot_at(self.view, point) if renderer and marked is None else None
        if marked is not None:
            self.hover.describe(*self._playlists.describe(marked))
        elif id is not None and (id != self._hovered_id or self.hover.isHidden()):
            self.hover.describe(*self.dots.describe(id))
        if id is None and marked is None:
            self.hover.hide()
        else:
            self.hover.show_beside(point.toPoint())
        if id != self._hovered_id:
            self._show_ring(id)
