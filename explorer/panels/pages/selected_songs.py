"""The page for songs or artists that are selected on the map: their genres and artists."""

from collections import Counter

import numpy as np
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QVBoxLayout, QWidget

from engine.knowledge import genre_label
from explorer.panels.pages.bars import Bar, Bars
from explorer.state import Selection, State
from explorer.widgets import button_for, column_of, plain_label, row_of, scroll_area, truncate
from explorer.wording import MODEL_WRITTEN, format_count

_MAX_GENRES, _MAX_ARTISTS = 8, 12


class SelectedSongsPage(QWidget):
    """A click on a genre narrows the selection to it, and one on an artist shows their page."""

    def __init__(self, state: State, actions: list[QAction]) -> None:
        super().__init__()
        self._state, self._song_map = state, state.song_map
        self._genres: list[str] = []
        self.title = plain_label(style="title", wrap=True, narrow=True)
        self.about = plain_label(style="faint", wrap=True, narrow=True)
        self.origin = plain_label(MODEL_WRITTEN, "small-print", wrap=True, narrow=True)
        self.add = QAction("Add to the draft", self)
        self.genres, self.artists = Bars("Genres", state), Bars("Artists", state)
        buttons = row_of(*map(button_for, (self.add, *actions)), None)
        top = column_of(self.title, self.about, self.origin, buttons)
        top.setContentsMargins(6, 0, 0, 0)
        self._sections = {}
        for chart in (self.genres, self.artists):
            heading = plain_label(f"{chart.accessibleName()}, as shares of the songs", "heading")
            heading.setContentsMargins(6, 10, 0, 0)
            self._sections[chart] = column_of(heading, chart, spacing=3)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(8, 12, 4, 0)
        layout.addWidget(top)
        charts = column_of(*self._sections.values(), QWidget(), spacing=0)
        layout.addWidget(scroll_area(charts), stretch=1)

        self.add.triggered.connect(self._add_to_draft)
        self.genres.triggered.connect(lambda row, _: self._narrow(self._genres[row]))
        self.artists.triggered.connect(
            lambda row, _: state.music_pick.show_artist(self.artists.bars[row].label)
        )
        self._song_map.selection_changed.connect(self._fill)

    def _fill(self) -> None:
        found, selection = self._song_map.map, self._song_map.selection
        if not (found and selection):
            return
        table = found.songs_of(selection.ids).table
        genres, artists = (Counter(table[name].drop_nulls()) for name in ("genre", "lead"))
        self._genres = [genre for genre, _ in genres.most_common(_MAX_GENRES)]
        self.title.setText(truncate(selection.title or "Selection", 90))
        by = f" by {format_count(len(artists), 'artist')}" * bool(artists)
        self.about.setText(format_count(len(table), "song") + by)
        self.origin.setVisible(table["popularity"].count() > 0)
        self.genres.show_bars([Bar(genre_label(g), genres[g] / len(table)) for g in self._genres])
        self.artists.show_bars(
            [Bar(name, n / len(table), link=name) for name, n in artists.most_common(_MAX_ARTISTS)]
        )
        for chart, section in self._sections.items():
            section.setVisible(bool(chart.bars))

    def _narrow(self, genre: str) -> None:
        found, selection = self._song_map.map, self._song_map.selection
        if found and selection:
            dots = found.dots_of(found.songs.table["genre"].eq_missing(genre).to_numpy())
            kept = selection.ids[np.isin(selection.ids, dots)]
            self._song_map.select(Selection(kept, genre_label(genre)))

    def _add_to_draft(self) -> None:
        self._state.draft_state.add(self._song_map.selected_tracks())
        self._state.draft_state.opened.emit()
