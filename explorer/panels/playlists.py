"""The search box and the table of all playlists."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHeaderView, QLineEdit, QVBoxLayout, QWidget

from engine.library.records import Playlist
from engine.library.store import SortKey
from explorer.state.browser import Browser
from explorer.widgets import AnyIndex, Role, plain_label, plain_table, shortened, tooltip
from explorer.wording import counted

_COLUMNS: tuple[tuple[str, SortKey], ...] = (("Playlist", "name"), ("Tracks", "length"))
_MOST_MATCHES = 200
_PAGE = 64


class PlaylistTable(QAbstractTableModel):
    """Holds only ids. Rows are fetched a page at a time, when they come on screen."""

    def __init__(self, browser: Browser) -> None:
        super().__init__()
        self._browser = browser
        self.ids: NDArray[np.int64] = np.empty(0, np.int64)
        self._page = lru_cache(maxsize=16)(self._fetch)

    def show(self, ids: NDArray[np.int64]) -> None:
        self.beginResetModel()
        self.ids = ids
        self._page.cache_clear()
        self.endResetModel()

    def _fetch(self, page: int) -> list[Playlist]:
        return self._browser.library.playlists(self.ids[page * _PAGE : (page + 1) * _PAGE])

    def rowCount(self, parent: AnyIndex | None = None) -> int:
        return len(self.ids)

    def columnCount(self, parent: AnyIndex | None = None) -> int:
        return len(_COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> object:
        if role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal:
            return _COLUMNS[section][0]
        return None

    def data(self, index: AnyIndex, role: int = 0) -> object:
        if role == Role.TextAlignmentRole and index.column() == 1:
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        if role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        playlist = self._page(index.row() // _PAGE)[index.row() % _PAGE]
        if role == Role.ToolTipRole:
            return tooltip(playlist.label, f"From {playlist.source}")
        return f"{playlist.length:,}" if index.column() else shortened(playlist.label)


class PlaylistsPanel(QWidget):
    def __init__(self, browser: Browser) -> None:
        super().__init__()
        self._browser = browser
        self._sorted = lru_cache(maxsize=3)(lambda key: browser.library.ids(key))
        self.search = QLineEdit(placeholderText="Search playlists", clearButtonEnabled=True)
        self.search.setObjectName("search")
        self.rows = PlaylistTable(browser)
        self.table = plain_table()
        self.table.setModel(self.rows)
        self.count = plain_label(style="faint")

        header = self.table.horizontalHeader()
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        header.resizeSection(1, self.fontMetrics().horizontalAdvance("Tracks") + 26)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(10, 10, 6, 8)
        for widget in (self.search, self.table, self.count):
            layout.addWidget(widget)

        header.sortIndicatorChanged.connect(self._fill)
        self.search.textChanged.connect(self._fill)
        self.search.returnPressed.connect(self._pick_first)
        self.table.selectionModel().selectionChanged.connect(self._pick_selected)
        browser.library_changed.connect(self._reload)
        browser.pick_changed.connect(self._drop_stale_selection)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Down and self.search.hasFocus():
            self.table.setFocus()
            self._pick_first()
        else:
            super().keyPressEvent(event)

    def _reload(self) -> None:
        self._sorted.cache_clear()
        self._fill()

    def _fill(self) -> None:
        header = self.table.horizontalHeader()
        column = header.sortIndicatorSection()
        is_sorted = 0 <= column < len(_COLUMNS)
        if text := self.search.text().strip():
            found = self._browser.library.search(text, _MOST_MATCHES)
            if is_sorted:
                found.sort(key=lambda p: p.length if column else p.label.casefold())
            ids = np.array([playlist.id for playlist in found], np.int64)
            first = "The first " if len(ids) == _MOST_MATCHES else ""
            self.count.setText(first + counted(len(ids), "match", "matches"))
        else:
            ids = self._sorted(_COLUMNS[column][1] if is_sorted else "id")
            self.count.setText(counted(len(ids), "playlist"))
        descending = is_sorted and header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
        self.rows.show(ids[::-1] if descending else ids)

    def _selected(self) -> int | None:
        rows = self.table.selectionModel().selectedRows()
        return int(self.rows.ids[rows[0].row()]) if rows else None

    def _pick_first(self) -> None:
        self.table.selectRow(0)

    def _pick_selected(self) -> None:
        if (id := self._selected()) is not None:
            self._browser.choose(id, reveal=True)

    def _drop_stale_selection(self) -> None:
        pick = self._browser.pick
        if self._selected() != (pick and pick.playlist.id):
            self.table.clearSelection()
