"""Lists the library's sources. The user marks each as ordered or as their own, or removes it."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem, QVBoxLayout, QWidget

from engine.library import plan_removal
from explorer.dialogs.base import Dialog
from explorer.dialogs.prompts import confirm
from explorer.jobs import Workflow
from explorer.widgets import Role, plain_label, plain_tree, truncate
from explorer.wording import removal_summary

_ORDERED, _OWN = 2, 3


class SourcesDialog(Dialog):
    def __init__(self, parent: QWidget, workflow: Workflow) -> None:
        super().__init__(parent, "Sources", 760, 360)
        self._workflow, self._session = workflow, workflow.session
        self.table = plain_tree("Source", "Playlists", "Ordered", "Yours", "From")
        # Lets the arrow keys reach the check boxes.
        self.table.setSelectionBehavior(QTreeWidget.SelectionBehavior.SelectItems)
        self.table.setColumnWidth(0, 220)
        self.table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        for source in self._session.library.sources():
            item = QTreeWidgetItem(
                self.table, [source.name, f"{source.playlists:,}", "", "", source.location]
            )
            item.setData(0, Role.UserRole, source.id)
            for column, ticked in ((_ORDERED, source.ordered), (_OWN, source.own)):
                item.setCheckState(
                    column, Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked
                )
        self.table.itemChanged.connect(self._mark)

        self.remove = self.add_button("Remove…", self._remove)
        self.remove.setEnabled(False)
        removable = not self._session.library.simulated
        self.table.itemSelectionChanged.connect(
            lambda: self.remove.setEnabled(bool(self.table.selectedItems()) and removable)
        )
        meaning = (
            "Untick Ordered if its tracks are not in an order that someone chose."
            " Playlists that are yours stand out on the map."
        )
        layout = QVBoxLayout(self)
        for widget in (self.table, plain_label(meaning, "faint", wrap=True), self.buttons):
            layout.addWidget(widget)

    def _remove(self) -> None:
        id = self.table.selectedItems()[0].data(0, Role.UserRole)
        lines = map(truncate, removal_summary(plan_removal(self._session.library, id)))
        reassurance = "File › History can undo this. No file of yours is touched."
        if confirm(self, "\n".join([*lines, "", reassurance, "Remove it?"])):
            self.accept()
            self._workflow.remove_source(id)

    def _mark(self, item: QTreeWidgetItem, column: int) -> None:
        library, ticked = self._session.library, item.checkState(column) == Qt.CheckState.Checked
        (library.set_own if column == _OWN else library.set_ordered)(
            item.data(0, Role.UserRole), ticked
        )
        self._session.notes_changed.emit()
