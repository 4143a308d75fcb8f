"""Tabs that set models side by side: their scores, two charts, and the pick's neighbours."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QTableView, QTabWidget

from engine.errors import PlayscapeError
from engine.evaluation import Scorecard, scorecard_table
from engine.model import folders, open_model
from explorer.charts import OrderLineChart, TaskBarChart, save_charts
from explorer.state import NEIGHBOURS, State
from explorer.widgets import column_of, plain_label, plain_table, scroll_area, truncate
from explorer.wording import percent, score_rows, scores_caption

_NO_SCORES = (
    "Select models above and choose Evaluate."
    " Each is trained again without some playlists, and tested on those."
)


class ModelTabs(QTabWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._models: Sequence[folders.ModelInfo] = ()
        self.cards: list[Scorecard] = []
        self.scores, self.neighbours = QStandardItemModel(self), QStandardItemModel(self)
        self._about_scores, self._about_neighbours = (
            plain_label(style="faint", wrap=True) for _ in range(2)
        )
        self._tables = [_table(self.scores), _table(self.neighbours)]
        self._charts = [scroll_area(plain_label()) for _ in range(2)]
        self.addTab(column_of(self._about_scores, self._tables[0]), "Scores")
        self.addTab(self._charts[0], "Tasks")
        self.addTab(self._charts[1], "Order")
        self.addTab(column_of(self._about_neighbours, self._tables[1]), "Neighbours")
        self.currentChanged.connect(self._show_neighbours)
        state.selection_state.pick_changed.connect(self._show_neighbours)

    def show_models(self, models: Sequence[folders.ModelInfo]) -> None:
        library, theme = self._state.session.library, self._state.appearance.theme
        self._models, self.cards = models, []
        for info in models:
            with suppress(OSError, ValueError, TypeError, KeyError):
                card = Scorecard.open(folders.folder_of(library, info.id) / folders.SCORECARD)
                self.cards.append(replace(card, name=f"{info.id}. {info.name}"))
        self._about_scores.setText(scores_caption(self.cards) if self.cards else _NO_SCORES)
        _fill_table(self._tables[0], self.scores, *score_rows(self.cards, separator="\n"))
        for area, charts in zip(self._charts, (TaskBarChart, OrderLineChart), strict=True):
            area.setWidget(
                charts(self.cards, theme)
                if self.cards
                else plain_label(_NO_SCORES, "faint", wrap=True)
            )
        self._show_neighbours()

    def save_report(self, file: Path) -> None:
        from engine.analysis import save_table  # polars and Arrow are slow to import

        if file.suffix.lower() == ".png":
            theme = self._state.appearance.theme
            save_charts([TaskBarChart(self.cards, theme), OrderLineChart(self.cards, theme)], file)
        else:
            save_table(scorecard_table(self.cards), file)

    def _show_neighbours(self) -> None:
        if not self._tables[1].isVisible():
            return
        pick, columns = self._state.selection_state.pick, {}
        for info in self._models if pick else ():
            with suppress(PlayscapeError):
                model = open_model(self._state.session.library, info.id, follow=False)
                columns[f"{info.id}. {info.name}"] = (
                    model.neighbours(pick.playlist, NEIGHBOURS) if pick else []
                )
        per_model = [{n.playlist for n in found} for found in columns.values()]
        marks = dict.fromkeys(set.intersection(*per_model) if len(columns) > 1 else (), "● ")
        cells = [
            [f"{marks.get(n.playlist, '')}{percent(n.score)}  {n.playlist.label}" for n in found]
            for found in columns.values()
        ]
        _fill_table(
            self._tables[1], self.neighbours, list(columns), list(zip_longest(*cells, fillvalue=""))
        )
        self._about_neighbours.setText(
            f"Of “{truncate(pick.playlist.label, 60)}”. ● marks those that every model finds."
            if pick
            else "Pick a playlist on the map to see each model's neighbours for it."
        )


def _table(rows: QStandardItemModel) -> QTableView:
    table = plain_table()
    table.setModel(rows)
    table.setEditTriggers(table.EditTrigger.NoEditTriggers)
    table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
    return table


def _fill_table(
    table: QTableView,
    model: QStandardItemModel,
    header: Sequence[str],
    rows: Sequence[Sequence[str]],
) -> None:
    model.clear()
    titles = ["\n".join(truncate(line, 24) for line in title.split("\n")) for title in header]
    model.setHorizontalHeaderLabels(titles if rows else [])
    for row in rows:
        model.appendRow([QStandardItem(truncate(cell, 120)) for cell in row])
    table.resizeColumnsToContents()
