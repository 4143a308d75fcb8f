"""The inputs of a flow: its seed, waypoints and end, and its settings."""

import random
from functools import partial

from PySide6.QtCore import QStringListModel, Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QCompleter,
    QListView,
    QSlider,
    QSpinBox,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from engine.audio import MAX_TRACKS, PREDICTORS, WHITENINGS, FlowSettings
from engine.library import Track
from explorer.widgets import plain_label, row_of, tooltip, truncate
from explorer.wording import track_line


class FlowControls(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._tracks: list[Track] = []
        self._waypoints: dict[int, QToolButton] = {}
        self._names = QStringListModel(self)
        default, options = FlowSettings(), FlowSettings.options()
        self.seed = _TrackBox(self._names, "Seed", "type an artist or a title")
        self.via = _TrackBox(self._names, "Via", "add a waypoint")
        self.end = _TrackBox(self._names, "End", "anywhere")
        self.any_seed = small_button("Any", "Start from a track picked at random")
        self.length = QSpinBox(minimum=2, maximum=MAX_TRACKS)
        self.length.setKeyboardTracking(False)
        self.length.setValue(default.length)
        self.pull = QSlider(Qt.Orientation.Horizontal)
        self.pull.setMaximum(20)
        self.pull.setPageStep(2)
        self.pull.setTracking(False)
        self.pull.setValue(round(default.pull * self.pull.maximum()))
        self.pull.setFixedWidth(110)
        self.predictor = QComboBox()
        self.predictor.addItems(list(PREDICTORS))
        self.predictor.setToolTip(
            tooltip(*(f"{name}: {text}" for name, text in PREDICTORS.items()))
        )
        self.whitening = QCheckBox("Whitening")
        self.whitening.setChecked(default.whitening == "on")
        self.whitening.setToolTip(tooltip(WHITENINGS["on"]))
        for name in ("length", "pull"):
            getattr(self, name).setToolTip(tooltip(options[name].meaning))

        self._chips = row_of()
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        seed, via, end = (
            _labelled(box.accessibleName(), box) for box in (self.seed, self.via, self.end)
        )
        layout.addWidget(row_of(*seed, self.any_seed, *via, *end))
        length, pull, predictor = (
            _labelled(options[name].label, getattr(self, name))
            for name in ("length", "pull", "predictor")
        )
        layout.addWidget(row_of(*length, *pull, *predictor, self.whitening, self._chips, None))

        self.via.currentIndexChanged.connect(self._add_waypoint)
        self.any_seed.clicked.connect(self._pick_any)
        for signal in (
            self.seed.currentIndexChanged, self.end.currentIndexChanged, self.length.valueChanged,
            self.pull.valueChanged, self.predictor.currentIndexChanged, self.whitening.toggled,
        ):  # fmt: skip
            signal.connect(self.changed)

    @property
    def stops(self) -> list[int]:
        """The rows of the seed, the waypoints and the end. Empty if there is no seed."""
        rows = [self.seed.currentIndex(), *self._waypoints, self.end.currentIndex()]
        return [row for row in rows if row >= 0] if rows[0] >= 0 else []

    def settings(self) -> FlowSettings:
        return FlowSettings(
            length=self.length.value(),
            pull=self.pull.value() / self.pull.maximum(),
            predictor=self.predictor.currentText(),
            whitening="on" if self.whitening.isChecked() else "off",
        )

    def set_tracks(self, tracks: list[Track]) -> None:
        """Keeps the chosen seed, waypoints and end if their files are still listed."""
        row_of_path = {track.path: row for row, track in enumerate(tracks)}
        seed, *waypoints, end = (
            row_of_path.get(self._tracks[row].path, -1) if row >= 0 else -1
            for row in (self.seed.currentIndex(), *self._waypoints, self.end.currentIndex())
        )
        self.blockSignals(True)
        self._tracks = tracks
        self._names.setStringList([truncate(track_line(track)) for track in tracks])
        for row in list(self._waypoints):
            self._remove_waypoint(row)
        for row in waypoints:
            self._add_waypoint(row)
        self.seed.setCurrentIndex(max(seed, 0))
        self.end.setCurrentIndex(end)
        self.blockSignals(False)
        self.changed.emit()

    def _pick_any(self) -> None:
        self.seed.setCurrentIndex(random.randrange(len(self._tracks)))

    def _add_waypoint(self, row: int) -> None:
        if row < 0:
            return
        self.via.setCurrentIndex(-1)
        if row not in self._waypoints:
            name = truncate(self._tracks[row].label, 20).replace("&", "&&")
            chip = self._waypoints[row] = small_button(f"{name} ×", "Take this waypoint out")
            chip.clicked.connect(partial(self._remove_waypoint, row))
            if layout := self._chips.layout():
                layout.addWidget(chip)
            self.changed.emit()

    def _remove_waypoint(self, row: int, _checked: bool = False) -> None:
        self._waypoints.pop(row).deleteLater()
        self.changed.emit()


class _TrackBox(QComboBox):
    """Finds a track by any part of its name."""

    def __init__(self, names: QStringListModel, name: str, hint: str) -> None:
        super().__init__(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        self.setAccessibleName(name)
        self.setPlaceholderText(hint)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(10)
        self.setView(QListView(uniformItemSizes=True))
        self.setModel(names)
        completer, editor = self.completer(), self.lineEdit()
        assert completer and editor
        completer.setCompletionMode(QCompleter.CompletionMode.PopupCompletion)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        editor.setPlaceholderText(hint)
        editor.setClearButtonEnabled(True)
        editor.textEdited.connect(lambda text: None if text else self.setCurrentIndex(-1))
        editor.returnPressed.connect(self._take_first_match)
        self.currentIndexChanged.connect(lambda: editor.setCursorPosition(0))

    def _take_first_match(self) -> None:
        """Does nothing if a completion is highlighted, since the completer then accepts that."""
        text, completer = self.currentText(), self.completer()
        popup = completer.popup() if completer else None
        is_marked = popup and popup.isVisible() and popup.currentIndex().isValid()
        if text and not is_marked and text != self.itemText(self.currentIndex()):
            row = self.findText(text, Qt.MatchFlag.MatchContains)
            self.setCurrentIndex(self.currentIndex() if row < 0 else row)


def _labelled(text: str, editor: QWidget) -> tuple[QWidget, QWidget]:
    label = plain_label(text, "faint")
    label.setBuddy(editor)
    label.setIndent(8)
    label.setFixedWidth(label.sizeHint().width())
    return label, editor


def small_button(text: str, tip: str) -> QToolButton:
    button = QToolButton()
    button.setObjectName("small")
    button.setText(text)
    button.setToolTip(tip)
    return button
