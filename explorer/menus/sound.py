"""The Sound menu: analysing a music folder, training transitions, and the Flow panel."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QStandardPaths
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFileDialog, QMessageBox

from engine.audio import trained_transitions
from engine.library import audio_tags_mtime
from explorer.dialogs import TrainingDialog, show_message
from explorer.jobs import sound
from explorer.menus.menu import Menu, MenuContext
from explorer.wording import format_count

if TYPE_CHECKING:
    from explorer.flow import FlowPanel

_MAX_LISTED = 5
_ABOUT_THE_TAGGER = (
    "Analysis needs musicnn, a network that tags music. It is 9 MB, and is fetched once from its"
    " author's repository on GitHub. Nothing about your music is sent.\n\n"
    "If you have his wheel or his repository already, choose that instead. Or read only the files'"
    " own tags, which is enough for the map."
)


class SoundMenu(Menu):
    def __init__(self, context: MenuContext, training: TrainingDialog) -> None:
        super().__init__(context, "S&ound")
        self.panel: FlowPanel | None = None
        """Made on first use, so that the window starts without decoders."""
        self.analyse = self.add(
            "&Analyse a music folder…", self._analyse, when=self.is_idle, short="Analyse a folder…"
        )
        self.flow = self.add("Make a &flow", self._go_to_panel, "Ctrl+Shift+L")
        self.train = self.add(
            "&Train transitions…",
            lambda: training.present(transitions=True),
            when=lambda: self.session.library.revision,
        )
        self._loaded_version: object = None
        self.session.library_changed.connect(self._refresh)
        training.transitions_trained.connect(self._refresh)

    def show_panel(self) -> None:
        if self.panel is None:
            from explorer.flow import FlowPanel

            close = QAction("Close", self)
            close.triggered.connect(self.docks.flow.hide)
            self.panel = FlowPanel(self.workflow, self.state.appearance, self.analyse, close)
            self.docks.flow.setWidget(self.panel)
            self.docks.flow.hide()
        self.docks.bring_forward(self.docks.flow, round(0.6 * self.window.height()))
        self._refresh()

    def _go_to_panel(self) -> None:
        self.show_panel()
        assert self.panel
        self.panel.take_focus()

    def _refresh(self) -> None:
        """Reloads the panel only if the music or the LSTM changed, since that loses swaps."""
        if self.panel and not self.docks.flow.isHidden():
            library, folder = self.session.library, self.session.library.folder
            state = (
                folder,
                audio_tags_mtime(folder),
                library.last_removal,
                trained_transitions(folder),
            )
            if state != self._loaded_version:
                self._loaded_version = state
                self.panel.flows.load(folder)

    def _analyse(self) -> None:
        from engine.audio import has_weights

        default = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.MusicLocation)
        music = QFileDialog.getExistingDirectory(self.window, "Analyse a music folder", default)
        if not music:
            return
        if choice := (None, False) if has_weights() else self._ask_for_weights():
            show = partial(self._show_analysis, tags_only=choice[1])
            self.workflow.run_on_own("Analysing", sound.analyse, show, music, *choice)

    def _ask_for_weights(self) -> tuple[str | None, bool] | None:
        """A local copy of the weights, and whether to read only tags. None if cancelled."""
        box = QMessageBox(
            QMessageBox.Icon.NoIcon, "Playscape", _ABOUT_THE_TAGGER, parent=self.window
        )
        download = box.addButton("Download", QMessageBox.ButtonRole.AcceptRole)
        tags = box.addButton("Read tags only", QMessageBox.ButtonRole.ActionRole)
        file = box.addButton("Choose a file…", QMessageBox.ButtonRole.ActionRole)
        folder = box.addButton("Choose a folder…", QMessageBox.ButtonRole.ActionRole)
        box.addButton(QMessageBox.StandardButton.Cancel)
        box.exec()
        box.deleteLater()
        chosen = ""
        if box.clickedButton() is file:
            chosen = QFileDialog.getOpenFileName(self.window, "Choose musicnn's wheel")[0]
        elif box.clickedButton() is folder:
            chosen = QFileDialog.getExistingDirectory(self.window, "Choose musicnn's folder")
        if chosen or box.clickedButton() in (download, tags):
            return chosen or None, box.clickedButton() is tags
        return None

    def _show_analysis(self, lines: list[str], *, tags_only: bool) -> None:
        self.workflow.map_own_library()
        if not tags_only:
            self.show_panel()
        summary, *skipped = lines
        self.workflow.imported.emit([summary], False)
        if skipped:
            headline = f"{format_count(len(skipped), 'file')} could not be used."
            everything = "\n".join(skipped) if skipped[_MAX_LISTED:] else ""
            show_message(self.window, headline, "\n".join(skipped[:_MAX_LISTED]), everything)
