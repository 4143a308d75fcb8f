"""The library in numbers and plots."""

from typing import Any

from PySide6.QtWidgets import QVBoxLayout, QWidget

from explorer.charts import CorpusCharts, save_charts
from explorer.dialogs.base import Dialog
from explorer.dialogs.prompts import PICTURE, ask_file
from explorer.theme import Theme
from explorer.widgets import plain_label
from explorer.wording import statistics_lines


class StatisticsDialog(Dialog):
    def __init__(self, parent: QWidget, statistics: dict[str, Any], theme: Theme) -> None:
        super().__init__(parent, "Library statistics", 1060, 640)
        self._statistics = statistics
        self.numbers = plain_label("\n".join(statistics_lines(statistics)), wrap=True)
        self.charts = CorpusCharts(statistics, theme)
        self.save = self.add_button("Save a picture…", self._save)
        layout = QVBoxLayout(self)
        for widget in (self.numbers, self.charts, self.buttons):
            layout.addWidget(widget)

    def _save(self) -> None:
        if file := ask_file(self, "Save a picture", "statistics", PICTURE):
            save_charts([CorpusCharts(self._statistics, self.charts.theme)], file)
