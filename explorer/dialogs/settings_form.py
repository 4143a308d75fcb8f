"""A form for training settings, built from their declaration."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QComboBox,
    QDoubleSpinBox,
    QGridLayout,
    QLabel,
    QLineEdit,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from engine.settings import OPTIONS, Option, Settings
from explorer.widgets import plain_label

Editor = QComboBox | QDoubleSpinBox | QLineEdit


class SettingsForm(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.editors: dict[str, Editor] = {}
        basic, advanced = QWidget(), QWidget()
        grids = QGridLayout(basic), QGridLayout(advanced)
        for name, option in OPTIONS.items():
            label, meaning = plain_label(option.label), plain_label(option.meaning, "faint")
            editor = self.editors[name] = _editor(option, getattr(Settings(), name), meaning)
            label.setBuddy(editor)
            label.setMinimumWidth(self.fontMetrics().horizontalAdvance("Most examples "))
            editor.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 18))
            grid = grids[option.limits is not None]
            row = grid.rowCount()
            for column, widget in enumerate((label, editor, meaning)):
                grid.addWidget(widget, row, column)
        for grid in grids:
            grid.setContentsMargins(0, 0, 0, 0)
            grid.setHorizontalSpacing(12)
            grid.setColumnStretch(2, 1)

        self.show_advanced = QToolButton(autoRaise=True)
        self.show_advanced.setCheckable(True)
        self.show_advanced.setText("Advanced")
        self.show_advanced.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._advanced = advanced
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for part in (basic, self.show_advanced, advanced):
            layout.addWidget(part)
        self.show_advanced.toggled.connect(self._fold)
        self._fold(False)

        preset = self.editors["preset"]
        assert isinstance(preset, QComboBox)
        preset.currentIndexChanged.connect(self._fill_from_preset)
        self._fill_from_preset()

    def settings(self) -> Settings:
        return Settings(**{name: OPTIONS[name].type(_value(e)) for name, e in self.editors.items()})

    def _fold(self, open: bool) -> None:
        self._advanced.setVisible(open)
        self.show_advanced.setArrowType(Qt.ArrowType.DownArrow if open else Qt.ArrowType.RightArrow)

    def _fill_from_preset(self) -> None:
        chosen = Settings(preset=str(_value(self.editors["preset"])))
        for name, editor in self.editors.items():
            value = getattr(chosen.resolved(), name)
            if isinstance(editor, QDoubleSpinBox) and value != getattr(chosen, name):
                editor.setValue(value)


def _editor(option: Option, default: str | float, meaning: QLabel) -> Editor:
    if choices := option.choices:
        box = QComboBox()
        box.currentIndexChanged.connect(lambda: meaning.setText(choices[box.currentData()]))
        for choice in choices:
            box.addItem(choice, choice)
        box.setCurrentIndex(box.findData(default))
        return box
    if option.limits:
        spin = QDoubleSpinBox(decimals=0 if option.type is int else 2)
        spin.setGroupSeparatorShown(True)
        spin.setStepType(QDoubleSpinBox.StepType.AdaptiveDecimalStepType)
        spin.setRange(*option.limits)
        spin.setValue(float(default))
        return spin
    return QLineEdit(placeholderText="optional", maxLength=60)


def _value(editor: Editor) -> object:
    if isinstance(editor, QComboBox):
        return editor.currentData()
    return editor.value() if isinstance(editor, QDoubleSpinBox) else editor.text()
