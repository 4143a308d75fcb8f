"""The base class of the menus, which enables each action only while it can be used."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from engine.errors import EXPECTED_ERRORS
from explorer.dialogs import show_error
from explorer.jobs import Workflow
from explorer.panels import Docks
from explorer.state import State

Key = QKeySequence.StandardKey


@dataclass(frozen=True)
class MenuContext:
    window: QMainWindow
    """Holds the menu bar, and is the parent of dialogs."""
    state: State
    workflow: Workflow
    docks: Docks


class Menu(QObject):
    def __init__(self, context: MenuContext, title: str) -> None:
        super().__init__(context.window)
        self.window, self.workflow, self.docks = context.window, context.workflow, context.docks
        self.state, self.session = context.state, context.state.session
        self.selection_state = self.state.selection_state
        self.menu = self.window.menuBar().addMenu(title)
        self._conditions: list[tuple[QAction, Callable[[], object]]] = []
        for signal in (
            self.workflow.jobs.started, self.workflow.jobs.stopped, self.session.sheet_changed,
            self.session.library_changed, self.selection_state.changed, self.state.search.changed,
            self.state.comparison_state.changed,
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
        """Adds an action that is enabled while `when()` is true. `short` labels its buttons."""
        action = (into or self.menu).addAction(text)
        action.setShortcuts([QKeySequence(key) for key in keys if key])
        action.triggered.connect(lambda: self._run(run))
        if short:
            shortcut = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            action.setIconText(short)
            action.setToolTip(text.replace("&", "") + f" ({shortcut})" * bool(shortcut))
        if when:
            self._conditions.append((action, when))
        return action

    def is_idle(self) -> bool:
        return not self.workflow.jobs.busy

    def has_map(self) -> bool:
        return self.session.atlas is not None

    def _run(self, run: Callable[[], object]) -> None:
        try:
            run()
        except EXPECTED_ERRORS as error:
            show_error(self.window, "That did not work.", error)

    def _enable(self) -> None:
        for action, when in self._conditions:
            action.setEnabled(bool(when()))
