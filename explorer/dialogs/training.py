"""The training dialog: settings first, then the job as it runs. It never blocks the window."""

from dataclasses import asdict

import pyqtgraph as pg
from PySide6.QtCore import Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QHBoxLayout,
    QRadioButton,
    QVBoxLayout,
    QWidget,
)

from engine.audio import has_sound_store
from engine.model import checkpoint_of
from engine.progress import Progress
from engine.training import LibrarySize, estimate
from explorer.dialogs.messages import show_message
from explorer.dialogs.settings_form import SettingsForm, TransitionsForm
from explorer.jobs import Workflow, sound, tasks
from explorer.map import Preview, Viewport
from explorer.panels import JobProgress
from explorer.state import Appearance
from explorer.widgets import column_of, plain_label, row_of
from explorer.wording import cost_summary, format_count

_TRAINING_TASKS = tasks.train, sound.train_transitions


class TrainingDialog(QDialog):
    transitions_trained = Signal()

    def __init__(self, parent: QWidget, workflow: Workflow, appearance: Appearance) -> None:
        super().__init__(parent)
        self.setWindowTitle("Train a model")
        self._workflow, self._jobs, self._appearance = workflow, workflow.jobs, appearance
        self._intro = plain_label(wrap=True)
        self.of_map = QRadioButton("A map of playlists")
        self.of_map.setChecked(True)
        self.of_transitions = QRadioButton("Transitions between tracks")
        self._kinds = row_of(self.of_map, self.of_transitions, None)
        self.form, self.transitions_form = SettingsForm(), TransitionsForm()
        self.cost = plain_label(style="faint", wrap=True)
        self._size = LibrarySize(0, 0, 0)
        self.progress = JobProgress(self._jobs)
        self.map_preview = _MapPreview(appearance)
        self._plot = pg.PlotWidget(background=None, enableMenu=False)
        self._plot.setMouseEnabled(False, False)
        self._plot.hideButtons()
        self._plot.setFixedSize(380, 300)
        self.curve = self._plot.plot()
        self._losses: list[float] = []

        self._running = QWidget()
        pictures, running = QHBoxLayout(), QVBoxLayout(self._running)
        self._map_so_far = column_of(plain_label("The map so far", "heading"), self.map_preview)
        pictures.addWidget(column_of(plain_label("Loss (lower is better)", "heading"), self._plot))
        pictures.addWidget(self._map_so_far)
        running.setContentsMargins(0, 0, 0, 0)
        running.setSpacing(14)
        running.addLayout(pictures)
        running.addWidget(self.progress)

        buttons = QDialogButtonBox()
        self.start = buttons.addButton("Train", QDialogButtonBox.ButtonRole.AcceptRole)
        self.start.setObjectName("primary")
        self._close = buttons.addButton("Close", QDialogButtonBox.ButtonRole.RejectRole)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(20, 18, 20, 16)
        layout.setSpacing(14)
        layout.setSizeConstraint(QVBoxLayout.SizeConstraint.SetFixedSize)
        forms = self.form, self.transitions_form
        for widget in (self._kinds, self._intro, *forms, self.cost, self._running, buttons):
            layout.addWidget(widget)

        self.form.changed.connect(self._estimate)
        self.of_transitions.toggled.connect(self._refresh)
        buttons.accepted.connect(self._train)
        buttons.rejected.connect(self.reject)
        workflow.session.library_changed.connect(self._refresh)
        workflow.session.closing.connect(self.close)
        self._jobs.started.connect(self._reset)
        self._jobs.stopped.connect(self._job_stopped)
        self._jobs.progressed.connect(self._plot_loss)
        self._jobs.previewed.connect(self.map_preview.preview.show)

    def present(self, *, transitions: bool = False, encoder: str | None = None) -> None:
        if encoder:
            self.form.set_encoder(encoder)
        if self._is_training():
            transitions = self._jobs.task is sound.train_transitions
        (self.of_transitions if transitions else self.of_map).setChecked(True)
        self._show_page()
        self.show()
        self.raise_()
        self.activateWindow()

    def _train(self) -> None:
        if self.of_map.isChecked():
            self._workflow.train(self.form.settings())
        else:
            settings = asdict(self.transitions_form.settings())
            self._workflow.run(
                "Training", sound.train_transitions, self._show_outcome, settings=settings
            )

    def _show_outcome(self, lines: list[str]) -> None:
        self.transitions_trained.emit()
        show_message(self.parentWidget(), lines[0], " ".join(lines[1:]))

    def _is_training(self) -> bool:
        return self._jobs.busy and self._jobs.task in _TRAINING_TASKS

    def _show_page(self) -> None:
        training = self._is_training()
        of_map = self._jobs.task is tasks.train if training else self.of_map.isChecked()
        self._size = (
            self._size
            if training and self.isVisible()
            else LibrarySize.of(self._workflow.session.library)
        )
        playlists = format_count(self._size.playlists, "playlist")
        if training:
            intro = f"Training on {playlists if of_map else 'your music'}."
            intro += " You can go on using the window."
        elif of_map:
            intro = f"Make a new map of all {playlists}. The models that you have are kept."
        else:
            intro = "Teach an LSTM how your music moves. Flows use it if it beats the plain blend."
        self._intro.setText(intro)
        self._kinds.setVisible(not training)
        self.form.setVisible(of_map and not training)
        self.transitions_form.setVisible(not (of_map or training))
        self._map_so_far.setVisible(of_map)
        self._running.setVisible(training)
        self.start.setVisible(not training)
        self.cost.setVisible(not training)
        self._close.setText("Hide" if training else "Close")
        self._estimate()

    def _estimate(self) -> None:
        library, settings = self._workflow.session.library, self.form.settings().resolved()
        if self.of_transitions.isChecked():
            has_music = has_sound_store(library.folder)
            self.cost.setText(
                "" if has_music else "Analyse a music folder first, in the Sound menu."
            )
            self.start.setEnabled(has_music and not self._jobs.busy)
            return
        cost = estimate(self._size, settings)
        resumes = (checkpoint_of(library, settings) / "latest").is_dir()
        resuming = " It goes on from where it last stopped." * resumes
        self.cost.setText(cost_summary(cost) + cost.gpu_note + resuming)
        self.start.setEnabled(not (self._jobs.busy or cost.refusal) and self._size.playlists > 0)

    def _reset(self) -> None:
        theme = self._appearance.theme
        self._losses = []
        self.curve.setData([], pen=pg.mkPen(theme.accent, width=2), antialias=True)
        self.map_preview.preview.clear()
        for side in ("left", "bottom"):
            self._plot.getAxis(side).setPen(theme.line)
            self._plot.getAxis(side).setTextPen(theme.faint)
        self._plot.getAxis("bottom").setTicks([])
        self._refresh()

    def _refresh(self) -> None:
        if self.isVisible():
            self._show_page()

    def _job_stopped(self) -> None:
        if self._jobs.task in _TRAINING_TASKS:
            self.hide()
        self._refresh()

    def _plot_loss(self, progress: Progress) -> None:
        if progress.loss is not None:
            self._losses.append(progress.loss)
            self.curve.setData(self._losses)


class _MapPreview(QWidget):
    def __init__(self, appearance: Appearance) -> None:
        super().__init__()
        self.setFixedSize(300, 300)
        self.preview = Preview(self, appearance)

    def paintEvent(self, event: QPaintEvent) -> None:
        size = self.width()
        view = Viewport(-1.05, -1.05, size / 2.1, size, size, self.devicePixelRatioF())
        with QPainter(self) as painter:
            self.preview.draw(painter, view)
