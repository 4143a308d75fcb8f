"""A table of numbered tracks. A double-click or Enter plays one."""

from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView

from engine.library import Track
from explorer.listening import listen
from explorer.panels.links import CellLinks, Link, LinkActions, artist_link
from explorer.state import State
from explorer.widgets import AnyIndex, Role, plain_table, tooltip, truncate


class TrackTable(QAbstractTableModel):
    """Number, title and artist. `view` is the widget that shows them."""

    def __init__(self, state: State, name: str, *, follows_clicks: bool = True) -> None:
        """With `follows_clicks`, a click on a title or an artist shows its page."""
        super().__init__()
        self._appearance = state.appearance
        self.tracks: list[Track] = []
        self.view = view = plain_table()
        view.setAccessibleName(name)
        view.setModel(self)
        view.activated.connect(lambda index: listen(self.tracks[index.row()]))
        header = view.horizontalHeader()
        header.hide()
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Fixed)
        self._links = LinkActions(view, state, lambda row: self.tracks[row])
        if follows_clicks:
            CellLinks(view, state, self._link_at, has_double_click=True)

    def show(self, tracks: list[Track]) -> None:
        self.beginResetModel()
        self.tracks = tracks
        self.endResetModel()
        digits = "0" * len(str(len(tracks)))
        self.view.setColumnWidth(0, self.view.fontMetrics().horizontalAdvance(digits) + 16)
        self.view.setColumnHidden(2, not any(track.artist_label for track in tracks))
        self.view.scrollToTop()

    def rowCount(self, parent: AnyIndex | None = None) -> int:
        return len(self.tracks)

    def columnCount(self, parent: AnyIndex | None = None) -> int:
        return 3

    def flags(self, index: AnyIndex) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsDragEnabled

    def data(self, index: AnyIndex, role: int = 0) -> object:
        if role == Role.DisplayRole:
            track = self.tracks[index.row()]
            return truncate((str(index.row() + 1), track.label, track.artist_label)[index.column()])
        if role == Role.ForegroundRole and index.column() != 1:
            return QColor(self._appearance.theme.faint)
        if role == Role.ToolTipRole:
            track = self.tracks[index.row()]
            return tooltip(*filter(None, (track.label, track.artist_label, track.album)))
        return None

    def _link_at(self, row: int, column: int) -> Link | None:
        return (None, self.tracks[row], artist_link(self.tracks[row]))[column]
