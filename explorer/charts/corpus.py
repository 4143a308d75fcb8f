"""The library's Zipf plot, its lengths, and its tracks by genre (thesis, chapter 7)."""

from typing import Any

import numpy as np

from explorer.charts.drawing import SYMBOLS, ChartGrid
from explorer.theme import Theme


class CorpusCharts(ChartGrid):
    export_height = 760

    def __init__(self, statistics: dict[str, Any], theme: Theme) -> None:
        super().__init__(theme)
        dots = {"pen": None, "symbol": "o", "symbolSize": 4, "symbolPen": None}
        for row, (key, title, x_label) in enumerate(
            (("zipf", "Tracks by rank", "Rank"), ("lengths", "Lengths", "Tracks"))
        ):
            plot = self.plot(row, 0, title, x_label, "Playlists")
            plot.setLogMode(x=True, y=True)
            points = np.array([pair for pair in statistics[key] if pair[0]], float).reshape(-1, 2)
            plot.plot(points, symbolBrush=theme.accent, **dots)
            for side in ("bottom", "left"):
                plot.getAxis(side).setTicks([[(power, f"{10**power:,}") for power in range(8)]])
        if not statistics["track_map"]:
            return
        tracks, entries = self.plot(0, 1, "Tracks by genre"), []
        self.ci.removeItem(tracks)
        self.ci.addItem(tracks, 0, 1, rowspan=2)
        self.ci.layout.setColumnStretchFactor(1, 2)
        tracks.showAxes(False)
        tracks.setAspectLocked()
        largest_first = sorted(statistics["track_map"].items(), key=lambda pair: -len(pair[1]))
        for number, (genre, xy) in enumerate(largest_first):
            style = {
                "symbolBrush": self.colour(number),
                "symbol": SYMBOLS[2 * (number // 12)],
                "symbolSize": 5,
            }
            entries.append((genre, tracks.plot(np.array(xy), **dots | style)))
        self.legend(2, 2, entries)
