"""The main window: the map in the middle, playlists on the left, the pick on the right."""

from pathlib import Path

from PySide6.QtCore import QEvent, QSettings, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QComboBox, QDockWidget, QMainWindow, QSizePolicy, QWidget

from engine.errors import PlayscapeError
from engine.model import folders
from explorer.commands import Commands
from explorer.dialogs.messages import tell, tell_error
from explorer.dialogs.training import TrainingDialog
from explorer.jobs.workflow import Workflow
from explorer.map.view import MapView
from explorer.panels.cards import MapCards
from explorer.panels.details import DetailsPanel
from explorer.panels.playlists import PlaylistsPanel
from explorer.state.appearance import Appearance
from explorer.widgets import plain_label, shortened


class MainWindow(QMainWindow):
    def __init__(self, folder: Path, appearance: Appearance) -> None:
        super().__init__()
        self.appearance, self.workflow = appearance, Workflow(folder)
        self.browser, self.jobs = self.workflow.browser, self.workflow.jobs
        self.map = MapView(self.browser, appearance)
        self.playlists = PlaylistsPanel(self.browser)
        self.details = DetailsPanel(self.browser, appearance)
        self.training = TrainingDialog(self, self.workflow, appearance)
        self.setCentralWidget(self.map)
        self.docks = [
            self._dock("Playlists", self.playlists, Qt.DockWidgetArea.LeftDockWidgetArea),
            self._dock("Details", self.details, Qt.DockWidgetArea.RightDockWidgetArea),
        ]
        self.commands = Commands(self)
        self.cards = MapCards(self.map, self.workflow, self.commands)
        self.models = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        self._add_toolbar()
        self.setAcceptDrops(True)

        self.models.activated.connect(self._use_model)
        self.browser.model_changed.connect(self._show_library)
        self.jobs.started.connect(self._show_library)
        self.jobs.stopped.connect(self._show_library)
        self.jobs.previewed.connect(self.map.show_preview)
        self.jobs.stopped.connect(self.map.preview.clear)
        self.jobs.failed.connect(self._show_failure)
        self.workflow.imported.connect(self._show_unread_files)
        self._restore_layout()
        self.map.setFocus()

    def _dock(self, title: str, panel: QWidget, side: Qt.DockWidgetArea) -> QDockWidget:
        dock = QDockWidget(title, self)
        dock.setObjectName(title)
        dock.setTitleBarWidget(QWidget())
        dock.setWidget(panel)
        self.addDockWidget(side, dock)
        return dock

    def _add_toolbar(self) -> None:
        bar = self.addToolBar("Toolbar")
        bar.setObjectName("Toolbar")
        bar.setMovable(False)
        bar.addActions([self.commands.open, self.commands.train, self.commands.whole_map])
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.models.setAccessibleName("Model")
        self.models.setPlaceholderText("none yet")
        for widget in (gap, plain_label("Model", "faint"), self.models):
            bar.addWidget(widget)

    def _restore_layout(self) -> None:
        remembered = QSettings()
        self.resize(self.screen().availableSize().boundedTo(QSize(1500, 940)))
        self.resizeDocks(self.docks, [250, 340], Qt.Orientation.Horizontal)
        if remembered.contains("geometry"):
            self.restoreGeometry(remembered.value("geometry"))
            self.restoreState(remembered.value("panels"))

    def _show_library(self) -> None:
        library, model = self.browser.library, self.browser.model
        name = "Sample (simulated)" if library.simulated else library.folder.name
        self.setWindowTitle(f"{name} – Playscape")
        self.models.clear()
        for info in folders.models(library):
            self.models.addItem(f"{info.id}. {shortened(info.name, 40)}", info.id)
        self.models.setCurrentIndex(self.models.findData(model.info.id) if model else -1)
        self.models.setEnabled(self.models.count() > 0 and not self.jobs.busy)

    def _use_model(self) -> None:
        self.workflow.use_model(self.models.currentData())

    def _show_failure(self, title: str, error: PlayscapeError) -> None:
        tell_error(self, f"{title} failed, and changed nothing.", error)

    def _show_unread_files(self, lines: list[str], has_failures: bool) -> None:
        if has_failures:
            everything = "\n".join(lines) if lines[8:] else ""
            tell(self, "Some files could not be read.", "\n".join(lines[:8]), everything)

    def changeEvent(self, event: QEvent) -> None:
        # The command line may have changed the library while the person was elsewhere.
        returned = event.type() == QEvent.Type.ActivationChange and self.isActiveWindow()
        if returned and self.isVisible() and not self.jobs.busy:
            self.browser.refresh()
        super().changeEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if not self.jobs.busy and any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        urls = event.mimeData().urls()
        self.workflow.import_files([url.toLocalFile() for url in urls if url.isLocalFile()])

    def closeEvent(self, event: QCloseEvent) -> None:
        remembered = QSettings()
        remembered.setValue("geometry", self.saveGeometry())
        remembered.setValue("panels", self.saveState())
        self.training.close()
        self.workflow.close()
