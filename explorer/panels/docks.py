"""The docks around the map, by name."""

from functools import cached_property

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDockWidget, QMainWindow, QWidget

from explorer.panels.focus import FocusOrder

_Area = Qt.DockWidgetArea


class Docks:
    def __init__(self, window: QMainWindow, focus: FocusOrder) -> None:
        self._window, self._focus = window, focus
        self.playlists = self._add("Playlists", _Area.LeftDockWidgetArea)
        self.details = self._add("Details", _Area.RightDockWidgetArea)
        self.comparison = self._add("Comparison", _Area.BottomDockWidgetArea)
        self.editor = self._add("Editor", _Area.RightDockWidgetArea)

    @cached_property
    def flow(self) -> QDockWidget:
        """Created on first use, so that a restored layout never shows it without its panel."""
        return self._add("Flow", _Area.BottomDockWidgetArea)

    def bring_forward(self, dock: QDockWidget, height: int = 0) -> None:
        """Two docks on one side become tabs, since a small screen has no room for both."""
        window = self._window
        if dock.isHidden():
            area = window.dockWidgetArea(dock)
            for other in window.findChildren(QDockWidget):
                if not other.isHidden() and window.dockWidgetArea(other) == area:
                    window.tabifyDockWidget(other, dock)
                    height = height and max(height, other.height())
            dock.show()
            if height:
                window.resizeDocks([dock], [height], Qt.Orientation.Vertical)
        dock.raise_()

    def _add(self, title: str, area: _Area) -> QDockWidget:
        dock = QDockWidget(title, self._window)
        dock.setObjectName(title)
        dock.setTitleBarWidget(QWidget())
        dock.visibilityChanged.connect(self._focus.keep_visible)
        self._window.addDockWidget(area, dock)
        return dock
