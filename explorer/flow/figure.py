"""The paper's figure 2 for one flow: tags across, time downward, and each track's name beside it.

A thin strip above each track holds the tags that were predicted for its opening.
"""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QEvent, QPoint, QRect, QSize, QStringListModel, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QImage, QKeyEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QFrame,
    QListView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QToolTip,
    QWidget,
)

from engine.audio import TAGS, Step, Tags
from explorer.map import rgb
from explorer.state import Appearance
from explorer.widgets import AnyIndex, draw_text, tooltip
from explorer.wording import format_time, track_line

_STRIP, _GAP = 4, 3
_FONT_SCALE = 0.8
_MAX_PROBABILITY = 0.5
"""The probability that gets the ramp's last colour."""
_MIN_TEXT, _MAX_TAGS_SHARE = 150, 0.55


def tags_by_strength(steps: list[Step]) -> NDArray[np.intp]:
    """Tag indices, by descending sum of squared probabilities over these tracks."""
    return np.argsort(-sum(step.sound.overall**2 for step in steps) * np.ones(len(TAGS)))


class FlowFigure(QListView):
    triggered = Signal()
    """A track was double-clicked, or Enter was pressed."""

    def __init__(self, name: str, appearance: Appearance) -> None:
        super().__init__()
        self.setObjectName("acting")
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setUniformItemSizes(True)
        self.appearance, self.steps = appearance, list[Step]()
        self.playing: tuple[int, float] | None = None
        """The index of the track that is playing, and the time in its file, in seconds."""
        self._order, self._names = np.arange(len(TAGS)), QStringListModel(self)
        self.setModel(self._names)
        self.setItemDelegate(_BandDelegate(self))
        self._heading = _TagNames(self)
        room = round(_FONT_SCALE * self.fontMetrics().horizontalAdvance("progressive rock")) + 8
        self.setViewportMargins(0, room, 0, 0)
        self.doubleClicked.connect(self.triggered)

    @property
    def cell(self) -> int:
        return round(_FONT_SCALE * self.fontMetrics().height())

    @property
    def tags(self) -> NDArray[np.intp]:
        """The indices of the tags shown: as many as have room for their names."""
        room = min(_MAX_TAGS_SHARE * self.width(), self.width() - _MIN_TEXT)
        return self._order[: max(3, int(room // self.cell))]

    def show_steps(self, steps: list[Step], order: NDArray[np.intp]) -> None:
        self._order = order
        if steps is not self.steps:
            self.steps = steps
            self._names.setStringList([track_line(step.track) for step in steps])
        self._heading.update()
        self.viewport().update()

    def caption_at(self, point: QPoint) -> list[str]:
        if not (index := self.indexAt(point)).isValid():
            return []
        step, (strip, band) = self.steps[index.row()], self.areas(self.visualRect(index))
        if point.x() > band.right():
            return [track_line(step.track), step.track.path or ""]
        tag = self.tags[point.x() // self.cell]
        if point.y() <= strip.bottom() and step.predicted is not None:
            return [f"Predicted: {TAGS[tag]} {step.predicted[tag]:.0%}"]
        segment = _segment_per_pixel(step, band.height())[
            max(0, min(point.y(), band.bottom()) - band.y())
        ]
        start, end = map(format_time, step.sound.times[segment : segment + 2])
        return [f"{TAGS[tag]} {step.sound.tags[segment, tag]:.0%}", f"{start} to {end}"]

    def areas(self, row: QRect) -> tuple[QRect, QRect]:
        """The rectangles of the prediction's strip and of the track's band, within a row."""
        strip = QRect(0, row.top() + _GAP, len(self.tags) * self.cell, _STRIP)
        return strip, QRect(
            0, strip.bottom() + _GAP, strip.width(), row.bottom() - strip.bottom() - 2 * _GAP + 2
        )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.triggered.emit()
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._heading.setGeometry(0, 0, self.width(), self.viewportMargins().top())

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (lines := self.caption_at(event.pos())):
            QToolTip.showText(event.globalPos(), tooltip(*lines), self)
            return True
        return super().viewportEvent(event)


def _segment_per_pixel(step: Step, pixels: int) -> NDArray[np.intp]:
    """The segment that each row of pixels shows. The first and the last are never left out."""
    times = step.sound.times
    return np.searchsorted(times[1:-1], np.linspace(times[0], times[-1], pixels))


class _TagNames(QWidget):
    def __init__(self, figure: FlowFigure) -> None:
        super().__init__(figure)
        self._figure = figure

    def paintEvent(self, event: QPaintEvent) -> None:
        figure = self._figure
        with QPainter(self) as painter:
            painter.translate(0, self.height())
            painter.rotate(-90)
            for column, tag in enumerate(figure.tags):
                area = QRect(3, column * figure.cell, self.height(), figure.cell)
                draw_text(
                    painter, area, TAGS[tag], figure.appearance.theme.text, self.font(), _FONT_SCALE
                )


class _BandDelegate(QStyledItemDelegate):
    def __init__(self, figure: FlowFigure) -> None:
        super().__init__(figure)
        self._figure = figure

    def sizeHint(self, option: QStyleOptionViewItem, index: AnyIndex) -> QSize:
        return QSize(1, 2 * option.fontMetrics.height() + 2 * _GAP + _STRIP)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: AnyIndex) -> None:
        figure, theme = self._figure, self._figure.appearance.theme
        step, (strip, band) = figure.steps[index.row()], figure.areas(option.rect)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, QColor(theme.chosen))
        if step.predicted is not None:
            painter.fillRect(
                option.rect.adjusted(0, 0, 0, 1 - option.rect.height()), QColor(theme.line)
            )
            painter.drawImage(strip, self._image(step.predicted[None]))
        painter.drawImage(
            band, self._image(step.sound.tags[_segment_per_pixel(step, band.height())])
        )
        is_playing = figure.playing is not None and figure.playing[0] == index.row()
        if figure.playing and is_playing:
            down = np.interp(figure.playing[1], step.sound.times[[0, -1]], [0, band.height() - 2])
            painter.fillRect(0, band.top() + round(down), band.width() + 5, 2, QColor(theme.text))

        line = option.rect.adjusted(band.width() + 8, _GAP + 2, -4, 0)
        line.setHeight(option.fontMetrics.height())
        title, colour = f"{index.row() + 1}. {step.track.label}", (theme.text, theme.accent)
        draw_text(painter, line, title, colour[is_playing], option.font)
        line.translate(0, line.height())
        draw_text(painter, line, _details(step), theme.faint, option.font, 0.85)
        painter.restore()

    def _image(self, tags: Tags) -> QImage:
        theme, shown = self._figure.appearance.theme, tags[:, self._figure.tags]
        ramp = np.array(list(map(rgb, [theme.canvas, *theme.ramp.split()])))
        marks = np.linspace(0, _MAX_PROBABILITY, len(ramp))
        pixels = np.dstack([np.interp(shown, marks, channel) for channel in ramp.T]).astype(
            np.uint8
        )
        rows, columns = shown.shape
        return QImage(
            pixels.tobytes(), columns, rows, 3 * columns, QImage.Format.Format_RGB888
        ).copy()


def _details(step: Step) -> str:
    distance = "seed" if step.distance is None else f"{step.distance:.2f} away"
    tempo = f"{step.sound.tempo:.0f} bpm" if step.sound.tempo else None
    return " · ".join(filter(None, (distance, tempo, step.track.artist_label)))
