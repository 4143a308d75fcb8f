"""Scorecards side by side, as in the thesis's figures 8.1 and 8.2."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from engine.evaluation import PAIRINGS, SHUFFLES, Score, Scorecard
from explorer.charts.drawing import SYMBOLS, ChartGrid
from explorer.theme import Theme

_TASKS = (
    "Genre",
    "Genre diversity",
    "Genre switch",
    "Length",
    "Song content",
    "Neighbours, overlap@10",
)


class TaskBarChart(ChartGrid):
    export_height = 320

    def __init__(self, cards: Sequence[Scorecard], theme: Theme) -> None:
        super().__init__(theme)
        for column, task in enumerate(_TASKS):
            plot = self.plot(
                0, column, task.replace("Neighbours, ", ""), y_label="%" * (column == 0)
            )
            plot.getAxis("bottom").setTicks([])
            plot.setXRange(-0.6, len(cards) - 0.4)
            if not any(_scores(card, task) for card in cards):
                plot.getAxis("left").setTicks([])
                plot.setLabel("bottom", "not measured")
            for number, card in enumerate(cards):
                for score in _scores(card, task):
                    x, (y, margin, chance) = np.array([number]), _percentages([score])
                    plot.addItem(
                        pg.BarGraphItem(
                            x=x, height=y, width=0.8, brush=self.colour(number), pen=pg.mkPen(None)
                        )
                    )
                    plot.addItem(pg.ErrorBarItem(x=x, y=y, height=2 * margin, pen=theme.text))
                    plot.plot([number - 0.5, number + 0.5], [chance[0]] * 2, pen=_dashed(theme))
        bars = (
            pg.BarGraphItem(x=[0], height=[1], width=1, brush=self.colour(n))
            for n in range(len(cards))
        )
        entries = list(zip((card.label for card in cards), bars, strict=True))
        self.legend(1, len(_TASKS), [*entries, ("chance", pg.PlotDataItem(pen=_dashed(theme)))])


class OrderLineChart(ChartGrid):
    export_height = 560

    def __init__(self, cards: Sequence[Scorecard], theme: Theme) -> None:
        super().__init__(theme)
        lines = {}
        for row, pairing in enumerate(PAIRINGS):
            for column, kind in enumerate(SHUFFLES):
                task, x_label = f"{kind}, {pairing}", "Share of the tracks, %" * row
                plot = self.plot(row, column, task, x_label, "Accuracy, %" * (column == 0))
                plot.setLimits(minYRange=10)
                plot.addLine(y=50, pen=_dashed(theme))
                plot.getAxis("bottom").setTickSpacing(25, 25)
                for number, card in enumerate(cards):
                    scores, colour = _scores(card, task), self.colour(number)
                    x = np.array([100 * (s.proportion or 0) for s in scores])
                    y, margin, _ = _percentages(scores)
                    plot.addItem(pg.ErrorBarItem(x=x, y=y, height=2 * margin, pen=colour))
                    lines[number] = card.label, plot.plot(
                        x, y, pen=pg.mkPen(colour, width=2), symbol=SYMBOLS[number % len(SYMBOLS)],
                        symbolBrush=colour, symbolPen=None, symbolSize=8,
                    )  # fmt: skip
        self.legend(len(PAIRINGS), len(SHUFFLES), list(lines.values()))


def _scores(card: Scorecard, task: str) -> list[Score]:
    return [score for score in card.scores if score.task == task and score.value is not None]


def _percentages(scores: Sequence[Score]) -> np.ndarray:
    return 100 * np.array([(s.value, s.margin, s.chance) for s in scores], float).reshape(-1, 3).T


def _dashed(theme: Theme) -> object:
    return pg.mkPen(theme.text, style=Qt.PenStyle.DashLine)
