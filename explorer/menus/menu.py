"""A menu whose commands know when they can be used."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from engine.errors import EXPECTED_ERRORS
from explorer.dialogs.messages import show_error

if TYPE_CHECKING:
    from explorer.window import MainWindow

Key = QKeySequence.StandardKey


class Menu(QObject):
    def __init__(self, window: "MainWindow", title: str) -> None:
        super().__init__(window)
        self.window, self.workflow, self.session = window, window.workflow, window.session
        self.state, self.selection_state = window.state, window.selection_state
        self.menu = window.menuBar().addMenu(title)
        self._conditions: list[tuple[QAction, Callable[[], object]]] = []
        for signal in (
            window.jobs.started, window.jobs.stopped, self.session.sheet_changed,
            self.session.library_changed, self.selection_state.changed, self.state.search.changed,
            self.state.comparing.changed,
        ):  # fmt: skip
            signal.connect(self._enable)

    def add(
        self,
        text: str,
        run: Callable[[], object],
        *keys: Key | str,
        when: Callable[[], object] | None = None,
        short: str = "",
        into: QMenu | None = None,
    ) -> QAction:
        """`short` is its text on a button."""
        action = (into or self.menu).addAction(text)
        action.setShortcuts([QKeySequence(key) for key in keys])
        action.triggered.connect(lambda: self._run(run))
        if short:
            shortcut = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            action.setIconText(short)
            action.setToolTip(text.replace("&", "") + f" ({shortcut})" * bool(shortcut))
        if when:
            self._conditions.append((action, when))
        return action

    def idle(self) -> bool:
        return not self.workflow.jobs.busy

    def mapped(self) -> bool:
        return self.session.atlas is not None

    def _run(self, run: Callable[[], object]) -> None:
        try:
            run()
        except EXPECTED_ERRORS as error:
            show_error(self.window, "That did not work.", error)

    def _enable(self) -> None:
        for action, when in self._conditions:
            action.setEnabled(bool(when()))
