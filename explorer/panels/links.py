"""Links from the name of a song, an artist or a playlist to its page."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QEvent, QModelIndex, QObject, QPoint, Qt, QTimer
from PySide6.QtGui import QAction, QCursor, QKeyEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QApplication,
    QMenu,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from engine.analysis import SummaryItem
from engine.features import FeatureKind
from engine.library import Library, Playlist, Track
from explorer.state import State
from explorer.widgets import AnyIndex

Link = Track | str | Playlist
"""What a name leads to. A string is an artist's name."""


def follow_link(state: State, link: Link) -> None:
    if isinstance(link, Playlist):
        state.selection_state.choose(link.id, reveal=True)
    elif isinstance(link, Track):
        state.music_pick.show_song(link)
    else:
        state.music_pick.show_artist(link)


def link_of(library: Library, item: SummaryItem) -> Track | str:
    key = np.array([item.key])
    if FeatureKind.ARTIST.among(key)[0]:
        return item.name
    # A track's id is that of its first spelling.
    return library.get_tracks(FeatureKind.numbers(key).astype(np.int32))[0]


def artist_link(link: Link | None) -> str | None:
    """The artist of a song, or the artist itself."""
    if isinstance(link, Track):
        return link.artist_label or None
    return link if isinstance(link, str) else None


class LinkActions(QObject):
    """The keys and the context menu that lead from a list's current row to its song or artist."""

    def __init__(
        self, view: QAbstractItemView, state: State, link_at: Callable[[int], Link | None]
    ) -> None:
        super().__init__(view)
        self._view, self._state, self._link_at = view, state, link_at
        self.song = self._add("Show the song\tI", self._song)
        self.artist = self._add("Show the artist\tA", self._artist)
        # Many lists have these keys, so they are each list's own and not the window's shortcuts.
        self._by_key: dict[int, QAction] = {Qt.Key.Key_I: self.song, Qt.Key.Key_A: self.artist}
        view.installEventFilter(self)
        view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        view.customContextMenuRequested.connect(
            lambda point: self._show_menu(view.viewport().mapToGlobal(point))
        )

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress):
            return False
        if not event.modifiers() and (action := self._by_key.get(event.key())):
            action.trigger()
            return True
        return False

    def _current(self) -> Link | None:
        index = self._view.currentIndex()
        return self._link_at(index.row()) if index.isValid() else None

    def _song(self) -> Track | None:
        return link if isinstance(link := self._current(), Track) else None

    def _artist(self) -> str | None:
        return artist_link(self._current())

    def _add(self, text: str, target: Callable[[], Link | None]) -> QAction:
        def follow() -> None:
            if link := target():
                follow_link(self._state, link)

        action = QAction(text, self._view)
        action.triggered.connect(follow)
        self._view.addAction(action)
        return action

    def _show_menu(self, point: QPoint) -> None:
        """Lists the view's own actions too, but no link that leads nowhere."""
        targets = {self.song: self._song(), self.artist: self._artist()}
        if actions := [action for action in self._view.actions() if targets.get(action, True)]:
            menu = QMenu(self._view)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.addActions(actions)
            menu.popup(point)


class CellLinks(QStyledItemDelegate):
    """Makes a table's names into links, which are underlined under the pointer.

    If a double-click has a use of its own, a click waits to see that it is not the start of one.
    """

    def __init__(
        self,
        table: QTableView,
        state: State,
        link_at: Callable[[int, int], Link | None],
        *,
        has_double_click: bool = False,
    ) -> None:
        """`link_at` takes a row and a column."""
        super().__init__(table)
        self._table, self._state, self._link_at = table, state, link_at
        self._clicked: Link | None = None
        delay = QApplication.doubleClickInterval() if has_double_click else 0
        self._timer = QTimer(self, singleShot=True, interval=delay)
        self._timer.timeout.connect(self._follow)
        table.setItemDelegate(self)
        table.setMouseTracking(True)
        table.entered.connect(self._hover)
        table.viewportEntered.connect(lambda: self._table.viewport().unsetCursor())
        table.clicked.connect(self._click)
        for signal in (table.doubleClicked, state.selection_state.changed, state.session.closing):
            signal.connect(lambda *_: self._timer.stop())

    def initStyleOption(self, option: QStyleOptionViewItem, index: AnyIndex) -> None:
        super().initStyleOption(option, index)
        if option.state & QStyle.StateFlag.State_MouseOver:
            pointer = self._table.viewport().mapFromGlobal(QCursor.pos())
            is_link = option.rect.contains(pointer) and self._link_at(index.row(), index.column())
            option.font.setUnderline(bool(is_link))

    def _hover(self, index: QModelIndex) -> None:
        is_link = self._link_at(index.row(), index.column())
        shape = Qt.CursorShape.PointingHandCursor if is_link else Qt.CursorShape.ArrowCursor
        self._table.viewport().setCursor(shape)
        self._table.viewport().update()

    def _click(self, index: QModelIndex) -> None:
        self._clicked = self._link_at(index.row(), index.column())
        self._timer.start()

    def _follow(self) -> None:
        if self._clicked:
            follow_link(self._state, self._clicked)
