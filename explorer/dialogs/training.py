"""The training dialog: settings first, then the job as it runs. It never blocks the window."""

import pyqtgraph as pg
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QHBoxLayout, QVBoxLayout, QWidget

from engine.estimating import Size, estimate
from engine.model.checkpoints import checkpoint_of
from engine.progress import Progress
from explorer.dialogs.settings_form import SettingsForm
from explorer.jobs.workflow import Workflow
from explorer.map.preview import Preview
from explorer.map.raster import Viewport
from explorer.panels.progress import JobProgress
from explorer.state.appearance import Appearance
from explorer.widgets import plain_label
from explorer.wording import cost_of, counted


class TrainingDialog(QDialog):
    def __init__(self, parent: QWidget, workflow: Workflow, appearance: Appearance) -> None:
        super().__init__(parent)
        self.setWindowTitle("Train a model")
        self._workflow, self._jobs, self._appearance = workflow, workflow.jobs, appearance
        self._intro = plain_label(wrap=True)
        self.form = SettingsForm()
        self.cost = plain_label(style="faint", wrap=True)
        self._size = Size(0, 0, 0)
        self.progress = JobProgress(self._jobs)
        self.sketch = _Sketch(appearance)
        self._plot = pg.PlotWidget(background=None, enableMenu=False)
        self._plot.setMouseEnabled(False, False)
        self._plot.hideButtons()
        self._plot.setFixedSize(380, 300)
        self.curve = self._plot.plot()
        self._losses: list[float] = []

        self._running = QWidget()
        pictures, running = QHBoxLayout(), QVBoxLayout(self._running)
        for title, picture in (
            ("Loss (lower is better)", self._plot),
            ("The map so far", self.sketch),
        ):
            column = QVBoxLayout()
            column.addWidget(plain_label(title, "heading"))
            column.addWidget(picture)
            pictures.addLayout(column)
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
        for widget in (self._intro, self.form, self.cost, self._running, buttons):
            layout.addWidget(widget)

        self.form.changed.connect(self._estimate)
        buttons.accepted.connect(self._train)
        buttons.rejected.connect(self.reject)
        workflow.browser.library_changed.connect(self._refresh)
        self._jobs.started.connect(self._reset)
        self._jobs.stopped.connect(self._job_stopped)
        self._jobs.progressed.connect(self._plot_loss)
        self._jobs.previewed.connect(self.sketch.preview.show)

    def bring_up(self) -> None:
        self._show_page()
        self.show()
        self.raise_()
        self.activateWindow()

    def _train(self) -> None:
        self._workflow.train(self.form.settings())

    def _show_page(self) -> None:
        training = self._jobs.busy and self._jobs.task == "train"
        self._size = (
            self._size if training and self.isVisible() else Size.of(self._workflow.browser.library)
        )
        playlists = counted(self._size.playlists, "playlist")
        self._intro.setText(
            f"Training on {playlists}. You can go on using the window."
            if training
            else f"Make a new map of all {playlists}. The models that you have are kept."
        )
        self.form.setVisible(not training)
        self._running.setVisible(training)
        self.start.setVisible(not training)
        self.cost.setVisible(not training)
        self._close.setText("Hide" if training else "Close")
        self._estimate()

    def _estimate(self) -> None:
        library, settings = self._workflow.browser.library, self.form.settings().resolved()
        cost = estimate(self._size, settings)
        resumes = (checkpoint_of(library, settings) / "latest").is_dir()
        self.cost.setText(cost_of(cost) + " It goes on from where it last stopped." * resumes)
        self.start.setEnabled(not (self._jobs.busy or cost.refusal) and self._size.playlists > 0)

    def _reset(self) -> None:
        theme = self._appearance.theme
        self._losses = []
        self.curve.setData([], pen=pg.mkPen(theme.accent, width=2), antialias=True)
        self.sketch.preview.clear()
        for side in ("left", "bottom"):
            self._plot.getAxis(side).setPen(theme.line)
            self._plot.getAxis(side).setTextPen(theme.faint)
        self._plot.getAxis("bottom").setTicks([])
        self._refresh()

    def _refresh(self) -> None:
        if self.isVisible():
            self._show_page()

    def _job_stopped(self) -> None:
        if self._jobs.task == "train":
            self.hide()
        self._refresh()

    def _plot_loss(self, progress: Progress) -> None:
        if progress.loss is not None:
            self._losses.append(progress.loss)
            self.curve.setData(self._losses)


class _Sketch(QWidget):
    def __init__(self, appearance: Appearance) -> None:
        super().__init__()
        self.setFixedSize(300, 300)
        self.preview = Preview(self, appearance)

    def paintEvent(self, event: QPaintEvent) -> None:
        size = self.width()
        view = Viewport(-1.05, -1.05, size / 2.1, size, size, self.devicePixelRatioF())
        with QPainter(self) as painter:
            self.preview.draw(painter, view)
