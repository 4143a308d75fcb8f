"""The main window: the map in the middle, playlists on the left, the pick on the right."""

from pathlib import Path

import numpy as np
from PySide6.QtCore import QEvent, QSettings, QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QComboBox, QDockWidget, QMainWindow, QTabWidget, QWidget

from engine.errors import PlayscapeError
from engine.model import folders
from explorer.dialogs.messages import show_error
from explorer.dialogs.models import ModelsDialog
from explorer.dialogs.training import TrainingDialog
from explorer.jobs.workflow import Workflow
from explorer.map.tools import MapWithTools
from explorer.menus.menu_bar import MenuBar
from explorer.panels.cards import MapCards
from explorer.panels.comparison import ComparisonPanel
from explorer.panels.details import DetailsPanel
from explorer.panels.focus import Focus
from explorer.panels.legend import Legend
from explorer.panels.playlists import PlaylistsPanel
from explorer.panels.query_box import QueryBox
from explorer.state.appearance import Appearance
from explorer.state.selection import Selection
from explorer.state.shared import State
from explorer.widgets import column_of, plain_label, shortened


class MainWindow(QMainWindow):
    closing = Signal()

    def __init__(self, folder: Path, appearance: Appearance) -> None:
        super().__init__()
        self.appearance, self.workflow = appearance, Workflow(folder)
        self.session, self.jobs = self.workflow.session, self.workflow.jobs
        self.state = state = State(self.session, appearance)
        self.selection_state = state.selection_state
        self.map, self.search = MapWithTools(state), QueryBox(state)
        self.legend, self.playlists = Legend(state, self.map), PlaylistsPanel(state)
        self.comparison = ComparisonPanel(state)
        self.training = TrainingDialog(self, self.workflow, appearance)
        self.models_dialog = ModelsDialog(self, self.workflow, state)
        middle = column_of(self.map, self.legend, stretched=self.map, spacing=0)
        self.setCentralWidget(middle)
        self.setTabPosition(Qt.DockWidgetArea.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        self.focus = Focus(self, home=self.map)
        self.docks = [
            self.add_dock("Playlists", Qt.DockWidgetArea.LeftDockWidgetArea),
            self.add_dock("Details", Qt.DockWidgetArea.RightDockWidgetArea),
            self.add_dock("Comparison", Qt.DockWidgetArea.BottomDockWidgetArea),
        ]
        self.menus = MenuBar(self)
        self.details = DetailsPanel(state, self.menus)
        for dock, panel in zip(
            self.docks, (self.playlists, self.details, self.comparison), strict=True
        ):
            dock.setWidget(panel)
        self.cards = MapCards(self.map, self.workflow, self.menus)
        self.models = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        toolbar = self._add_toolbar()
        self.focus.first = [toolbar, self.docks[0], self.map, self.legend]
        self.setAcceptDrops(True)

        self.models.activated.connect(self._use_model)
        self.search.left_for_list.connect(self._go_to_answers)
        state.comparing.added.connect(self._show_comparison)
        state.comparing.changed.connect(self._hide_empty_comparison)
        self.session.atlas_changed.connect(self._show_library)
        self.models_dialog.models_changed.connect(self._show_library)
        self.jobs.started.connect(self._show_library)
        self.jobs.stopped.connect(self._show_library)
        self.jobs.previewed.connect(self.map.show_preview)
        self.jobs.stopped.connect(self.map.preview.clear)
        self.jobs.failed.connect(self._show_failure)
        # The new map is drawn first, so that the two waits are not one long one.
        self.workflow.landed.connect(self._show_landed, Qt.ConnectionType.QueuedConnection)
        self._restore_layout()
        self.map.setFocus()

    def add_dock(self, title: str, side: Qt.DockWidgetArea) -> QDockWidget:
        dock = QDockWidget(title, self)
        dock.setObjectName(title)
        dock.setTitleBarWidget(QWidget())
        dock.visibilityChanged.connect(self.focus.keep_in_sight)
        self.addDockWidget(side, dock)
        return dock

    def bring_forward(self, dock: QDockWidget, height: int = 0) -> None:
        """Two panels on one side become tabs, since a small screen has no room for both."""
        if dock.isHidden():
            for other in self.findChildren(QDockWidget):
                if not other.isHidden() and self.dockWidgetArea(other) == self.dockWidgetArea(dock):
                    self.tabifyDockWidget(other, dock)
                    height = height and max(height, other.height())
            dock.show()
            if height:
                self.resizeDocks([dock], [height], Qt.Orientation.Vertical)
        dock.raise_()

    def focusNextPrevChild(self, forward: bool) -> bool:
        self.focus.to_next_widget(1 if forward else -1)
        return True

    def _add_toolbar(self) -> QWidget:
        bar = self.addToolBar("Toolbar")
        bar.setObjectName("Toolbar")
        bar.setMovable(False)
        menus = self.menus
        bar.addActions([menus.file.open, menus.model.train, menus.view.back, menus.view.forward])
        bar.addWidget(self.search)
        bar.addAction(menus.view.build_query)
        self.models.setAccessibleName("Model")
        self.models.setPlaceholderText("none yet")
        for widget in (plain_label("Model", "faint"), self.models):
            bar.addWidget(widget)
        return bar

    def _restore_layout(self) -> None:
        remembered = QSettings()
        frame = QSize(16, 64)
        self.resize((self.screen().availableSize() - frame).boundedTo(QSize(1500, 940)))
        self.resizeDocks(self.docks[:2], [270, 340], Qt.Orientation.Horizontal)
        if remembered.contains("geometry"):
            self.restoreGeometry(remembered.value("geometry"))
            self.restoreState(remembered.value("panels"))
        # The editor and the details need the whole height more than a comparison needs the width.
        self.setCorner(Qt.Corner.BottomRightCorner, Qt.DockWidgetArea.RightDockWidgetArea)
        self._hide_empty_comparison()

    def _show_comparison(self) -> None:
        self.bring_forward(self.docks[2], min(270, self.height() // 3))

    def _hide_empty_comparison(self) -> None:
        if not self.state.comparing.sides:
            self.docks[2].hide()

    def _go_to_answers(self) -> None:
        self.docks[0].show()
        self.playlists.go_to_first()

    def _show_library(self) -> None:
        library, model = self.session.library, self.session.model
        name = "Sample (simulated)" if library.simulated else library.folder.name
        self.setWindowTitle(f"{name} – Playscape")
        self.models.clear()
        for info in folders.models(library):
            self.models.addItem(f"{info.id}. {shortened(info.name, 24)}", info.id)
        self.models.setCurrentIndex(self.models.findData(model.info.id) if model else -1)
        self.models.setEnabled(self.models.count() > 0 and not self.jobs.busy)

    def _use_model(self) -> None:
        self.workflow.use_model(self.models.currentData())

    def _show_failure(self, title: str, error: PlayscapeError) -> None:
        show_error(self, f"{title} failed. Nothing was lost.", error)

    def _show_landed(self, ids: list[int]) -> None:
        if not self.isVisible():
            return
        if ids[1:]:
            self.selection_state.select(Selection(np.array(ids), "Just imported"))
            self.menus.view.whole_map.trigger()
        else:
            self.selection_state.choose(ids[0], reveal=True)

    def changeEvent(self, event: QEvent) -> None:
        # The command line may have changed the library while the person was elsewhere.
        returned = event.type() == QEvent.Type.ActivationChange and self.isActiveWindow()
        if returned and self.isVisible() and not self.jobs.busy:
            self.session.refresh()
        super().changeEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        dragged = event.mimeData()
        if not (self.jobs.busy or event.source()) and (dragged.hasUrls() or dragged.hasText()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.menus.file.take(event.mimeData())

    def closeEvent(self, event: QCloseEvent) -> None:
        remembered = QSettings()
        remembered.setValue("geometry", self.saveGeometry())
        remembered.setValue("panels", self.saveState())
        self.closing.emit()
        self.cards.summary_timer.stop()
        self.training.close()
        self.models_dialog.close()
        self.workflow.close()
