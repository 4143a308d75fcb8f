"""The right-hand panel, which shows one page at a time, and its page for a playlist."""

from collections import Counter

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QSplitter, QStackedWidget, QWidget

from engine.arrays import indices_in
from engine.knowledge import UNKNOWN
from engine.library import Track, ids_of
from engine.model import coverage
from explorer.colourings import genre_colours
from explorer.panels.pages.music import MusicPage
from explorer.panels.pages.neighbours import NeighbourList
from explorer.panels.pages.selected_songs import SelectedSongsPage
from explorer.panels.pages.summary import SummaryPanel
from explorer.panels.strips import GenreStrip
from explorer.panels.track_table import TrackTable
from explorer.state import Pick, SearchedArtist, State
from explorer.widgets import (
    button_for,
    column_of,
    plain_label,
    row_of,
    truncate,
)
from explorer.wording import NO_NEIGHBOURS, format_count, percent

_EMPTY_HINT = (
    "Click a playlist, a song or an artist to see what is like it,"
    " or a region's name to see what it holds."
    "\n\nDrag to move, and scroll or pinch to zoom. Hold Shift and drag to select."
)


class DetailsPanel(QStackedWidget):
    def __init__(
        self,
        state: State,
        actions: list[list[QAction]],
        summary: SummaryPanel,
        on_songs: list[QAction],
    ) -> None:
        """`actions` are the rows of buttons for the pick, and `on_songs` those for selected songs.

        `summary` is the page for selected playlists.
        """
        super().__init__()
        self._state, appearance = state, state.appearance
        self.title = plain_label(style="title", wrap=True, narrow=True)
        self.about = plain_label(style="faint", wrap=True, narrow=True)
        self.known = plain_label(style="faint", wrap=True, narrow=True)
        self.note = plain_label(style="faint", wrap=True)
        for label in (self.title, self.about):
            label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.note.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.strip = GenreStrip(appearance)
        self.fold = QCheckBox("Fold near-duplicates")
        self.fold.setChecked(state.selection_state.folds)
        self.neighbours = NeighbourList(state.selection_state, appearance)
        self.summary = summary
        self.tracks = TrackTable(state, "Tracks")

        heading = row_of(plain_label("Neighbours", "heading"), None, self.fold)
        halves = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        self._upper = upper = _section(heading, self.note, self.neighbours)
        halves.addWidget(upper)
        halves.addWidget(
            _section(
                row_of(
                    plain_label("Tracks", "heading"),
                    None,
                    plain_label("Click to open, double-click to listen", "faint"),
                ),
                self.tracks.view,
            )
        )
        halves.setSizes([550, 450])
        # The tab order follows the stacking order, which a splitter reverses.
        upper.lower()
        buttons = column_of(*(row_of(*map(button_for, row), None) for row in actions))
        page = _section(column_of(self.title, self.about, self.known, self.strip, buttons), halves)
        page.setContentsMargins(8, 10, 4, 0)
        empty_hint = plain_label(_EMPTY_HINT, "faint", wrap=True)
        empty_hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        empty_hint.setMargin(28)
        self._empty_page, self._playlist_page, self.music = empty_hint, page, MusicPage(state)
        self.selected_songs = SelectedSongsPage(state, on_songs)
        for each in (empty_hint, page, self.summary, self.music, self.selected_songs):
            self.addWidget(each)
        self.fold.toggled.connect(state.selection_state.set_folding)
        state.selection_state.pick_changed.connect(self._fill)
        state.selection_state.changed.connect(self._switch_page)
        state.song_map.selection_changed.connect(self._switch_page)
        state.session.sheet_changed.connect(self._fill)
        appearance.changed.connect(self._fill)

        self._shown_music: Track | str | None = None
        self._searched = SearchedArtist(state.session, state.search, state.selection_state)
        self._searched.changed.connect(self._switch_page)
        for signal in (state.session.atlas_changed, state.session.library_changed):
            signal.connect(self._reload_music)

    def _switch_page(self) -> None:
        selection_state = self._state.selection_state
        pick, selection = selection_state.pick, selection_state.selection
        songs = self._state.song_map.selection
        music = selection_state.music or (
            None if songs or pick or selection else self._searched.name
        )
        if music and music != self._shown_music:
            self.music.show_music(music)
        self._shown_music = music
        pages = (
            (music, self.music),
            (songs, self.selected_songs),
            (pick, self._playlist_page),
            (selection, self.summary),
        )
        self.setCurrentWidget(next((page for shown, page in pages if shown), self._empty_page))

    def _reload_music(self) -> None:
        self._shown_music = None
        self._switch_page()

    def _fill(self) -> None:
        pick = self._state.selection_state.pick
        self.tracks.show(pick.tracks if pick else [])
        if pick is None:
            return
        playlist = pick.playlist
        self.title.setText(truncate(playlist.label, 90))
        self.about.setText(
            " · ".join(
                [format_count(playlist.length, "track"), *self._show_genres(pick), playlist.source]
            )
        )
        sheet = self._state.session.sheet
        if sheet and pick.neighbours is not None and indices_in(sheet.ids, ids_of(playlist))[0] < 0:
            self.about.setText(f"{self.about.text()} · not on this map")
        self._show_coverage(pick)
        self.note.setText(self._no_neighbours_text(pick))
        self.note.setVisible(not pick.neighbours)
        self.neighbours.setVisible(bool(pick.neighbours))
        # With no neighbours, the tracks take the room.
        lines = 1000 if pick.neighbours else 6
        self._upper.setMaximumHeight(lines * self.fontMetrics().height())

    def _show_coverage(self, pick: Pick) -> None:
        """Shows how much of the playlist the model knows, if it was added after training."""
        model, id = self._state.session.model, pick.playlist.id
        self.known.hide()
        if model and id and pick.neighbours is not None and id in model.newcomer_ids:
            known = coverage(model, id)
            self.known.setText(
                f"The model knows {percent(known.tracks)} of its tracks"
                + f" and {percent(known.artists)} of their artists" * bool(known.artists)
                + "."
            )
            self.known.show()

    def _show_genres(self, pick: Pick) -> list[str]:
        """Fills the genre strip. Returns the two main genres, for the line above it."""
        atlas, id = self._state.session.atlas, pick.playlist.id
        if not (atlas and id and pick.neighbours is not None):
            self.strip.hide()
            return []
        genres = [atlas.genres[genre] for genre in atlas.genres_of_tracks(id)]
        known = [pair for pair in Counter(genres).most_common() if pair[0] != UNKNOWN]
        colours = genre_colours(atlas, self._state.appearance.theme, [genre for genre, _ in known])
        self.strip.show_tracks(genres, colours, pick.tracks)
        self.strip.setVisible(bool(known))
        return [f"{percent(count / len(genres))} {genre}" for genre, count in known[:2]]

    def _no_neighbours_text(self, pick: Pick) -> str:
        return "It is not on a map yet." if pick.neighbours is None else f"None. {NO_NEIGHBOURS}"


def _section(heading: QWidget, *widgets: QWidget) -> QWidget:
    for text in (heading, *widgets[:-1]):
        text.setContentsMargins(6, 0, 6, 0)
    section = column_of(heading, *widgets)
    section.setContentsMargins(0, 10, 0, 0)
    return section
