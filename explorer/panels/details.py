"""The picked playlist: its name, its neighbours and its tracks."""

from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import (
    QHeaderView,
    QSizePolicy,
    QSplitter,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from engine.library.records import Track
from explorer.panels.neighbours import NeighbourList
from explorer.state.appearance import Appearance
from explorer.state.browser import Browser, Pick
from explorer.widgets import AnyIndex, Role, plain_label, plain_table, shortened, tooltip
from explorer.wording import NO_NEIGHBOURS, counted


class TrackRows(QAbstractTableModel):
    """Number, title and artist."""

    def __init__(self, appearance: Appearance) -> None:
        super().__init__()
        self._appearance = appearance
        self.tracks: list[Track] = []

    def show(self, tracks: list[Track]) -> None:
        self.beginResetModel()
        self.tracks = tracks
        self.endResetModel()

    def rowCount(self, parent: AnyIndex | None = None) -> int:
        return len(self.tracks)

    def columnCount(self, parent: AnyIndex | None = None) -> int:
        return 3

    def data(self, index: AnyIndex, role: int = 0) -> object:
        if role == Role.DisplayRole:
            track = self.tracks[index.row()]
            return shortened(
                (str(index.row() + 1), track.label, track.artist or "")[index.column()]
            )
        if role == Role.ForegroundRole and index.column() != 1:
            return QColor(self._appearance.theme.faint)
        if role == Role.ToolTipRole:
            track = self.tracks[index.row()]
            return tooltip(*filter(None, (track.label, track.artist, track.album)))
        return None


class DetailsPanel(QStackedWidget):
    def __init__(self, browser: Browser, appearance: Appearance) -> None:
        super().__init__()
        self._browser = browser
        self.title = plain_label(style="title", wrap=True)
        self.about = plain_label(style="faint", wrap=True)
        self.note = plain_label(style="faint", wrap=True)
        for label in (self.title, self.about):
            # One long word must not widen the panel.
            label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
            label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.note.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.neighbours = NeighbourList(browser, appearance)
        self.tracks = TrackRows(appearance)
        self._table = plain_table()
        self._table.setAccessibleName("Tracks")
        self._table.setModel(self.tracks)
        header = self._table.horizontalHeader()
        header.hide()
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Fixed)

        halves = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        halves.addWidget(_column(plain_label("Neighbours", "heading"), self.note, self.neighbours))
        halves.addWidget(_column(plain_label("Tracks", "heading"), self._table))
        halves.setSizes([550, 450])
        page = _column(self.title, self.about, halves)
        page.setContentsMargins(8, 2, 4, 0)
        invitation = plain_label(
            "Click a playlist on the map to see its tracks and neighbours.\n\n"
            "Drag to move, and scroll or pinch to zoom.",
            "faint",
            wrap=True,
        )
        invitation.setAlignment(Qt.AlignmentFlag.AlignCenter)
        invitation.setMargin(28)
        self.addWidget(invitation)
        self.addWidget(page)
        browser.pick_changed.connect(self._fill)

    def _fill(self) -> None:
        pick = self._browser.pick
        self.setCurrentIndex(pick is not None)
        self.tracks.show(pick.tracks if pick else [])
        if pick is None:
            return
        playlist = pick.playlist
        self.title.setText(shortened(playlist.label, 90))
        self.about.setText(f"{counted(playlist.length, 'track')} · {playlist.source}")
        self.note.setText(self._why_no_neighbours(pick))
        self.note.setVisible(not pick.neighbours)
        self.neighbours.setVisible(bool(pick.neighbours))
        digits = "0" * len(str(playlist.length))
        self._table.setColumnWidth(0, self.fontMetrics().horizontalAdvance(digits) + 16)
        self._table.setColumnHidden(2, not any(track.artist for track in pick.tracks))
        self._table.scrollToTop()

    def _why_no_neighbours(self, pick: Pick) -> str:
        return "It is not on a map yet." if pick.neighbours is None else f"None. {NO_NEIGHBOURS}"


def _column(*widgets: QWidget) -> QWidget:
    """The last widget takes the spare room."""
    column = QWidget()
    layout = QVBoxLayout(column)
    layout.setContentsMargins(0, 10, 0, 0)
    layout.setSpacing(4)
    for widget in widgets:
        is_text = widget.inherits("QLabel")
        widget.setContentsMargins(6 * is_text, 0, 6 * is_text, 0)
        layout.addWidget(widget, stretch=100 if widget is widgets[-1] else 0)
    layout.addStretch(1)
    return column
