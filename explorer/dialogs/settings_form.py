"""Forms for training settings, built from their declaration."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QComboBox,
    QDoubleSpinBox,
    QGridLayout,
    QLabel,
    QLineEdit,
    QTabWidget,
    QWidget,
)

from engine.audio import TransitionSettings
from engine.options import BASIC, Option
from engine.settings import OPTIONS, Settings, applies_to
from explorer.widgets import plain_label

Editor = QComboBox | QDoubleSpinBox | QLineEdit


class OptionsForm(QTabWidget):
    """A tab for each group of options."""

    changed = Signal()

    def __init__(self, options: dict[str, Option]) -> None:
        super().__init__()
        self.setTabBarAutoHide(True)
        self.editors: dict[str, Editor] = {}
        self._rows: dict[str, tuple[QWidget, ...]] = {}
        grids: dict[str, QGridLayout] = {}
        for row, (name, option) in enumerate(options.items()):
            if option.group not in grids:
                grid = grids[option.group] = QGridLayout(page := QWidget())
                grid.setContentsMargins(0, 12, 0, 0)
                grid.setSpacing(4)
                grid.setHorizontalSpacing(12)
                grid.setColumnStretch(2, 1)
                grid.setRowStretch(len(options), 1)
                self.addTab(page, option.group)
            label, meaning = plain_label(option.label), plain_label(option.meaning, "faint")
            editor = self.editors[name] = self._editor(option, meaning)
            label.setBuddy(editor)
            label.setMinimumWidth(self.fontMetrics().horizontalAdvance("Attention dropout "))
            editor.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 18))
            meaning.setMinimumWidth(self.fontMetrics().horizontalAdvance("0" * 56))
            self._rows[name] = label, editor, meaning
            for column, widget in enumerate(self._rows[name]):
                grids[option.group].addWidget(widget, row, column)

    def _editor(self, option: Option, meaning: QLabel) -> Editor:
        if choices := option.choices:
            box = QComboBox()
            box.currentTextChanged.connect(lambda choice: meaning.setText(str(choices[choice])))
            box.addItems(list(choices))
            box.activated.connect(self.changed)
            return box
        if option.limits:
            spin = _Number(decimals=0 if option.type is int else 5)
            spin.setStepType(QDoubleSpinBox.StepType.AdaptiveDecimalStepType)
            spin.setRange(*option.limits)
            spin.valueChanged.connect(self.changed)
            return spin
        return QLineEdit(placeholderText="optional", maxLength=60)


class TransitionsForm(OptionsForm):
    def __init__(self) -> None:
        super().__init__(TransitionSettings.options())
        for name, value in vars(TransitionSettings()).items():
            _set(self.editors[name], value)

    def settings(self) -> TransitionSettings:
        options = TransitionSettings.options().items()
        return TransitionSettings(
            **{name: o.type(_value(self.editors[name])) for name, o in options}
        )


class SettingsForm(OptionsForm):
    """It shows the settings of the chosen encoder, at the values of the chosen preset."""

    def __init__(self) -> None:
        super().__init__(OPTIONS)
        self._show(Settings().resolved(), everything=True)
        for name in ("encoder", "preset"):
            box = self.editors[name]
            assert isinstance(box, QComboBox)
            box.currentIndexChanged.connect(self._fill_from_preset)

    def settings(self) -> Settings:
        encoder = _value(self.editors["encoder"])
        used = {name: option for name, option in OPTIONS.items() if applies_to(encoder, name)}
        return Settings(
            **{name: option.type(_value(self.editors[name])) for name, option in used.items()}
        )

    def set_encoder(self, encoder: str) -> None:
        _set(self.editors["encoder"], encoder)

    def _fill_from_preset(self) -> None:
        chosen = {name: _value(self.editors[name]) for name in ("encoder", "preset", "seed")}
        self._show(Settings(**chosen).resolved())

    def _show(self, settings: Settings, *, everything: bool = False) -> None:
        self.blockSignals(True)
        for name, editor in self.editors.items():
            value, option = getattr(settings, name), OPTIONS[name]
            for widget in self._rows[name]:
                widget.setVisible(applies_to(settings.encoder, name))
            if value is not None and (everything or option.group != BASIC):
                _set(editor, value)
        self.blockSignals(False)
        self.changed.emit()


class _Number(QDoubleSpinBox):
    def textFromValue(self, value: float) -> str:
        """Without the zeros that five decimals would leave."""
        text = self.locale().toString(value, "f", self.decimals())
        return text.rstrip("0").rstrip(self.locale().decimalPoint()) if self.decimals() else text


def _value(editor: Editor) -> Any:
    if isinstance(editor, QComboBox):
        return editor.currentText()
    return editor.value() if isinstance(editor, QDoubleSpinBox) else editor.text()


def _set(editor: Editor, value: Any) -> None:
    if isinstance(editor, QComboBox):
        editor.setCurrentText(value)
    elif isinstance(editor, QDoubleSpinBox):
        editor.setValue(value)
