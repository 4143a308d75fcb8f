"""Lists the library's sources, and lets a person say whether a source's order is meant."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QHeaderView,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from engine.library.store import Library
from explorer.widgets import Role, plain_label

_ORDERED = 2


class SourcesDialog(QDialog):
    def __init__(self, parent: QWidget, library: Library) -> None:
        super().__init__(parent)
        self.setWindowTitle("Sources")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(520, 320)
        self._library = library
        self.table = QTreeWidget()
        self.table.setRootIsDecorated(False)
        self.table.setHeaderLabels(["Source", "Playlists", "Ordered"])
        self.table.header().setStretchLastSection(False)
        self.table.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        for source in library.sources():
            item = QTreeWidgetItem(self.table, [source.name, f"{source.playlists:,}"])
            item.setData(0, Role.UserRole, source.id)
            state = Qt.CheckState.Checked if source.ordered else Qt.CheckState.Unchecked
            item.setCheckState(_ORDERED, state)
        self.table.itemChanged.connect(self._mark)

        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        meaning = "Untick a source whose tracks are not in the order that someone chose."
        layout = QVBoxLayout(self)
        for widget in (self.table, plain_label(meaning, "faint", wrap=True), buttons):
            layout.addWidget(widget)

    def _mark(self, item: QTreeWidgetItem) -> None:
        ordered = item.checkState(_ORDERED) == Qt.CheckState.Checked
        self._library.set_ordered(item.data(0, Role.UserRole), ordered)
