"""The tab order: moves the keyboard focus through the window in reading order.

Qt's default is the order of creation, and includes docks that are hidden behind another's tab.
"""

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtWidgets import QAbstractItemView, QDockWidget, QMainWindow, QTabBar, QWidget


class FocusOrder(QObject):
    def __init__(self, window: QMainWindow, fallback: QWidget) -> None:
        """`fallback` gets the focus when the focused widget is hidden."""
        super().__init__(window)
        self._window, self._fallback = window, fallback
        self.first: list[QWidget] = []
        """The window's other panels follow these, from the top down."""

    def to_next_widget(self, step: int) -> None:
        """`step` is 1, or -1 to go back. Qt also calls this when it hides the focused widget."""
        stops = [stop for part in self._parts() for stop in self._stops(part)]
        if (focused := self._window.focusWidget()) in stops:
            stops[(stops.index(focused) + step) % len(stops)].setFocus(
                Qt.FocusReason.TabFocusReason
            )
        else:
            self._fallback.setFocus()

    def to_next_part(self, step: int) -> None:
        """Focuses the next toolbar or panel: its first list, if it has one."""
        parts = list(filter(None, map(self._stops, self._parts())))
        focused = self._window.focusWidget()
        index = next((n + step for n, stops in enumerate(parts) if focused in stops), 0)
        stops = parts[index % len(parts)]
        lists = [stop for stop in stops if isinstance(stop, QAbstractItemView)]
        (lists or stops)[0].setFocus(Qt.FocusReason.TabFocusReason)

    def keep_visible(self) -> None:
        """Takes the focus out of a hidden dock, where keys would go on editing a draft."""
        # A panel that was just raised has its geometry only once the window is laid out.
        QTimer.singleShot(0, self, self._leave_hidden_part)

    def _leave_hidden_part(self) -> None:
        focused = self._window.focusWidget()
        if focused and not any(part.isAncestorOf(focused) for part in self._parts()):
            self._fallback.setFocus()

    def _parts(self) -> list[QWidget]:
        window = self._window
        others = [
            child
            for child in window.children()
            if isinstance(child, QDockWidget | QTabBar)
            and child not in self.first
            # A panel behind another's tab counts as visible, and lies outside the window.
            and window.rect().intersects(child.geometry())
        ]
        return [*self.first, *sorted(others, key=lambda part: part.y())]

    def _stops(self, part: QWidget) -> list[QWidget]:
        focused = self._window.focusWidget()
        return [
            widget
            for widget in (part, *part.findChildren(QWidget))
            if widget.isVisible() and (widget is focused or _takes_tab(widget))
        ]


def _takes_tab(widget: QWidget) -> bool:
    wants = widget.focusPolicy() & Qt.FocusPolicy.TabFocus
    return bool(wants) and widget.isEnabled() and widget.focusProxy() is None
