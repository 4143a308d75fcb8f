"""Lists the library's sources. A person marks each as ordered, and as their own."""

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

from explorer.state.browser import Browser
from explorer.widgets import Role, plain_label

_ORDERED, _OWN = 2, 3


class SourcesDialog(QDialog):
    def __init__(self, parent: QWidget, browser: Browser) -> None:
        super().__init__(parent)
        self.setWindowTitle("Sources")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(520, 320)
        self._browser = browser
        self.table = QTreeWidget()
        self.table.setRootIsDecorated(False)
        self.table.setHeaderLabels(["Source", "Playlists", "Ordered", "Yours"])
        self.table.header().setStretchLastSection(False)
        self.table.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        for source in browser.library.sources():
            item = QTreeWidgetItem(self.table, [source.name, f"{source.playlists:,}"])
            item.setData(0, Role.UserRole, source.id)
            for column, ticked in ((_ORDERED, source.ordered), (_OWN, source.own)):
                item.setCheckState(
                    column, Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked
                )
        self.table.itemChanged.connect(self._mark)

        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        meaning = (
            "Untick Ordered if its tracks are not in an order that someone chose."
            " Playlists that are yours stand out on the map."
        )
        layout = QVBoxLayout(self)
        for widget in (self.table, plain_label(meaning, "faint", wrap=True), buttons):
            layout.addWidget(widget)

    def _mark(self, item: QTreeWidgetItem, column: int) -> None:
        library, ticked = self._browser.library, item.checkState(column) == Qt.CheckState.Checked
        (library.set_own if column == _OWN else library.set_ordered)(
            item.data(0, Role.UserRole), ticked
        )
        self._browser.notes_changed.emit()
