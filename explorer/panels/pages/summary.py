"""Charts that summarise the selection. A click on a bar narrows it to that bar's playlists."""

from functools import partial

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QVBoxLayout, QWidget

from engine.analysis import SUMMARY_SAMPLE, Summary, playlists_with, summarise
from engine.knowledge import UNKNOWN
from engine.query import Term, compile_filter
from explorer.colourings import LENGTH_EDGES, genre_colours, range_labels
from explorer.panels.links import link_of
from explorer.panels.pages.bars import Bar, Bars
from explorer.state import Combine, Selection, State
from explorer.widgets import button_for, column_of, plain_label, row_of, scroll_area, truncate
from explorer.wording import format_count

_CHARTS = {
    "genre": "Genres, as shares of the tracks",
    "artist": "Distinctive artists, and who has them",
    "track": "Distinctive tracks",
    "length": "Lengths",
}
_MAX_GENRES = 6


class SummaryPanel(QWidget):
    def __init__(self, state: State, actions: list[list[QAction]], region_only: QAction) -> None:
        """`actions` are the rows of buttons. That of `region_only` shows only for a region."""
        super().__init__()
        self._state = state
        self.summary: Summary | None = None
        self.title = plain_label(style="title", wrap=True, narrow=True)
        self.about = plain_label(style="faint", wrap=True, narrow=True)
        buttons = {action: button_for(action) for row in actions for action in row}
        self._region_button = buttons[region_only]
        rows = (row_of(*map(buttons.get, row), None) for row in actions)
        top = column_of(self.title, self.about, *rows)
        top.setContentsMargins(6, 0, 0, 0)
        self.charts = {kind: Bars(title, state) for kind, title in _CHARTS.items()}
        self._sections = {}
        for kind, chart in self.charts.items():
            heading = plain_label(_CHARTS[kind], "heading", narrow=True)
            heading.setContentsMargins(6, 10, 0, 0)
            self._sections[kind] = column_of(heading, chart, spacing=3)
            chart.triggered.connect(partial(self._narrow, kind))
        layout = QVBoxLayout(self)
        layout.setContentsMargins(8, 12, 4, 0)
        layout.addWidget(top)
        layout.addWidget(
            scroll_area(column_of(*self._sections.values(), QWidget(), spacing=0)), stretch=1
        )

        # The map shows a new selection first, and the summary follows.
        self._fill_timer = QTimer(self, singleShot=True, interval=20)
        self._fill_timer.timeout.connect(self.fill)
        state.session.closing.connect(self._fill_timer.stop)
        for signal in (
            state.selection_state.selection_changed,
            state.session.sheet_changed,
            state.appearance.changed,
        ):
            signal.connect(self._fill_timer.start)

    def _rows(self) -> NDArray[np.intp]:
        atlas, selection = self._state.session.atlas, self._state.selection_state.selection
        return atlas.rows_among(selection.ids) if atlas and selection else np.empty(0, np.intp)

    def fill(self) -> None:
        self._fill_timer.stop()
        atlas, selection = self._state.session.atlas, self._state.selection_state.selection
        rows = self._rows()
        self.summary = summarise(atlas, atlas.ids[rows]) if atlas and len(rows) else None
        self.title.setText(truncate(selection.title or "Selection", 90) if selection else "")
        self.about.setText(format_count(len(selection.ids), "playlist") if selection else "")
        self._region_button.setVisible(self._state.selection_state.region is not None)
        bars: dict[str, list[Bar]] = {kind: [] for kind in _CHARTS}
        if atlas and (summary := self.summary):
            typical = format_count(int(np.median(summary.lengths)), "track")
            sampled = (
                f" Artists and tracks are from a sample of {SUMMARY_SAMPLE}." * summary.sampled
            )
            self.about.setText(f"{self.about.text()}, typically of {typical}.{sampled}")
            theme = self._state.appearance.theme
            known = [
                genre
                for genre in summary.genres
                if genre != UNKNOWN and summary.genres[genre] >= 0.005
            ][:_MAX_GENRES]
            colours = genre_colours(atlas, theme, known)
            shown = [*known, UNKNOWN] if known else []
            bars["genre"] = [
                Bar(g, summary.genres[g], colours[g]) for g in shown if g in summary.genres
            ]
            for kind, items in (("artist", summary.artists), ("track", summary.tracks)):
                bars[kind] = [
                    Bar(item.name, item.share, aside=item.artist, link=link_of(atlas.library, item))
                    for item in items
                ]
            counts = np.bincount(np.digitize(summary.lengths, LENGTH_EDGES))
            steps = zip(range_labels(LENGTH_EDGES, "tracks"), counts / counts.sum(), strict=False)
            bars["length"] = [Bar(label, share) for label, share in steps][
                int(np.flatnonzero(counts)[0]) :
            ]
        for kind, chart in self.charts.items():
            chart.show_bars(bars[kind])
            self._sections[kind].setVisible(bool(bars[kind]))

    def _narrow(self, kind: str, row: int, keys: Qt.KeyboardModifier) -> None:
        atlas, bar, rows = self._state.session.atlas, self.charts[kind].bars[row], self._rows()
        if not (atlas and self.summary):
            return
        if kind == "length":
            step = range_labels(LENGTH_EDGES, "tracks").index(bar.label)
            mask = np.digitize(atlas.traits.length[rows], LENGTH_EDGES) == step
        elif kind == "genre":
            mask = compile_filter(atlas, Term(kind, bar.label)).mask[rows]
        else:
            item = (self.summary.artists if kind == "artist" else self.summary.tracks)[row]
            mask = playlists_with(atlas, item)[rows]
        if Combine.from_modifiers(keys) == Combine.SUBTRACT:
            mask = ~mask
        if mask.any():
            self._state.selection_state.select(Selection(atlas.ids[rows[mask]]))
