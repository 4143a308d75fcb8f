"""The library in numbers and plots."""

from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QVBoxLayout, QWidget

from explorer.charts.corpus import CorpusCharts
from explorer.charts.drawing import save_charts
from explorer.dialogs.prompts import PICTURE, ask_file
from explorer.theme import Theme
from explorer.widgets import plain_label
from explorer.wording.common import statistics_lines


class StatisticsDialog(QDialog):
    def __init__(self, parent: QWidget, statistics: dict[str, Any], theme: Theme) -> None:
        super().__init__(parent)
        self.setWindowTitle("Library statistics")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(1060, 640)
        self._statistics = statistics
        self.numbers = plain_label("\n".join(statistics_lines(statistics)), wrap=True)
        self.charts = CorpusCharts(statistics, theme)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        self.save = buttons.addButton("Save a picture…", QDialogButtonBox.ButtonRole.ActionRole)
        layout = QVBoxLayout(self)
        for widget in (self.numbers, self.charts, buttons):
            layout.addWidget(widget)
        self.save.clicked.connect(self._save)
        buttons.rejected.connect(self.reject)

    def _save(self) -> None:
        if file := ask_file(self, "Save a picture", "statistics", PICTURE):
            save_charts([CorpusCharts(self._statistics, self.charts.theme)], file)
