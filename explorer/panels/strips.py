"""Genres as a strip of colours: either in track order, or as a stacked bar of their shares."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from itertools import accumulate, groupby

from PySide6.QtCore import QEvent, QRect
from PySide6.QtGui import QColor, QHelpEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from engine.library import Track
from explorer.state import Appearance
from explorer.widgets import draw_text, tooltip
from explorer.wording import percent, track_line


class GenreStrip(QWidget):
    def __init__(self, appearance: Appearance) -> None:
        super().__init__()
        self._appearance = appearance
        self.parts: list[tuple[str, float]] = []
        """Genres and their widths, as shares."""
        self._colours: Mapping[str, str] = {}
        self._tracks: Sequence[Track] = ()
        self.setFixedHeight(9)

    def show_tracks(
        self, genres: Sequence[str], colours: Mapping[str, str], tracks: Sequence[Track]
    ) -> None:
        self.parts = [(genre, len(list(run)) / len(genres)) for genre, run in groupby(genres)]
        self._colours, self._tracks = colours, tracks
        self.setAccessibleName("The genre of each track, from first to last")
        self.update()

    def show_shares(self, shares: Mapping[str, float], colours: Mapping[str, str]) -> None:
        self.parts, self._colours = list(shares.items()), colours
        self.setAccessibleName(
            ", ".join(f"{percent(share)} {genre}" for genre, share in self.parts)
        )
        self.setFixedHeight(self.fontMetrics().height() + 4)

    def _edges(self) -> list[int]:
        return [
            round(self.width() * edge)
            for edge in accumulate((w for _, w in self.parts), initial=0.0)
        ]

    def paintEvent(self, event: QPaintEvent) -> None:
        edges, theme = self._edges(), self._appearance.theme
        with QPainter(self) as painter:
            for (genre, share), left, right in zip(self.parts, edges, edges[1:], strict=False):
                colour = QColor(self._colours.get(genre, theme.other))
                area = QRect(left, 0, right - left, self.height())
                painter.fillRect(area, colour)
                texts = () if self._tracks else (f"{genre} {percent(share)}", genre)
                width = self.fontMetrics().horizontalAdvance
                if fits := [t for t in texts if 0.85 * width(t) + 8 < area.width()]:
                    is_light = (
                        0.3 * colour.redF() + 0.6 * colour.greenF() + 0.1 * colour.blueF() > 0.5
                    )
                    ink = "black" if is_light else "white"
                    draw_text(painter, area.adjusted(4, 0, 0, 0), fits[0], ink, self.font(), 0.85)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.parts:
            x = min(event.pos().x(), self.width() - 1)
            genre, share = self.parts[min(bisect_right(self._edges(), x), len(self.parts)) - 1]
            index = x * len(self._tracks) // self.width()
            about = (
                f"{index + 1}. {track_line(self._tracks[index])}"
                if self._tracks
                else percent(share)
            )
            QToolTip.showText(event.globalPos(), tooltip(genre, about), self)
            return True
        return super().event(event)
