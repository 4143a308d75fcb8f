"""The table of playlists: those that are selected, or else those that match, or else all."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QAbstractTableModel, QItemSelectionModel, Qt
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QPushButton, QVBoxLayout, QWidget

from engine.arrays import Ids
from engine.library import Playlist, SortKey
from explorer.state import Selection, Session, State
from explorer.widgets import AnyIndex, Role, plain_label, plain_table, row_of, tooltip, truncate
from explorer.wording import format_count, percent

_COLUMNS: tuple[tuple[str, SortKey], ...] = (("Playlist", "name"), ("Tracks", "length"))
_PAGE_SIZE = 64
_ROLES = {int(Role.DisplayRole), int(Role.ToolTipRole), int(Role.TextAlignmentRole)}
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


@dataclass(frozen=True)
class Listing:
    ids: Ids
    extra: str = ""
    values: NDArray[np.number] | None = None
    """A third column's heading, and what it holds: shares, or whole numbers."""

    def take(self, order: NDArray[np.intp] | slice) -> "Listing":
        return replace(
            self, ids=self.ids[order], values=None if self.values is None else self.values[order]
        )


class PlaylistTableModel(QAbstractTableModel):
    """Holds only ids. Rows are fetched a page at a time, when they come on screen."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.listing = Listing(np.empty(0, np.int64))
        self._page = lru_cache(maxsize=16)(self._fetch)

    @property
    def ids(self) -> Ids:
        return self.listing.ids

    def show(self, listing: Listing) -> None:
        self.beginResetModel()
        self.listing = listing
        self._page.cache_clear()
        self.endResetModel()

    def _fetch(self, page: int) -> list[Playlist]:
        return self._session.library.playlists(
            self.ids[page * _PAGE_SIZE : (page + 1) * _PAGE_SIZE]
        )

    def rowCount(self, parent: AnyIndex | None = None) -> int:
        return len(self.ids)

    def columnCount(self, parent: AnyIndex | None = None) -> int:
        return len(_COLUMNS) + 1

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> object:
        if role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal:
            return (*(title for title, _ in _COLUMNS), self.listing.extra)[section]
        return None

    def data(self, index: AnyIndex, role: int = 0) -> object:
        if role not in _ROLES:
            return None
        row, column = index.row(), index.column()
        if role == Role.TextAlignmentRole:
            return _RIGHT if column else None
        playlist = self._page(row // _PAGE_SIZE)[row % _PAGE_SIZE]
        if role == Role.ToolTipRole:
            return tooltip(playlist.label, f"From {playlist.source}")
        if column == len(_COLUMNS) and self.listing.values is not None:
            value = self.listing.values[row].item()
            return percent(value) if isinstance(value, float) else f"{value:,}"
        return f"{playlist.length:,}" if column else truncate(playlist.label)


class PlaylistsPanel(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._selection_state, self._search = state.selection_state, state.search
        self._session = session = state.session
        self._sorted_ids = lru_cache(maxsize=3)(lambda key: session.library.ids(key))
        self._listed: Selection | None = None
        self._syncing = False
        """Set while the table and the selection state are synchronised, to stop a signal loop."""
        self.rows = PlaylistTableModel(session)
        self.table = plain_table()
        self.table.setAccessibleName("Playlists")
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.table.setModel(self.rows)
        self.count = plain_label(style="strong")
        self.note = plain_label(style="faint", wrap=True, narrow=True)
        self.select_all = QPushButton("Select all")
        self.select_all.setObjectName("small")

        header = self.table.horizontalHeader()
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        for column in (1, 2):
            header.resizeSection(column, self.fontMetrics().horizontalAdvance("Tracks") + 16)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(8, 10, 4, 4)
        self.count.setMinimumHeight(self.select_all.sizeHint().height())
        for text in (self.count, self.note):
            text.setIndent(6)
        for widget in (row_of(self.count, None, self.select_all), self.note, self.table):
            layout.addWidget(widget)

        header.sortIndicatorChanged.connect(self._refresh)
        self.select_all.clicked.connect(self._search.select_all)
        self.table.selectionModel().selectionChanged.connect(self._choose_rows)
        session.library_switched.connect(lambda: self.rows.show(Listing(self.rows.ids[:0])))
        session.library_changed.connect(self._reload)
        self._search.changed.connect(self._refresh)
        self._selection_state.selection_changed.connect(self._list_selection)
        self._selection_state.pick_changed.connect(self._show_pick)

    def go_to_first(self) -> None:
        self.table.setFocus()
        self.table.selectRow(0)

    def whole_height(self) -> int:
        """The height at which the panel shows all the playlists, and its note on sessions."""
        library, row = self._session.library, self.table.verticalHeader().defaultSectionSize()
        sessions = len(library.sessions())
        return self.count.minimumHeight() + (len(library) - sessions + 2 + 2 * bool(sessions)) * row

    def full_listing(self) -> Listing:
        """The current listing, including the matches beyond the table's limit."""
        answer = None if self._listed else self._search.whole_answer()
        if not answer:
            return self.rows.listing
        return self._sort(Listing(answer.ids, "Match", answer.scores))

    def _reload(self) -> None:
        self._sorted_ids.cache_clear()
        self._refresh()

    def _list_selection(self) -> None:
        # Selecting rows in this table must not narrow the table to those rows.
        if not self._syncing:
            self._listed = self._selection_state.selection
            self._refresh()

    def _refresh(self) -> None:
        answer, error, selection = self._search.answer, self._search.error, self._listed
        notes, listing = [error.cause] if error else [], None
        if selection:
            listing = Listing(selection.ids, "Group", selection.groups)
            self.count.setText(f"{len(selection.ids):,} selected")
        elif answer:
            ranked = len(answer.ids) > 0 and np.ptp(answer.scores) > 0
            listing = Listing(answer.ids, "Match", answer.scores if ranked else None)
            notes = answer.notes
            self.count.setText(format_count(len(answer.everything), "match", "matches"))
            if len(answer.everything) > len(answer.ids):
                notes = [*notes, f"The best {len(answer.ids)} are listed."]
        elif error:
            listing = Listing(self.rows.ids[:0])
            self.count.setText("Not a query yet")
        elif inset := self._session.inset:
            listing = Listing(inset.ids)
            self.count.setText(f"{len(listing.ids):,} on this map")
        else:
            sessions = len(self._session.library.sessions())
            self.count.setText(format_count(len(self._sorted_ids("id")) - sessions, "playlist"))
            if sessions:
                notes = [f"source:history finds {format_count(sessions, 'listening session')}."]
        self.note.setText(truncate(" ".join(notes), 600))
        self.note.setVisible(bool(notes))
        self.select_all.setVisible(bool(answer and not selection and len(answer.ids)))
        self.rows.show(self._sort(listing))
        self.table.setColumnHidden(len(_COLUMNS), self.rows.listing.values is None)
        self.table.scrollToTop()

    def _sort(self, listing: Listing | None) -> Listing:
        header = self.table.horizontalHeader()
        column, descending = header.sortIndicatorSection(), header.sortIndicatorOrder().value
        key = _COLUMNS[column][1] if 0 <= column < len(_COLUMNS) else None
        if listing is None:
            ids, sessions = self._sorted_ids(key or "id"), self._session.library.sessions()
            listing = Listing(ids[~np.isin(ids, sessions)] if len(sessions) else ids)
        elif key:
            everything = self._sorted_ids(key)
            row_of_id = np.full(max(everything.max(initial=0), listing.ids.max(initial=0)) + 1, -1)
            row_of_id[listing.ids] = np.arange(len(listing.ids))
            listing = listing.take(row_of_id[everything][row_of_id[everything] >= 0])
        elif column == len(_COLUMNS) and listing.values is not None:
            listing, key = listing.take(np.argsort(listing.values, stable=True)), "id"
        return listing.take(slice(None, None, -1)) if key and descending else listing

    def _choose_rows(self) -> None:
        ranges = self.table.selectionModel().selection()
        if self._syncing or ranges.isEmpty():
            return
        mask = np.zeros(len(self.rows.ids), bool)
        for number in range(ranges.count()):
            mask[ranges.at(number).top() : ranges.at(number).bottom() + 1] = True
        ids, self._syncing = self.rows.ids[mask], True
        try:
            if len(ids) > 1:
                self._selection_state.select(Selection(ids))
            else:
                self._selection_state.choose(int(ids[0]), within=self._listed, reveal=True)
        finally:
            self._syncing = False

    def _show_pick(self) -> None:
        if self._syncing:
            return
        pick, self._syncing = self._selection_state.pick, True
        self.table.clearSelection()
        for row in np.flatnonzero(self.rows.ids == pick.playlist.id).tolist() if pick else ():
            flags = QItemSelectionModel.SelectionFlag
            self.table.selectionModel().setCurrentIndex(
                self.rows.index(row, 0), flags.Select | flags.Rows
            )
            self.table.scrollTo(self.rows.index(row, 0))
        self._syncing = False
