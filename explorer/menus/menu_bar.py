"""The window's menus: each command, its shortcut, and when it can be used."""

from importlib.metadata import version
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction

from explorer.dialogs.messages import show_message
from explorer.menus.file import FileMenu
from explorer.menus.make import MakeMenu
from explorer.menus.menu import Menu
from explorer.menus.model import ModelMenu
from explorer.menus.online import OnlineMenu
from explorer.menus.select import SelectMenu
from explorer.menus.sound import SoundMenu
from explorer.menus.view import ViewMenu

if TYPE_CHECKING:
    from explorer.window import MainWindow

_KEYS_HEADLINE = "The menus show each command's key. These are the others."
_KEYS = (
    "On the map, the arrows move, with Shift in small steps. Enter picks the playlist at the cross."
    " With the lasso, the box or the path, Space sets a corner and Enter ends it.\n\n"
    "In a list, Enter uses the neighbour, the bar or the colour, or plays the track.\n\n"
    "In the editor, K keeps a track, X rejects it and P pins it. Ctrl+Up and Ctrl+Down move it."
)


class MenuBar:
    def __init__(self, window: "MainWindow") -> None:
        self.file, self.view = FileMenu(window), ViewMenu(window)
        self.select, self.make = SelectMenu(window), MakeMenu(window)
        self.sound, self.model = SoundMenu(window), ModelMenu(window)
        self.online = OnlineMenu(window)
        help_menu = Menu(window, "&Help")
        help_menu.add("&Keys", lambda: show_message(window, _KEYS_HEADLINE, _KEYS), "F1")
        about = help_menu.add("&About Playscape", lambda: _about(window))
        about.setMenuRole(QAction.MenuRole.AboutRole)


def _about(window: "MainWindow") -> None:
    show_message(
        window,
        f"Playscape {version('playscape')}",
        "Music playlists as a map. Everything runs on this computer.\n\n"
        f"Your library: {window.workflow.own_folder}",
    )
