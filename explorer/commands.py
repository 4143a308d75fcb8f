"""The window's menus: each command, its shortcut, and when it can be used."""

from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QFileDialog, QMenu

from engine.formats.files import SUFFIXES
from explorer.dialogs.messages import tell
from explorer.dialogs.sources import SourcesDialog
from explorer.map.export import export_map
from explorer.theme import THEMES

if TYPE_CHECKING:
    from explorer.window import MainWindow

Key = QKeySequence.StandardKey
_SAVE_AS = {"Picture (*.png)": ".png", "Coordinates (*.csv)": ".csv", "Vectors (*.npy)": ".npy"}


class Commands(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window, self._workflow = window, window.workflow
        workflow, browser, map = window.workflow, window.browser, window.map
        file, view, model, help = (
            window.menuBar().addMenu(title) for title in ("&File", "&View", "&Model", "&Help")
        )
        self.open = _add(file, "&Open your playlists…", self._open_files, Key.Open)
        self.open.setIconText("Open your playlists…")
        folder = _add(file, "Open a &folder of playlists…", self._open_folder, "Ctrl+Shift+O")
        file.addSeparator()
        self._own = _add(file, "Show &my library", lambda: workflow.show_own(workflow.own_folder))
        self._sample = _add(file, "Show the sam&ple", workflow.show_sample)
        other = _add(file, "Use another &library folder…", self._change_library)
        sources = _add(file, "Sou&rces…", lambda: SourcesDialog(window, browser.library).open())
        file.addSeparator()
        self._save = _add(file, "&Save the map as…", self._save_map, Key.Save)
        file.addSeparator()
        _add(file, "&Quit", window.close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)
        self._need_idle = (self.open, folder, other, sources)

        self.find = _add(view, "&Search playlists", self._search, Key.Find)
        _add(view, "&Clear the pick", lambda: browser.choose(None), "Esc")
        view.addSeparator()
        _add(view, "Zoom &in", lambda: map.zoom(1.5), Key.ZoomIn, "Ctrl+=")
        _add(view, "Zoom &out", lambda: map.zoom(1 / 1.5), Key.ZoomOut)
        self.whole_map = _add(view, "&Whole map", map.show_whole, "Ctrl+0")
        view.addSeparator()
        for number, dock in enumerate(window.docks, start=1):
            dock.toggleViewAction().setShortcut(f"Ctrl+{number}")
            view.addAction(dock.toggleViewAction())
        self._add_themes(view.addMenu("&Theme"))

        self.train = _add(model, "&Train a model…", window.training.bring_up, "Ctrl+T")
        self.train.setIconText("Train a model…")
        self.update_map = _add(model, "&Update the map", workflow.update_map)
        _add(help, "&About Playscape", self._about).setMenuRole(QAction.MenuRole.AboutRole)
        for signal in (window.jobs.started, window.jobs.stopped, browser.model_changed):
            signal.connect(self._enable)

    def _add_themes(self, menu: QMenu) -> None:
        appearance, group = self._window.appearance, QActionGroup(self)
        for choice in ("system", *THEMES):
            action = _add(menu, f"&{choice.capitalize()}", partial(appearance.choose, choice))
            action.setCheckable(True)
            action.setChecked(choice == appearance.choice)
            group.addAction(action)

    def _enable(self) -> None:
        idle, browser = not self._workflow.jobs.busy, self._workflow.browser
        for action in self._need_idle:
            action.setEnabled(idle)
        on_own = browser.library.folder == self._workflow.own_folder.absolute()
        self._own.setEnabled(idle and not on_own)
        self._sample.setEnabled(idle and (on_own or browser.model is None))
        self.update_map.setEnabled(idle and bool(browser.model and browser.model.is_behind))
        self._save.setEnabled(browser.model is not None)
        self.train.setEnabled(browser.library.revision > 0)

    def _open_files(self) -> None:
        kinds = f"Playlists ({' '.join('*' + suffix for suffix in SUFFIXES)});;All files (*)"
        if paths := QFileDialog.getOpenFileNames(self._window, "Open your playlists", "", kinds)[0]:
            self._workflow.import_files(paths)

    def _open_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self._window, "Open a folder of playlists"):
            self._workflow.import_files([folder])

    def _change_library(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self._window, "Choose a library folder"):
            self._workflow.show_own(Path(folder))

    def _save_map(self) -> None:
        window, kinds = self._window, ";;".join(_SAVE_AS)
        dialog = QFileDialog(window, "Save the map", "map", kinds)
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix("png")
        dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(_SAVE_AS[kind]))
        if dialog.exec() and window.browser.model:
            file = Path(dialog.selectedFiles()[0])
            export_map(window.browser.model, file, window.appearance.theme)

    def _search(self) -> None:
        self._window.docks[0].show()
        self._window.playlists.search.setFocus()
        self._window.playlists.search.selectAll()

    def _about(self) -> None:
        tell(
            self._window,
            f"Playscape {version('playscape')}",
            "Music playlists as a map. Everything runs on this computer.\n\n"
            f"Your library: {self._workflow.own_folder}",
        )


def _add(menu: QMenu, text: str, run: Callable[[], object], *keys: Key | str) -> QAction:
    action = menu.addAction(text)
    action.setShortcuts([QKeySequence(key) for key in keys])
    action.triggered.connect(lambda: run())
    return action
