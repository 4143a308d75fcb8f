"""The Help menu."""

from PySide6.QtGui import QAction

import engine
from explorer.dialogs import show_message
from explorer.menus.menu import Menu, MenuContext

_KEYS_HEADLINE = "The menus show each command's key. These are the others."
_KEYS = (
    "On the map, the arrows move, with Shift in small steps. Enter picks the playlist at the cross."
    " With the lasso, the box or the path, Space sets a corner and Enter ends it.\n\n"
    "In a list, Enter uses the neighbour, the bar or the colour, or plays the track."
    " I shows a row's song, and A its artist.\n\n"
    "In the editor, K keeps a track, X rejects it and P pins it. Ctrl+Up and Ctrl+Down move it."
)


class HelpMenu(Menu):
    def __init__(self, context: MenuContext) -> None:
        super().__init__(context, "&Help")
        self.add("&Keys", lambda: show_message(self.window, _KEYS_HEADLINE, _KEYS), "F1")
        self.add("&About Playscape", self._about).setMenuRole(QAction.MenuRole.AboutRole)

    def _about(self) -> None:
        show_message(
            self.window,
            f"Playscape {engine.__version__}",
            "Music playlists as a map. Everything runs on this computer.\n\n"
            f"Your library: {self.workflow.own_folder}",
        )
