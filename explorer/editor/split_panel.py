"""The editor's page for Split: the parts, the songs of one of them, and ways to move songs."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import (
    QAction,
    QColor,
    QDragEnterEvent,
    QDragMoveEvent,
    QDropEvent,
    QIcon,
    QKeyEvent,
)
from PySide6.QtWidgets import (
    QHeaderView,
    QMenu,
    QPushButton,
    QSpinBox,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from engine.library import MAX_NAME_LENGTH, Track
from explorer.panels import TrackTable
from explorer.state import SplitState, State
from explorer.widgets import busy_cursor, button_for, plain_label, row_of, swatch, tooltip, truncate
from explorer.wording import format_count

_HINT = "Drag songs to a part, or lasso them on the map first."
_MAX_PARTS, _VISIBLE_PARTS = 50, 9
_TICKS = {False: Qt.CheckState.Unchecked, True: Qt.CheckState.Checked}


class PartList(QTreeWidget):
    """Each part's tick, colour, name and size. Songs can be dropped on one."""

    dropped = Signal(int)

    def __init__(self, songs_view: QWidget) -> None:
        super().__init__()
        self._songs_view = songs_view
        self.setAccessibleName("Parts")
        self.setColumnCount(2)
        self.setHeaderHidden(True)
        self.setRootIsDecorated(False)
        self.setAcceptDrops(True)
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)

    def rename_current(self) -> None:
        self.edit(self.currentIndex().siblingAtColumn(0))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_F2:
            self.rename_current()
        else:
            super().keyPressEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(event.source() is self._songs_view)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        super().dragMoveEvent(event)  # Scrolls at the edges, and marks the row under the pointer.
        event.setAccepted(self.indexAt(event.position().toPoint()).isValid())

    def dropEvent(self, event: QDropEvent) -> None:
        if (index := self.indexAt(event.position().toPoint())).isValid():
            self.dropped.emit(index.row())


class SplitPanel(QWidget):
    def __init__(
        self, state: State, split_state: SplitState, save: QAction, history: list[QAction]
    ) -> None:
        """`history` is Undo and Redo."""
        super().__init__()
        self._state, self._split_state = state, split_state
        self._lassoed: list[Track] = []
        self.title = plain_label(style="title", narrow=True)
        self.count = QSpinBox(minimum=2)
        self.count.setKeyboardTracking(False)
        self.count.setAccessibleName("Number of parts")
        self.count.setToolTip("Sorts all the songs again. Undo brings your changes back.")
        self.songs = TrackTable(state, "Songs of the part", follows_clicks=False)
        self.songs.view.setSelectionMode(self.songs.view.SelectionMode.ExtendedSelection)
        self.songs.view.setDragEnabled(True)
        self.parts = PartList(self.songs.view)
        self.rename = QAction("Rename", self)
        self.heading = plain_label(style="heading", narrow=True)
        self.destinations = QMenu("Move to", self)
        self.songs.view.addAction(self.destinations.menuAction())
        self.save, self.close_button = QPushButton(), QPushButton("Close")
        self.save.setObjectName("primary")

        move = button_for(self.destinations.menuAction())
        move.setPopupMode(move.ToolButtonPopupMode.InstantPopup)
        buttons = map(button_for, (self.rename, *history))
        layout = QVBoxLayout(self)
        layout.setContentsMargins(10, 12, 8, 8)
        for widget in (
            self.title,
            row_of(self.count, plain_label("parts"), None, *buttons),
            self.parts,
            row_of(self.heading, move),
            self.songs.view,
            plain_label(_HINT, "small-print", wrap=True, narrow=True),
            row_of(self.save, None, self.close_button),
        ):
            layout.addWidget(widget, stretch=int(widget is self.songs.view))

        self.count.valueChanged.connect(self._split_into)
        self.rename.triggered.connect(self.parts.rename_current)
        self.parts.itemActivated.connect(self.parts.rename_current)
        self.parts.itemChanged.connect(self._edit_part)
        self.parts.currentItemChanged.connect(self._show_part)
        self.parts.itemClicked.connect(self._show_part)
        self.parts.dropped.connect(self._move)
        self.songs.view.selectionModel().selectionChanged.connect(self._enable_moving)
        self.save.clicked.connect(save.trigger)
        self.close_button.clicked.connect(split_state.close)
        split_state.changed.connect(self._fill)
        state.appearance.changed.connect(self._fill)

    def take_focus(self) -> None:
        self.parts.setFocus()

    def show_selected(self, tracks: list[Track]) -> None:
        """Lists the songs that are selected on the map, ready to be moved."""
        chosen = {track.id or track for track in tracks}
        self._lassoed = [each for each in self._split_state.tracks if (each.id or each) in chosen]
        self._list_songs()

    def _fill(self) -> None:
        split_state, theme = self._split_state, self._state.appearance.theme
        parts, colours = split_state.parts, theme.categories.split()
        if not parts:
            return
        self.title.setText(f"Split “{truncate(split_state.title, 24)}”")
        self.destinations.clear()
        with QSignalBlocker(self.count), QSignalBlocker(self.parts):
            self.count.setMaximum(max(min(_MAX_PARTS, len(split_state.tracks)), len(parts)))
            self.count.setValue(len(parts))
            # Items are reused, since this may run inside the signal of one that was edited.
            while self.parts.topLevelItemCount() > len(parts):
                self.parts.takeTopLevelItem(len(parts))
            for number, part in enumerate(parts):
                item = self.parts.topLevelItem(number) or QTreeWidgetItem(self.parts)
                icon = QIcon(dot := swatch(colours[number % len(colours)]))
                icon.addPixmap(dot, QIcon.Mode.Selected)  # Or the style tints it.
                item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
                item.setCheckState(0, _TICKS[part.is_wanted])
                item.setIcon(0, icon)
                item.setText(0, part.name)
                item.setToolTip(0, tooltip(part.name, "Only the parts with a tick are saved."))
                item.setText(1, f"{len(part.tracks):,}")
                item.setTextAlignment(
                    1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
                )
                item.setForeground(1, QColor(theme.faint))
                self._add_destination(truncate(part.name, 60), number).setIcon(icon)
            if not self.parts.currentIndex().isValid():
                self.parts.setCurrentIndex(self.parts.model().index(0, 0))
        self.destinations.addSeparator()
        self._add_destination("A new part", len(parts))
        rows = min(len(parts), _VISIBLE_PARTS + 0.5)
        self.parts.setFixedHeight(round(rows * self.parts.sizeHintForRow(0)) + 4)
        self.save.setText(f"Save {format_count(len(split_state.to_save), 'playlist')}")
        self.save.setEnabled(bool(split_state.to_save))
        self._show_part()

    def _add_destination(self, name: str, number: int) -> QAction:
        action = self.destinations.addAction(name.replace("&", "&&"))
        # Queued, since moving songs rebuilds this menu.
        action.triggered.connect(lambda: QTimer.singleShot(0, self, partial(self._move, number)))
        return action

    def _show_part(self) -> None:
        self._lassoed = []
        self._list_songs()

    def _list_songs(self) -> None:
        parts, number = self._split_state.parts, self.parts.currentIndex().row()
        if not 0 <= number < len(parts):
            return
        part, view = parts[number], self.songs.view
        tracks = self._lassoed or part.tracks
        if tracks != self.songs.tracks:
            # After a move, the user carries on from the same place in the list.
            is_same_part = not self._lassoed and set(tracks) < set(self.songs.tracks)
            scrolled = view.verticalScrollBar().value() * is_same_part
            self.songs.show(tracks)
            view.verticalScrollBar().setValue(scrolled)
        if self._lassoed:
            view.selectAll()
        lassoed = f"{format_count(len(tracks), 'song')} from the map"
        self.heading.setText(lassoed if self._lassoed else truncate(part.name, 32))
        self._enable_moving()

    def _enable_moving(self) -> None:
        self.destinations.menuAction().setEnabled(self.songs.view.selectionModel().hasSelection())

    def _split_into(self, count: int) -> None:
        with busy_cursor():
            self._split_state.split_into(count)

    def _edit_part(self, item: QTreeWidgetItem) -> None:
        number, is_wanted = self.parts.indexOfTopLevelItem(item), item.checkState(0) == _TICKS[True]
        self._split_state.edit(number, item.text(0)[:MAX_NAME_LENGTH], is_wanted=is_wanted)

    def _move(self, number: int) -> None:
        if rows := self.songs.view.selectionModel().selectedRows():
            self._split_state.move([self.songs.tracks[index.row()] for index in rows], number)
