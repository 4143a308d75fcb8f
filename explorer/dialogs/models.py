"""Lists the library's models, with what can be done to them. It never blocks the window."""

from PySide6.QtCore import QItemSelectionModel, Qt, Signal
from PySide6.QtWidgets import (
    QAbstractItemView,
    QDialog,
    QFileDialog,
    QPushButton,
    QSpinBox,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from engine.evaluation import DEFAULT_GENRE_COVERAGE
from engine.model import folders
from engine.settings import OPTIONS
from explorer.dialogs.prompts import PICTURE, TABLES, ask_file, ask_name, confirm
from explorer.jobs import Workflow, tasks
from explorer.panels import JobProgress, ModelTabs
from explorer.state import State
from explorer.widgets import Role, plain_label, plain_tree, row_of, truncate

_MODEL_FILES = "Playscape model (*.zip)"


class ModelsDialog(QDialog):
    models_changed = Signal()

    def __init__(self, parent: QWidget, workflow: Workflow, state: State) -> None:
        super().__init__(parent)
        self.setWindowTitle("Models")
        self.resize(1100, 640)
        self._workflow, self._session = workflow, workflow.session
        self._models: dict[int, folders.ModelInfo] = {}
        self.table = plain_tree("Model", "Encoder", "Dimensions", "Seed", "Playlists", "Trained")
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.table.setColumnWidth(0, 320)
        self.table.setMaximumHeight(130)
        self.about = plain_label(style="faint", wrap=True, narrow=True)
        self.tabs, self._progress = ModelTabs(state), JobProgress(workflow.jobs)
        self.coverage = QSpinBox(
            maximum=100,
            value=round(100 * DEFAULT_GENRE_COVERAGE),
            prefix="Genres for ",
            suffix="% of tracks",
        )
        self.coverage.setToolTip("The genre tasks leave out playlists of which less is known.")
        self.buttons = {}
        for text, act in (
            ("Use", self._use), ("Rename…", self._rename), ("Delete…", self._delete),
            ("Export…", self._export), ("Import…", self._import), ("Evaluate", self._evaluate),
            ("Save the report…", self._save_report),
        ):  # fmt: skip
            self.buttons[text] = QPushButton(text, autoDefault=False)
            self.buttons[text].clicked.connect(act)
        *managing, evaluate, save = self.buttons.values()
        layout = QVBoxLayout(self)
        for widget in (
            self.table,
            self.about,
            row_of(*managing, None, self.coverage, evaluate, save),
            self._progress,
        ):
            layout.addWidget(widget)
        layout.addWidget(self.tabs, stretch=1)
        close = QPushButton("Close", autoDefault=False)
        layout.addWidget(row_of(None, close))

        close.clicked.connect(self.reject)
        self.table.itemSelectionChanged.connect(self._show_chosen)
        for signal in (
            self.models_changed,
            workflow.jobs.stopped,
            self._session.atlas_changed,
            state.appearance.changed,
        ):
            # Queued, so that the session has refreshed after a job before the list is filled.
            signal.connect(self._fill, Qt.ConnectionType.QueuedConnection)
        self._session.closing.connect(self.close)
        workflow.jobs.started.connect(self._enable)

    def present(self) -> None:
        self.show()
        self._fill()
        self.activateWindow()

    def _chosen(self) -> list[folders.ModelInfo]:
        return [
            self._models[id]
            for id in sorted(item.data(0, Role.UserRole) for item in self.table.selectedItems())
        ]

    def _fill(self) -> None:
        if not self.isVisible():
            return
        chosen = {info.id for info in self._chosen()}
        current = folders.current(self._session.library)
        self.table.blockSignals(True)
        self.table.clear()
        self._models = {info.id: info for info in folders.models(self._session.library)}
        for id, info in self._models.items():
            settings = info.settings
            name = f"{id}. {truncate(info.name, 60)}" + " (in use)" * (id == current)
            cells = [
                name,
                settings.encoder,
                str(settings.dimensions),
                str(settings.seed),
                f"{info.playlists:,}",
                info.created[:16].replace("T", " "),
            ]
            item = QTreeWidgetItem(self.table, cells)
            item.setData(0, Role.UserRole, id)
            item.setSelected(id in chosen if chosen & self._models.keys() else id == current)
            if item.isSelected():
                # The arrow keys start from here.
                self.table.setCurrentItem(item, 0, QItemSelectionModel.SelectionFlag.NoUpdate)
        self.table.blockSignals(False)
        self._show_chosen()

    def _show_chosen(self) -> None:
        chosen = self._chosen()
        self.about.setText("")
        for info in chosen if len(chosen) == 1 else ():
            used = info.settings.in_use().items()
            settings = ", ".join(
                f"{OPTIONS[name].label.lower()} {value}" for name, value in used if name != "name"
            )
            self.about.setText(" ".join([f"{settings[0].upper()}{settings[1:]}.", *info.notes]))
        # A single model has nothing to be compared with, so then all are shown.
        self.tabs.show_models(chosen if len(chosen) > 1 else list(self._models.values()))
        self._enable()

    def _enable(self) -> None:
        idle, count = not self._workflow.jobs.busy, len(self._chosen())
        for button in self.buttons.values():
            button.setEnabled(idle and count == 1)
        self.buttons["Import…"].setEnabled(idle and self._session.library.revision > 0)
        self.buttons["Evaluate"].setEnabled(idle and count > 0)
        self.buttons["Save the report…"].setEnabled(bool(self.tabs.cards))
        self._progress.setVisible(not idle)

    def _use(self) -> None:
        self._workflow.use_model(self._chosen()[0].id)

    def _rename(self) -> None:
        [info] = self._chosen()
        if name := ask_name(self, "Rename the model", "Its name:", info.name):
            folders.rename_model(self._session.library, info.id, name)
            self.models_changed.emit()

    def _delete(self) -> None:
        [info] = self._chosen()
        if confirm(self, f"Delete the model “{truncate(info.name, 60)}”? The playlists stay."):
            folders.delete_model(self._session.library, info.id)
            self._session.refresh()
            self._workflow.update_map()
            self.models_changed.emit()

    def _export(self) -> None:
        from engine.training import EXPORT_REVEALS  # the training code is slow to import

        [info] = self._chosen()
        if not confirm(self, f"{EXPORT_REVEALS} Export it?"):
            return
        if file := ask_file(self, "Export the model", info.name, _MODEL_FILES):
            self._workflow.save(tasks.export_model, file, model=info.id)

    def _import(self) -> None:
        if file := QFileDialog.getOpenFileName(self, "Import a model", "", _MODEL_FILES)[0]:
            self._workflow.run("Importing the model", tasks.import_model, file=file)

    def _evaluate(self) -> None:
        models, coverage = [info.id for info in self._chosen()], self.coverage.value() / 100
        self._workflow.run("Evaluating", tasks.evaluate, models=models, coverage=coverage)

    def _save_report(self) -> None:
        if file := ask_file(self, "Save the report", "scores", f"{TABLES};;{PICTURE}"):
            self.tabs.save_report(file)
