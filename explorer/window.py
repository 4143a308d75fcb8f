"""The main window: the map in the middle, playlists on the left, the pick on the right."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEvent, QSettings, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QComboBox, QMainWindow, QSplitter, QTabWidget, QWidget

from engine.errors import PlayscapeError
from engine.model import folders
from explorer.dialogs import ModelsDialog, TrainingDialog, show_error
from explorer.jobs import SongMapper, Workflow
from explorer.map import MapWithTools
from explorer.menus import (
    FileMenu,
    HelpMenu,
    MakeMenu,
    MenuContext,
    ModelMenu,
    OnlineMenu,
    SelectMenu,
    SoundMenu,
    ViewMenu,
)
from explorer.panels import (
    CardActions,
    ComparisonPanel,
    DetailsPanel,
    Docks,
    FocusOrder,
    Legend,
    MapCards,
    PlaylistsPanel,
    QueryBox,
    SongsPanel,
    SummaryPanel,
)
from explorer.state import Appearance, Selection, State
from explorer.widgets import column_of, plain_label, truncate


@dataclass(frozen=True)
class _Menus:
    file: FileMenu
    view: ViewMenu
    select: SelectMenu
    make: MakeMenu
    sound: SoundMenu
    model: ModelMenu
    online: OnlineMenu
    help: HelpMenu


class MainWindow(QMainWindow):
    """Creates every part of the window, and passes each one what it needs."""

    def __init__(self, folder: Path, appearance: Appearance) -> None:
        super().__init__()
        self.appearance, self.workflow = appearance, Workflow(folder)
        self.session, self.jobs = self.workflow.session, self.workflow.jobs
        self.state = state = State(self.session, appearance)
        self.selection_state = state.selection_state
        self.map, self.search = MapWithTools(state), QueryBox(state)
        self.legend, self.playlists = Legend(state, self.map), PlaylistsPanel(state)
        self.songs, self.song_mapper = SongsPanel(state), SongMapper(self.session, state.song_map)
        self.comparison = ComparisonPanel(state)
        self.training = TrainingDialog(self, self.workflow, appearance)
        self.models_dialog = ModelsDialog(self, self.workflow, state)
        middle = column_of(self.map, self.legend, stretched=self.map, spacing=0)
        self.setCentralWidget(middle)
        self.setTabPosition(Qt.DockWidgetArea.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        self.focus = FocusOrder(self, fallback=self.map)
        self.docks = Docks(self, self.focus)
        self.menus = self._create_menus()
        self.details = self._create_details()
        self._lists = self._create_lists()
        self.docks.playlists.setWidget(self._lists)
        self.docks.details.setWidget(self.details)
        self.docks.comparison.setWidget(self.comparison)
        self.cards = self._create_cards()
        self.models = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        toolbar = self._add_toolbar()
        self.focus.first = [toolbar, self.docks.playlists, self.map, self.legend]
        self.setAcceptDrops(True)

        self.models.activated.connect(self._use_model)
        self.search.results_requested.connect(self._go_to_answers)
        state.song_map.changed.connect(self._show_subject)
        self.session.library_changed.connect(self._fit_lists)
        state.comparison_state.added.connect(self._show_comparison)
        state.comparison_state.changed.connect(self._hide_empty_comparison)
        self.session.atlas_changed.connect(self._show_library)
        self.models_dialog.models_changed.connect(self._show_library)
        self.jobs.started.connect(self._show_library)
        self.jobs.stopped.connect(self._show_library)
        self.jobs.previewed.connect(self.map.show_preview)
        self.jobs.stopped.connect(self.map.preview.clear)
        self.jobs.failed.connect(self._show_failure)
        self.song_mapper.crashed.connect(self._show_failure)
        # Queued, so that the new map is drawn before the window blocks on the pick.
        self.workflow.playlists_placed.connect(
            self._show_imported, Qt.ConnectionType.QueuedConnection
        )
        self._restore_layout()
        self.map.setFocus()

    def _create_menus(self) -> _Menus:
        """In the order of the menu bar."""
        context = MenuContext(self, self.state, self.workflow, self.docks)
        return _Menus(
            FileMenu(context, self.map, self.playlists, self.comparison),
            ViewMenu(context, self.map, self.search, self.playlists, self.focus),
            select := SelectMenu(context, self.map),
            MakeMenu(context, self.map, select.tools, self.training),
            SoundMenu(context, self.training),
            ModelMenu(context, self.training, self.models_dialog),
            OnlineMenu(context),
            HelpMenu(context),
        )

    def _create_details(self) -> DetailsPanel:
        select, make = self.menus.select, self.menus.make
        on_selection = [
            [select.save, select.export, select.map_alone, select.map_songs],
            make.on_selection,
            [select.compare, select.compare_each, select.rename],
        ]
        on_pick = [
            [select.compare, select.more_like, self.menus.file.export],
            [*make.on_pick, select.map_songs],
        ]
        summary = SummaryPanel(self.state, on_selection, region_only=select.rename)
        return DetailsPanel(self.state, on_pick, summary, [make.split.action])

    def _create_lists(self) -> QSplitter:
        """The playlists, and below them the songs or the artists while those are on the map."""
        select = self.menus.select
        self.songs.add_selection_actions(select.new_playlist, select.map_alone)
        self.songs.hide()
        lists = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        for panel in (self.playlists, self.songs):
            lists.addWidget(panel)
        lists.setStretchFactor(1, 1)
        # The tab order follows the stacking order, which a splitter reverses.
        self.playlists.lower()
        return lists

    def _show_subject(self) -> None:
        is_songs = self.state.song_map.is_shown
        if is_songs == self.songs.isHidden():
            self.songs.setVisible(is_songs)
            self._fit_lists()
        # These make a playlist from a spot on the playlists' map.
        self.menus.make.spot.setVisible(not is_songs)
        policy = Qt.ContextMenuPolicy
        self.map.setContextMenuPolicy(
            policy.NoContextMenu if is_songs else policy.CustomContextMenu
        )

    def _fit_lists(self) -> None:
        """The playlists get the height that they need, up to two sevenths."""
        height = self.height() - self.menuBar().height()
        needed = min(self.playlists.whole_height(), height * 2 // 7)
        self._lists.setSizes([needed, max(self._lists.height(), height // 2) - needed])

    def _create_cards(self) -> MapCards:
        menus = self.menus
        actions = CardActions(
            open_playlists=menus.file.open,
            train=menus.model.train,
            update_map=menus.model.update_map,
            get_corpus=menus.online.corpus,
            leave_sheet=menus.view.whole_library,
            subjects=list(menus.view.subjects.values()),
            tools=[*menus.select.tools.values(), menus.view.whole_map],
        )
        return MapCards(self.map, self.workflow, self.state.song_map, actions)

    def focusNextPrevChild(self, forward: bool) -> bool:
        self.focus.to_next_widget(1 if forward else -1)
        return True

    def _add_toolbar(self) -> QWidget:
        bar = self.addToolBar("Toolbar")
        bar.setObjectName("Toolbar")
        bar.setMovable(False)
        menus = self.menus
        bar.addActions([menus.file.open, menus.model.train, menus.make.discover])
        bar.addActions([menus.view.back, menus.view.forward])
        bar.addWidget(self.search)
        bar.addAction(menus.view.build_query)
        self.models.setAccessibleName("Model")
        self.models.setPlaceholderText("none yet")
        for widget in (plain_label("Model", "faint"), self.models):
            bar.addWidget(widget)
        return bar

    def _restore_layout(self) -> None:
        settings = QSettings()
        frame = QSize(16, 64)
        self.resize((self.screen().availableSize() - frame).boundedTo(QSize(1500, 940)))
        self.resizeDocks(
            [self.docks.playlists, self.docks.details], [270, 340], Qt.Orientation.Horizontal
        )
        if settings.contains("geometry"):
            self.restoreGeometry(settings.value("geometry"))
            self.restoreState(settings.value("panels"))
        # The editor and the details need the whole height more than a comparison needs the width.
        self.setCorner(Qt.Corner.BottomRightCorner, Qt.DockWidgetArea.RightDockWidgetArea)
        self._hide_empty_comparison()

    def _show_comparison(self) -> None:
        self.docks.bring_forward(self.docks.comparison, min(270, self.height() // 3))

    def _hide_empty_comparison(self) -> None:
        if not self.state.comparison_state.sides:
            self.docks.comparison.hide()

    def _go_to_answers(self) -> None:
        self.docks.playlists.show()
        (
            self.songs if self.songs.isVisible() and self.songs.rows.rowCount() else self.playlists
        ).go_to_first()

    def _show_library(self) -> None:
        library, model = self.session.library, self.session.model
        name = "Sample (simulated)" if library.simulated else library.folder.name
        self.setWindowTitle(f"{name} – Playscape")
        self.models.clear()
        for info in folders.models(library):
            self.models.addItem(f"{info.id}. {truncate(info.name, 24)}", info.id)
        self.models.setCurrentIndex(self.models.findData(model.info.id) if model else -1)
        self.models.setEnabled(self.models.count() > 0 and not self.jobs.busy)

    def _use_model(self) -> None:
        self.workflow.use_model(self.models.currentData())

    def _show_failure(self, title: str, error: PlayscapeError) -> None:
        show_error(self, f"{title} failed. Nothing was lost.", error)

    def _show_imported(self, ids: list[int]) -> None:
        if not self.isVisible():
            return
        if ids[1:]:
            self.selection_state.select(Selection(np.array(ids), "Just imported"))
            self.menus.view.whole_map.trigger()
        else:
            self.selection_state.choose(ids[0], reveal=True)

    def changeEvent(self, event: QEvent) -> None:
        # The command line may have changed the library while the window was inactive.
        returned = event.type() == QEvent.Type.ActivationChange and self.isActiveWindow()
        if returned and self.isVisible() and not self.jobs.busy:
            self.session.refresh()
        super().changeEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        dragged = event.mimeData()
        if not (self.jobs.busy or event.source()) and (dragged.hasUrls() or dragged.hasText()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.menus.file.import_mime_data(event.mimeData())

    def closeEvent(self, event: QCloseEvent) -> None:
        settings = QSettings()
        settings.setValue("geometry", self.saveGeometry())
        settings.setValue("panels", self.saveState())
        self.workflow.close()
