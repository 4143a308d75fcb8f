"""The comparison panel: similarity, each side's genres, and shared and distinctive music."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from string import ascii_uppercase as letters

from PySide6.QtGui import QColor, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QHeaderView, QPushButton, QSizePolicy, QWidget

from engine.analysis import SummaryItem, genre_mix
from explorer.colourings import genre_colours
from explorer.panels.heat_map import HeatMap
from explorer.panels.links import CellLinks, Link, LinkActions, link_of
from explorer.panels.strips import GenreStrip
from explorer.state import ComparisonSide, State
from explorer.widgets import column_of, plain_label, plain_table, row_of, scroll_area, truncate
from explorer.wording import overlap_summary

_NO_SIDES = "Pick a playlist or select several, and choose Compare."
_ONE_SIDE = "Pick or select something else, and choose Compare."


class ComparisonPanel(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state, self._comparing = state, state.comparison_state
        self.verdict = plain_label(style="title", wrap=True, narrow=True)
        self.shared = plain_label(style="faint", wrap=True, narrow=True)
        self.close_button = _small_button("Close")
        self._sides = scroll_area(QWidget())
        self.pairs, self.lists = QComboBox(), QComboBox()
        self.pairs.setAccessibleName("Pair")
        self.lists.setAccessibleName("List")
        for box in (self.pairs, self.lists):
            box.setSizeAdjustPolicy(
                QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
            )
        self.heat_map = HeatMap(state.appearance)
        self.items = QStandardItemModel(self)
        self.item_table = table = plain_table()
        table.setAccessibleName("Shared and distinctive")
        table.setModel(self.items)
        table.setEditTriggers(table.EditTrigger.NoEditTriggers)
        table.horizontalHeader().hide()
        table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self._lists: list[tuple[str, Sequence[SummaryItem]]] = []
        self._links = LinkActions(table, state, lambda row: self._link_at(row, 0))
        CellLinks(table, state, self._link_at)

        self._pair_column = column_of(self.pairs, self.heat_map)
        self._list_column = column_of(self.lists, table)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(14, 10, 10, 6)
        layout.setSpacing(18)
        layout.addWidget(column_of(self.verdict, self.shared, self._sides), stretch=5)
        layout.addWidget(self._pair_column, stretch=3)
        layout.addWidget(self._list_column, stretch=3)
        layout.addWidget(column_of(self.close_button, QWidget()))

        self.close_button.clicked.connect(self._comparing.clear)
        self.pairs.activated.connect(self._show_pair)
        self.lists.activated.connect(self._show_list)
        self._comparing.changed.connect(self._refresh)
        state.appearance.changed.connect(self._refresh)
        self._refresh()

    def table(self) -> dict[str, list[object]]:
        """Every list, for saving."""
        rows = [(title, item) for title, items in self._lists for item in items]
        return {
            "list": [title for title, _ in rows],
            "name": [item.name for _, item in rows],
            "artist": [item.artist for _, item in rows],
            "share": [item.share for _, item in rows],
        }

    def _refresh(self) -> None:
        atlas, sides = self._state.session.atlas, self._comparing.sides
        result = self._comparing.result
        self._pair_column.setVisible(result is not None)
        self._list_column.setVisible(result is not None)
        self._sides.setVisible(bool(sides))
        self.verdict.setText("Compare")
        self.shared.setText(_ONE_SIDE if sides else _NO_SIDES)
        if not (atlas and sides):
            return
        mixes = [genre_mix(atlas, atlas.rows_of(side.ids)) for side in sides]
        overall = sum(map(Counter, mixes), Counter[str]())
        colours = genre_colours(
            atlas, self._state.appearance.theme, [g for g, _ in overall.most_common()]
        )
        rows = (
            self._side_widget(number, side, mixes[number], colours)
            for number, side in enumerate(sides)
        )
        # The button whose signal is being handled may be among the old rows.
        self._sides.takeWidget().deleteLater()
        self._sides.setWidget(column_of(*rows, QWidget(), spacing=8))
        if result:
            self.shared.setText(overlap_summary(result))
            self.pairs.clear()
            self.pairs.setVisible(len(sides) > 2)
            for pair in result.likeness:
                self.pairs.addItem(f"{letters[pair.first]} ↓ and {letters[pair.second]} →: {pair}")
            self._lists = [
                ("Shared tracks", result.shared_tracks),
                ("Shared artists", result.shared_artists),
            ]
            for letter, side, distinctive in zip(letters, sides, result.sides, strict=False):
                adverb = "only" if len(side.ids) == 1 else "mostly"
                self._lists += [
                    (f"Tracks {adverb} in {letter}", distinctive.tracks),
                    (f"Artists {adverb} in {letter}", distinctive.artists),
                ]
            self.lists.clear()
            self.lists.addItems([title for title, _ in self._lists])
            self.lists.setCurrentIndex(
                0 if result.shared_tracks else 1 if result.shared_artists else 3
            )
            self._show_pair()
            self._show_list()

    def _side_widget(
        self,
        number: int,
        side: ComparisonSide,
        mix: Mapping[str, float],
        colours: Mapping[str, str],
    ) -> QWidget:
        remove, appearance = _small_button("Remove"), self._state.appearance
        remove.clicked.connect(partial(self._comparing.remove, number))
        unordered = " (in no real order)" * bool(side.trajectory and not side.trajectory.ordered)
        name = f"{letters[number]}  {truncate(side.name, 60)}{unordered}"
        heading = row_of(plain_label(name, "strong", wrap=True, narrow=True), remove)
        strips = [GenreStrip(appearance)]
        strips[0].show_shares(mix, colours)
        if side.trajectory and side.trajectory.ordered:
            strips.append(GenreStrip(appearance))
            strips[1].show_tracks(
                side.trajectory.genres, colours, self._state.session.library.tracks(side.ids[0])
            )
        return column_of(heading, *strips, spacing=3)

    def _show_pair(self) -> None:
        atlas, result = self._state.session.atlas, self._comparing.result
        if atlas and result:
            pair = result.likeness[self.pairs.currentIndex()]
            prefix = f"{letters[pair.first]} and {letters[pair.second]}: " * (len(result.sides) > 2)
            self.verdict.setText(f"{prefix}{pair}")
            first, second = result.sides[pair.first].ids, result.sides[pair.second].ids
            self.heat_map.setVisible(has_tracks := len(first) == len(second) == 1)
            self._pair_column.setVisible(has_tracks or len(result.sides) > 2)
            if has_tracks:
                self.heat_map.show_pair(atlas, int(first[0]), int(second[0]))

    def _link_at(self, row: int, column: int) -> Link:
        item = self._lists[self.lists.currentIndex()][1][row]
        return item.artist if column else link_of(self._state.session.library, item)

    def _show_list(self) -> None:
        theme = self._state.appearance.theme
        self.items.clear()
        for item in self._lists[self.lists.currentIndex()][1]:
            cells = [QStandardItem(truncate(text)) for text in (item.name, item.artist) if text]
            cells[-1].setForeground(QColor(theme.faint if item.artist else theme.text))
            self.items.appendRow(cells)


def _small_button(text: str) -> QPushButton:
    button = QPushButton(text)
    button.setObjectName("small")
    button.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
    return button
