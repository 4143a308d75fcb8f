"""The Model menu."""

from typing import Any

from explorer.dialogs import GenresDialog, ModelsDialog, StatisticsDialog, TrainingDialog
from explorer.jobs import tasks
from explorer.menus.menu import Menu, MenuContext


class ModelMenu(Menu):
    def __init__(
        self, context: MenuContext, training: TrainingDialog, models: ModelsDialog
    ) -> None:
        super().__init__(context, "&Model")
        add, session = self.add, self.session
        self.train = add(
            "&Train a model…", training.present, "Ctrl+T",
            when=lambda: session.library.revision, short="Train a model…",
        )  # fmt: skip
        self.models = add("&Models and their scores…", models.present, "Ctrl+Shift+M")
        self.statistics = add(
            "Library &statistics…",
            self._describe,
            when=lambda: self.is_idle() and session.library.revision,
        )
        self.genres = add(
            "Review &genres…",
            self._review,
            "Ctrl+G",
            when=lambda: self.is_idle() and self.has_map() and not session.is_behind,
        )
        self.update_map = add(
            "&Update the map",
            self.workflow.update_map,
            when=lambda: self.is_idle() and session.is_behind,
        )

    def _describe(self) -> None:
        def show(statistics: dict[str, Any]) -> None:
            StatisticsDialog(self.window, statistics, self.state.appearance.theme).show()

        self.workflow.run("Describing the library", tasks.describe_library, show)

    def _review(self) -> None:
        if self.session.atlas:
            GenresDialog(self.window, self.workflow, self.session.atlas).open()
