"""The table of songs or artists: those that are lit on their map, or else all."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QAbstractListModel, QItemSelectionModel
from PySide6.QtGui import QAction, QColor, QPainter
from PySide6.QtWidgets import (
    QAbstractItemView,
    QComboBox,
    QPushButton,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QVBoxLayout,
    QWidget,
)

from engine.arrays import Ids
from explorer.state import Appearance, Selection, State
from explorer.widgets import (
    AnyIndex,
    Role,
    button_for,
    draw_text,
    plain_label,
    plain_table,
    row_of,
    tooltip,
    truncate,
)
from explorer.wording import SongTexts, format_count, song_texts

if TYPE_CHECKING:
    from engine.songs import SongMap

ORDERS = {
    "Unsorted": ("", False),
    "Most played": ("plays", True),
    "By title": ("title", False),
    "By artist": ("lead", False),
    "By genre": ("genre", False),
    "Newest first": ("year", True),
    "Oldest first": ("year", False),
    "Slowest first": ("tempo", False),
    "Fastest first": ("tempo", True),
}
"""The field that each order sorts by, and whether it descends."""


class SongTableModel(QAbstractListModel):
    """Holds only the numbers of dots, and reads their fields as they come on screen."""

    def __init__(self) -> None:
        super().__init__()
        self._map: SongMap | None = None
        self.ids: Ids = np.empty(0, np.int64)

    def show(self, found: "SongMap | None", ids: Ids) -> None:
        self.beginResetModel()
        self._map, self.ids = found, ids
        self.endResetModel()

    def rowCount(self, parent: AnyIndex | None = None) -> int:
        return len(self.ids)

    def data(self, index: AnyIndex, role: int = 0) -> object:
        if role == Role.DisplayRole:
            return self.texts(index.row()).name
        return tooltip(*filter(None, self.texts(index.row()))) if role == Role.ToolTipRole else None

    def texts(self, row: int) -> SongTexts:
        assert self._map
        return song_texts(self._map.dots.row(int(self.ids[row]), named=True))


class _RowDelegate(QStyledItemDelegate):
    """Two lines, since five columns do not fit beside the map."""

    def __init__(self, rows: SongTableModel, appearance: Appearance) -> None:
        super().__init__(rows)
        self._rows, self._appearance = rows, appearance

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: AnyIndex) -> None:
        theme, texts, font = self._appearance.theme, self._rows.texts(index.row()), option.font
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, QColor(theme.chosen))
        line = option.rect.adjusted(6, 3, -4, -option.rect.height() // 2)
        about = " · ".join(filter(None, (texts.by, texts.genre)))
        for text, number, colour, size in (
            (texts.name, texts.year, theme.text, 1),
            (about, " · ".join(filter(None, (texts.tempo, texts.plays))), theme.faint, 0.9),
        ):
            room = line.adjusted(0, 0, -option.fontMetrics.horizontalAdvance(number) - 4, 0)
            draw_text(painter, room, text, colour, font, size)
            draw_text(painter, line, number, theme.faint, font, 0.9, right=True)
            line.translate(0, line.height())
        painter.restore()


class SongsPanel(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._song_map, self._focus, self._search = state.song_map, state.song_focus, state.search
        self._syncing = False
        """Set while the table and the state are synchronised, to stop a signal loop."""
        self.rows = SongTableModel()
        self.table = plain_table()
        self.table.setAccessibleName("Songs")
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.table.setModel(self.rows)
        self.table.setItemDelegate(_RowDelegate(self.rows, state.appearance))
        self.table.horizontalHeader().hide()
        self.table.horizontalHeader().setStretchLastSection(True)
        self.table.verticalHeader().setDefaultSectionSize(2 * self.fontMetrics().height() + 8)
        self.count = plain_label(style="strong")
        self.note = plain_label(style="faint", wrap=True, narrow=True)
        self.order = QComboBox()
        self.order.setAccessibleName("Sort by")
        self.order.addItems(list(ORDERS))
        self.select_all = QPushButton("Select all")
        self.select_all.setObjectName("small")
        self.buttons = row_of()

        layout = QVBoxLayout(self)
        layout.setContentsMargins(8, 8, 4, 4)
        for text in (self.count, self.note):
            text.setIndent(6)
        self._button_row = row_of(self.buttons, self.select_all, None)
        self._button_row.setContentsMargins(6, 0, 0, 0)
        for widget in (
            row_of(self.count, None, self.order),
            self.note,
            self._button_row,
            self.table,
        ):
            layout.addWidget(widget)

        self.order.currentIndexChanged.connect(self._refresh)
        self.select_all.clicked.connect(lambda: self._song_map.select(self._focus.lit))
        self.table.selectionModel().selectionChanged.connect(self._choose_rows)
        for signal in (
            self._song_map.changed,
            self._song_map.selection_changed,
            self._focus.changed,
        ):
            signal.connect(self._refresh)
        self._search.changed.connect(self._show_note)
        state.music_pick.changed.connect(self._show_pick)

    def add_selection_actions(self, *actions: QAction) -> None:
        layout = self.buttons.layout()
        assert layout
        for action in actions:
            layout.addWidget(button_for(action))

    def go_to_first(self) -> None:
        self.table.setFocus()
        self.table.selectRow(0)

    def _refresh(self) -> None:
        song_map, lit = self._song_map, self._focus.lit
        found, selection = song_map.map, song_map.selection
        noun = "artist" if song_map.subject == "artists" else "song"
        ids = lit.ids if lit and found else np.arange(len(found.dots) if found else 0)
        count = f"{len(ids):,} selected" if selection else format_count(len(ids), noun)
        self.count.setText(count if found else f"{noun.capitalize()}s")
        self.buttons.setVisible(selection is not None)
        self.select_all.setVisible(selection is None)
        self._button_row.setVisible(bool(lit and len(ids)))
        # Selecting rows in this table must not narrow the table to those rows.
        if self._syncing:
            return
        self._show_note()
        self.rows.show(found, self._sorted(ids))
        self.table.scrollToTop()

    def _show_note(self) -> None:
        error, lit, found = self._search.song_error, self._focus.lit, self._song_map.map
        notes = [error.cause if error else lit.title if lit else self._song_map.scope.title]
        notes += ["There are too many songs to map them all."] * bool(found and found.is_sample)
        self.note.setText("\n".join(truncate(note, 90) for note in notes if note))
        self.note.setVisible(any(notes))

    def _sorted(self, ids: Ids) -> Ids:
        """Unknown values come last."""
        found, (field, descending) = self._song_map.map, ORDERS[self.order.currentText()]
        if found is None or not field:
            return ids
        values = found.dots["lead" if (found.of, field) == ("artists", "title") else field][ids]
        keys = values if values.dtype.is_numeric() else values.str.to_lowercase()
        return ids[keys.arg_sort(descending=descending, nulls_last=True).to_numpy()]

    def _choose_rows(self) -> None:
        ranges = self.table.selectionModel().selection()
        if self._syncing or ranges.isEmpty():
            return
        mask = np.zeros(len(self.rows.ids), bool)
        for number in range(ranges.count()):
            mask[ranges.at(number).top() : ranges.at(number).bottom() + 1] = True
        ids, song_map, self._syncing = self.rows.ids[mask], self._song_map, True
        try:
            if len(ids) > 1:
                song_map.select(Selection(ids))
            else:
                if song_map.selection and ids[0] not in song_map.selection.ids:
                    song_map.select(None)
                song_map.pick(int(ids[0]))
                song_map.reveal_requested.emit(ids)
        finally:
            self._syncing = False

    def _show_pick(self) -> None:
        if self._syncing:
            return
        picked, self._syncing = self._song_map.picked_dots(), True
        self.table.clearSelection()
        for row in np.flatnonzero(np.isin(self.rows.ids, picked))[:1].tolist():
            flags, index = QItemSelectionModel.SelectionFlag, self.rows.index(row, 0)
            self.table.selectionModel().setCurrentIndex(index, flags.Select | flags.Rows)
            self.table.scrollTo(index)
        self._syncing = False
