"""Dialogs for the library's history: its changes, with undo, and one playlist's versions."""

from PySide6.QtWidgets import QListWidget, QTreeWidgetItem, QVBoxLayout, QWidget

from engine.library import (
    MAX_CHANGES,
    Change,
    Playlist,
    changes,
    next_change,
    restore_version,
    versions,
)
from explorer.dialogs.base import Dialog
from explorer.dialogs.prompts import confirm
from explorer.jobs import Workflow, tasks
from explorer.widgets import plain_label, plain_tree, truncate
from explorer.wording import track_line


class HistoryDialog(Dialog):
    def __init__(self, parent: QWidget, workflow: Workflow) -> None:
        self.table = plain_tree("When", "Change", "")
        kept = f"The last {MAX_CHANGES} changes are kept. Undo takes back the newest."
        super().__init__(parent, "History", 680, 440)
        layout = QVBoxLayout(self)
        for widget in (self.table, plain_label(kept, "faint"), self.buttons):
            layout.addWidget(widget)
        self._workflow = workflow
        self.table.setColumnWidth(0, 150)
        self.table.setColumnWidth(1, 400)
        self.undo = self.add_button("&Undo", workflow.undo)
        self.redo = self.add_button("&Redo", lambda: workflow.undo(redo=True))
        self.clear = self.add_button("Clear…", self._clear)
        workflow.jobs.started.connect(self._show)
        workflow.jobs.stopped.connect(self._show)
        self._show()

    def _show(self) -> None:
        library, idle = self._workflow.session.library, not self._workflow.jobs.busy
        self.table.clear()
        for change in reversed(changes(library)):
            row = [_when(change), truncate(change.description), "undone" * change.undone]
            QTreeWidgetItem(self.table, row).setDisabled(change.undone)
        self.undo.setEnabled(idle and next_change(library, undone=False) is not None)
        self.redo.setEnabled(idle and next_change(library, undone=True) is not None)
        self.clear.setEnabled(idle and self.table.topLevelItemCount() > 0)

    def _clear(self) -> None:
        question = "Forget every change? Removed playlists and earlier versions go for good."
        if confirm(self, question):
            self._workflow.run("Clearing the history", tasks.clear_history)


class VersionsDialog(Dialog):
    def __init__(self, parent: QWidget, workflow: Workflow, playlist: Playlist) -> None:
        self.table, self.tracks = plain_tree("Name", "Tracks", "Until"), QListWidget()
        super().__init__(parent, f"Versions of {truncate(playlist.label, 60)}", 680, 440)
        layout = QVBoxLayout(self)
        for widget in (self.table, self.tracks, self.buttons):
            layout.addWidget(widget)
        self._workflow, self._playlist = workflow, playlist
        self._versions = versions(workflow.session.library, playlist)[::-1]
        self.table.setColumnWidth(0, 200)
        self.table.setMaximumHeight(150)
        self.tracks.setAccessibleName("Tracks of this version")
        for version in self._versions:
            change = version.replaced_by
            until = f"{_when(change)}: {truncate(change.description)}" if change else "now"
            QTreeWidgetItem(self.table, [truncate(version.name), f"{len(version.tracks):,}", until])
        self.restore = self.add_button("&Restore this version", self._restore)
        self.table.currentItemChanged.connect(self._show_tracks)
        self.table.setCurrentIndex(self.table.model().index(min(1, len(self._versions) - 1), 0))

    def _show_tracks(self) -> None:
        version = self._versions[self.table.currentIndex().row()]
        self.tracks.clear()
        self.tracks.addItems([truncate(track_line(track)) for track in version.tracks])
        self.restore.setEnabled(version.replaced_by is not None)

    def _restore(self) -> None:
        session, version = self._workflow.session, self._versions[self.table.currentIndex().row()]
        restore_version(session.library, self._playlist, version.number)
        self.accept()
        session.refresh()
        self._workflow.update_map()


def _when(change: Change) -> str:
    return f"{change.time:%Y-%m-%d %H:%M}"
