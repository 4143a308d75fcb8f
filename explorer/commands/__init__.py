"""The window's menus: each command, its shortcut, and when it can be used."""

from importlib.metadata import version
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction

from explorer.commands.file import FileMenu
from explorer.commands.make import MakeMenu
from explorer.commands.menu import Menu
from explorer.commands.model import ModelMenu
from explorer.commands.online import OnlineMenu
from explorer.commands.select import SelectMenu
from explorer.commands.sound import SoundMenu
from explorer.commands.view import ViewMenu
from explorer.dialogs.messages import tell

if TYPE_CHECKING:
    from explorer.window import MainWindow


class Commands:
    def __init__(self, window: "MainWindow") -> None:
        self.file, self.view = FileMenu(window), ViewMenu(window)
        self.select, self.make = SelectMenu(window), MakeMenu(window)
        self.sound, self.model = SoundMenu(window), ModelMenu(window)
        self.online = OnlineMenu(window)
        about = Menu(window, "&Help").add("&About Playscape", lambda: _about(window))
        about.setMenuRole(QAction.MenuRole.AboutRole)


def _about(window: "MainWindow") -> None:
    tell(
        window,
        f"Playscape {version('playscape')}",
        "Music playlists as a map. Everything runs on this computer.\n\n"
        f"Your library: {window.workflow.own_folder}",
    )
