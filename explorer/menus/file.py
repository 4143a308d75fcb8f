"""The File menu: importing playlists, switching libraries, and saving pictures and tables."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QApplication, QFileDialog, QMenu

from engine.formats import SEARCHES, SUFFIXES
from explorer import listening
from explorer.dialogs import (
    PICTURE,
    TABLES,
    HistoryDialog,
    ImportReportDialog,
    PasteDialog,
    SourcesDialog,
    VersionsDialog,
    ask_columns,
    ask_encoding,
    ask_file,
    saving,
)
from explorer.jobs import ImportResult, TableKind
from explorer.map import MapWithTools, save_picture
from explorer.menus.menu import Key, Menu, MenuContext
from explorer.panels import ComparisonPanel, PlaylistsPanel

_PRINT_PIXELS = 4200


class FileMenu(Menu):
    def __init__(
        self,
        context: MenuContext,
        canvas: MapWithTools,
        playlists: PlaylistsPanel,
        comparison: ComparisonPanel,
    ) -> None:
        super().__init__(context, "&File")
        self._canvas, self._playlists, self._comparison = canvas, playlists, comparison
        add, is_idle, window, workflow = self.add, self.is_idle, self.window, self.workflow
        opening = "Open your playlists…"
        self.open = add(f"&{opening}", self._open_files, Key.Open, when=is_idle, short=opening)
        add("Open a &folder of playlists…", self._open_folder, "Ctrl+Shift+O", when=is_idle)
        self.paste = add(
            "Paste a pla&ylist…",
            lambda: self.import_mime_data(QApplication.clipboard().mimeData()),
            Key.Paste,
            when=is_idle,
        )
        add("Open a table and choose its col&umns…", self._open_table, when=is_idle)
        self._last_import: ImportResult | None = None
        self.report = add(
            "The last &import's report", self._show_report, when=lambda: self._last_import
        )
        workflow.import_reported.connect(self._keep_report)
        workflow.columns_needed.connect(partial(ask_columns, window, workflow))
        workflow.encoding_needed.connect(partial(ask_encoding, window, workflow))
        self.menu.addSeparator()
        self.export = add(
            "&Export the picked playlist…", self._export, "Ctrl+Shift+E",
            when=lambda: self.selection_state.pick, short="Export…",
        )  # fmt: skip
        self._add_services(self.menu.addMenu("Listen o&n"))
        self.menu.addSeparator()
        add(
            "Show &my library",
            lambda: workflow.show_own(workflow.own_folder),
            when=lambda: is_idle() and not self._shows_own_library(),
        )
        add(
            "Show the sam&ple",
            workflow.show_sample,
            when=lambda: is_idle() and (self._shows_own_library() or not self.has_map()),
        )
        add("Use another &library folder…", self._change_library, when=is_idle)
        add("Sou&rces…", lambda: SourcesDialog(window, workflow).open(), when=is_idle)
        self.history = add(
            "&History and undo…",
            lambda: HistoryDialog(window, workflow).open(),
            "Ctrl+Shift+H",
            when=is_idle,
        )
        self.versions = add(
            "Earlier &versions of the pick…", self._show_versions,
            when=lambda: is_idle() and self.selection_state.pick,
        )  # fmt: skip
        self.menu.addSeparator()
        self.picture = add("&Save a picture…", self._save_picture, Key.Save, when=self.has_map)

        table = partial(add, into=self.menu.addMenu("Save a &table"))
        in_job = partial(table, when=lambda: is_idle() and self.has_map())
        self.tables = {
            "playlists": in_job("The listed &playlists…", partial(self._save_listed, "playlists")),
            "entries": in_job("Their &tracks…", partial(self._save_listed, "entries")),
            "neighbours": table(
                "The pick's &neighbours…",
                self._save_neighbours,
                when=lambda: self.selection_state.pick,
            ),
            "comparison": table(
                "The co&mparison…",
                self._save_comparison,
                when=lambda: self.state.comparison_state.result,
            ),
            "coordinates": in_job(
                "All &coordinates…", partial(self._save_map, "coordinates", TABLES)
            ),
            "vectors": in_job(
                "All &vectors…",
                partial(self._save_map, "vectors", f"{TABLES};;NumPy array (*.npy)"),
            ),
        }
        self.menu.addSeparator()
        add("&Quit", window.close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)

    def import_mime_data(self, data: QMimeData | None) -> None:
        """Imports files that were dropped or copied. Any other text goes to a dialog first."""
        if data and (paths := [url.toLocalFile() for url in data.urls() if url.isLocalFile()]):
            self.workflow.import_files(paths)
        else:
            PasteDialog(self.window, self.workflow, data.text() if data else "").open()

    def _add_services(self, menu: QMenu) -> None:
        group = QActionGroup(self)
        for service in SEARCHES:
            action = self.add(service, partial(listening.choose_service, service), into=menu)
            action.setCheckable(True)
            action.setChecked(service == listening.service())
            group.addAction(action)

    def _keep_report(self, result: ImportResult) -> None:
        self._last_import = result
        self.report.setEnabled(True)
        if result["needs_review"]:
            self._show_report()

    def _show_report(self) -> None:
        if self._last_import:
            ImportReportDialog(self.window, self.workflow, self._last_import).show()

    def _show_versions(self) -> None:
        if pick := self.selection_state.pick:
            VersionsDialog(self.window, self.workflow, pick.playlist).open()

    def _export(self) -> None:
        if pick := self.selection_state.pick:
            saving.export(self.window, pick.playlist.label, pick.tracks)

    def _open_table(self) -> None:
        if path := QFileDialog.getOpenFileName(self.window, "Open a table")[0]:
            ask_columns(self.window, self.workflow, path)

    def _shows_own_library(self) -> bool:
        return self.session.library.folder == self.workflow.own_folder.absolute()

    def _open_files(self) -> None:
        kinds = f"Playlists ({' '.join('*' + suffix for suffix in SUFFIXES)});;All files (*)"
        if paths := QFileDialog.getOpenFileNames(self.window, "Open your playlists", "", kinds)[0]:
            self.workflow.import_files(paths)

    def _open_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self.window, "Open a folder of playlists"):
            self.workflow.import_files([folder])

    def _change_library(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self.window, "Choose a library folder"):
            self.workflow.show_own(Path(folder))

    def _save_picture(self) -> None:
        file, canvas = ask_file(self.window, "Save a picture", "map", PICTURE), self._canvas
        if file and canvas.renderer:
            view = canvas.view
            ratio = _PRINT_PIXELS / view.width
            save_picture(
                canvas.renderer,
                replace(view, pixel_ratio=ratio),
                self.state.colour_state.kind,
                file,
            )

    def _save_listed(self, kind: TableKind) -> None:
        if file := ask_file(self.window, "Save a table", kind, TABLES):
            listed = self._playlists.full_listing()
            extra = {} if listed.values is None else {listed.extra.lower(): listed.values.tolist()}
            self.workflow.save_table(kind, file, listed.ids.tolist(), **extra)

    def _save_map(self, kind: TableKind, kinds: str) -> None:
        if file := ask_file(self.window, f"Save the {kind}", kind, kinds):
            self.workflow.save_table(kind, file)

    def _save_neighbours(self) -> None:
        pick = self.selection_state.pick
        rows = (pick and pick.neighbours) or []
        self._save_columns("neighbours", {
            "id": [row.neighbour.playlist.id for row in rows],
            "name": [row.neighbour.playlist.name for row in rows],
            "score": [row.neighbour.score for row in rows],
            "reason": [str(row.reason) for row in rows],
            "near_duplicates": [len(row.copies) for row in rows],
        })  # fmt: skip

    def _save_comparison(self) -> None:
        self._save_columns("comparison", self._comparison.table())

    def _save_columns(self, name: str, columns: dict[str, list[object]]) -> None:
        from engine.analysis import save_table  # polars and Arrow are slow to import

        if file := ask_file(self.window, "Save a table", name, TABLES):
            save_table(columns, file)
