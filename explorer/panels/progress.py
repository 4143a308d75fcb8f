"""The progress bar of the running job, with the time left and a Cancel button."""

from PySide6.QtWidgets import QGridLayout, QProgressBar, QPushButton, QSizePolicy, QWidget

from engine.progress import Progress
from explorer.jobs import JobRunner
from explorer.widgets import plain_label
from explorer.wording import format_duration


class JobProgress(QWidget):
    def __init__(self, jobs: JobRunner) -> None:
        super().__init__()
        self._jobs = jobs
        self.stage, self.left = plain_label(style="strong"), plain_label(style="faint")
        self.stage.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.bar = QProgressBar(maximum=1000, textVisible=False)
        self.cancel = QPushButton("Cancel", autoDefault=False)
        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setHorizontalSpacing(14)
        layout.setColumnStretch(0, 1)
        layout.addWidget(self.stage, 0, 0)
        layout.addWidget(self.left, 0, 1)
        layout.addWidget(self.bar, 1, 0, 1, 2)
        layout.addWidget(self.cancel, 0, 2, 2, 1)
        self.cancel.clicked.connect(jobs.cancel)
        jobs.started.connect(self._restart)
        jobs.progressed.connect(self._show)

    def _restart(self) -> None:
        self._show(Progress(self._jobs.title, 0))

    def _show(self, progress: Progress) -> None:
        self.stage.setText(progress.stage)
        self.bar.setValue(round(1000 * progress.done))
        seconds = self._jobs.seconds_left(progress.done)
        self.left.setText("" if seconds is None else f"{format_duration(seconds)} left")
