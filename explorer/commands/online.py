"""The Online menu."""

from typing import TYPE_CHECKING

from explorer.commands.menu import Menu

if TYPE_CHECKING:
    from explorer.window import MainWindow


class OnlineMenu(Menu):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window, "O&nline")
