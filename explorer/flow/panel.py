"""The Flow panel: a flow by each of the three measures, side by side, to play, change and save."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QItemSelection, QPoint, Qt
from PySide6.QtGui import QAction, QHideEvent
from PySide6.QtWidgets import QButtonGroup, QMenu, QRadioButton, QToolButton, QVBoxLayout, QWidget

from engine.audio import MEASURES, FlowSettings, Step, mixing
from engine.errors import PlayscapeError
from explorer.dialogs import saving, show_error
from explorer.flow.controls import FlowControls, small_button
from explorer.flow.figure import FlowFigure, tags_by_strength
from explorer.flow.flow_state import FlowState
from explorer.flow.player import Player
from explorer.jobs import Workflow
from explorer.state import Appearance
from explorer.widgets import button_for, column_of, plain_label, row_of, tooltip, truncate
from explorer.wording import (
    MEASURE_NAMES,
    PREDICTOR_NAMES,
    flow_name,
    format_count,
    format_time,
    shortfall_note,
    track_line,
)

_EMPTY_HINT = (
    "A flow is a playlist of your own music files,\n"
    "in which each track begins much as the one before it ends."
)


class FlowPanel(QWidget):
    def __init__(
        self, workflow: Workflow, appearance: Appearance, analyse: QAction, close: QAction
    ) -> None:
        super().__init__()
        self._workflow, self.measure, self._playing_measure = workflow, FlowSettings().measure, ""
        self.flows, self.player, self.controls = FlowState(self), Player(self), FlowControls()
        self.figures = {m: FlowFigure(f"Flow by {MEASURE_NAMES[m]}", appearance) for m in MEASURES}
        self.choices = {m: QRadioButton(MEASURE_NAMES[m]) for m in MEASURES}
        self.status = plain_label(style="faint", wrap=True, narrow=True)
        self.hear = self._action("Hear the transition", self._hear, "Into the chosen track (Enter)")
        self.play = self._action("Play", self._play, "All of it, from the chosen track on")
        self.stop = self._action("Stop", self.player.stop, "Stop playing")
        self.save = self._action("Save…", self._save, "Into the library")
        self.export = self._action("Export…", self._export, "As a file")
        self.runners_up = QMenu(self)
        self.swap = small_button("Swap for", "A runner-up. The tracks after it are chosen again.")
        self.swap.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.swap.setMenu(self.runners_up)
        self._analyse = button_for(analyse)

        group, columns = QButtonGroup(self), []
        for measure, figure in self.figures.items():
            self.choices[measure].setToolTip(MEASURES[measure])
            group.addButton(self.choices[measure])
            columns.append(column_of(self.choices[measure], figure, spacing=0))
            self.choices[measure].clicked.connect(partial(self._choose, measure))
            figure.selectionModel().selectionChanged.connect(partial(self._select, measure))
            figure.triggered.connect(self.hear.trigger)
            figure.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            figure.customContextMenuRequested.connect(partial(self._show_swap_menu, figure))
        playing = map(button_for, (self.hear, self.play, self.stop))
        ending = map(button_for, (self.save, self.export, close))
        layout = QVBoxLayout(self)
        layout.addWidget(self.controls)
        self._columns = row_of(*columns)
        self.empty_hint = plain_label(style="faint", wrap=True)
        self.empty_hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        for widget in (self._columns, self.empty_hint):
            layout.addWidget(widget, stretch=1)
        layout.addWidget(row_of(*playing, self.swap, self.status, self._analyse, *ending))

        self.controls.changed.connect(self._make)
        self.flows.loaded.connect(self._list_tracks)
        self.flows.changed.connect(self._show)
        self.player.moved.connect(self._show_playing)
        self.player.failed.connect(self._show_playback_error)
        appearance.changed.connect(self._show)
        workflow.session.closing.connect(self.player.stop)
        workflow.session.closing.connect(self.flows.close)

    @property
    def steps(self) -> list[Step]:
        """The flow of the chosen measure."""
        return self.flows.steps.get(self.measure, [])

    @property
    def selected_index(self) -> int | None:
        return next((index.row() for index in self.figures[self.measure].selectedIndexes()), None)

    def take_focus(self) -> None:
        """The panel itself holds the focus until the music has loaded."""
        if self.flows.collection:
            self.controls.seed.setFocus(Qt.FocusReason.TabFocusReason)
        else:
            (self if self.flows.busy else self._analyse).setFocus()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self.player.stop()

    def _action(self, text: str, run: Callable[[], object], tip: str) -> QAction:
        action = QAction(text, self, toolTip=tip, iconText=text)
        action.triggered.connect(lambda: run())
        return action

    def _list_tracks(self) -> None:
        if self.flows.collection:
            self.controls.set_tracks(self.flows.collection.tracks)

    def _make(self) -> None:
        if self.flows.collection and (stops := self.controls.stops):
            ends = self.controls.end.currentIndex() >= 0
            self.flows.make(stops, self.controls.settings(), ends=ends)

    def _choose(self, measure: str, _checked: bool = True) -> None:
        self.measure = measure
        for other in self.figures.keys() - {measure}:
            self.figures[other].clearSelection()
        self._show_choice()

    def _select(self, measure: str, selected: QItemSelection, _: QItemSelection) -> None:
        if not selected.isEmpty():
            self._choose(measure)

    def _show(self) -> None:
        selected, flows = self.selected_index, self.flows
        order = tags_by_strength([step for steps in flows.steps.values() for step in steps])
        for measure, figure in self.figures.items():
            steps = flows.steps.get(measure, [])
            if measure == self._playing_measure and steps is not figure.steps:
                self.player.stop()
            figure.show_steps(steps, order)
            figure.setEnabled(bool(steps))
        if selected is not None:
            figure = self.figures[self.measure]
            figure.setCurrentIndex(figure.model().index(selected, 0))
        self.controls.setEnabled(flows.collection is not None)
        lacks_music = flows.collection is None and not flows.busy
        self._columns.setVisible(not lacks_music)
        self.empty_hint.setText(f"{_EMPTY_HINT}\n\n{flows.error}")
        for widget in (self.empty_hint, self._analyse):
            widget.setVisible(lacks_music)
        if self.hasFocus():
            self.take_focus()
        self._show_choice()

    def _show_choice(self) -> None:
        self.choices[self.measure].setChecked(True)
        steps, selected, collection = self.steps, self.selected_index, self.flows.collection
        is_ready = bool(steps) and not self.flows.busy
        for action in (self.play, self.save, self.export):
            action.setEnabled(is_ready)
        self.hear.setEnabled(is_ready and len(steps) > 1)
        self.runners_up.clear()
        if is_ready and collection and selected is not None:
            for row in steps[selected].runners_up:
                name = truncate(track_line(collection.tracks[row]), 70).replace("&", "&&")
                self.runners_up.addAction(
                    name, partial(self.flows.swap, self.measure, selected, row)
                )
        self.swap.setEnabled(not self.runners_up.isEmpty())
        self._show_playing()

    def _show_playing(self) -> None:
        position = self.player.position
        for measure, figure in self.figures.items():
            is_playing = position and measure == self._playing_measure
            figure.playing = (
                (position[0].position, position[1]) if position and is_playing else None
            )
            figure.viewport().update()
        self.stop.setEnabled(position is not None)
        if position:
            text = f"Playing {track_line(position[0].step.track)}, {format_time(position[1])}"
        elif self.flows.busy:
            text = "Working…"
        else:
            text = (self.flows.error or self._summary()) if self.flows.collection else ""
        self.status.setText(text)
        self.status.setToolTip(tooltip(text))

    def _summary(self) -> str:
        if not self.steps:
            return ""
        sequencer, seconds = (
            self.flows.sequencers[self.measure],
            sum(s.sound.seconds for s in self.steps),
        )
        return (
            f"{format_count(len(self.steps), 'track')},"
            f" {format_count(round(seconds / 60), 'minute')}."
            f" Thin strips are what {PREDICTOR_NAMES[sequencer.predictor.name]} predicted."
            f" {shortfall_note(self.steps, sequencer.settings.length)}"
        )

    def _show_swap_menu(self, figure: FlowFigure, point: QPoint) -> None:
        if self.swap.isEnabled():
            self.runners_up.popup(figure.viewport().mapToGlobal(point))

    def _hear(self) -> None:
        self._start_playback(mixing.transition_passages(self.steps, self.selected_index or 1))

    def _play(self) -> None:
        self._start_playback(mixing.full_passages(self.steps, self.selected_index or 0))

    def _start_playback(self, passages: list[mixing.Passage]) -> None:
        self._playing_measure = self.measure
        try:
            self.player.play(passages)
        except PlayscapeError as error:
            self._show_playback_error(error)

    def _show_playback_error(self, error: PlayscapeError) -> None:
        show_error(self.window(), "That cannot be played.", error)

    def _save(self) -> None:
        tracks = [step.track for step in self.steps]
        saving.save(self.window(), self._workflow, flow_name(self.steps), tracks)

    def _export(self) -> None:
        saving.export(self.window(), flow_name(self.steps), [step.track for step in self.steps])
