"""The Model menu."""

from typing import TYPE_CHECKING, Any

from explorer.dialogs.genres import GenresDialog
from explorer.dialogs.statistics import StatisticsDialog
from explorer.menus.menu import Menu

if TYPE_CHECKING:
    from explorer.window import MainWindow


class ModelMenu(Menu):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window, "&Model")
        add, session = self.add, self.session
        self.train = add(
            "&Train a model…", window.training.bring_up, "Ctrl+T",
            when=lambda: session.library.revision, short="Train a model…",
        )  # fmt: skip
        self.models = add(
            "&Models and their scores…", window.models_dialog.bring_up, "Ctrl+Shift+M"
        )
        self.statistics = add(
            "Library &statistics…",
            self._describe,
            when=lambda: self.idle() and session.library.revision,
        )
        self.genres = add(
            "Review &genres…",
            self._review,
            "Ctrl+G",
            when=lambda: self.idle() and self.mapped() and not session.is_behind,
        )
        self.update_map = add(
            "&Update the map",
            self.workflow.update_map,
            when=lambda: self.idle() and session.is_behind,
        )

    def _describe(self) -> None:
        def show(found: dict[str, Any]) -> None:
            StatisticsDialog(self.window, found, self.window.appearance.theme).show()

        self.workflow.run("Describing the library", "describe_library", show)

    def _review(self) -> None:
        if self.session.atlas:
            GenresDialog(self.window, self.workflow, self.session.atlas).open()
