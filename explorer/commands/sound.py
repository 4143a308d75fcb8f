"""The Sound menu."""

from typing import TYPE_CHECKING

from explorer.commands.menu import Menu

if TYPE_CHECKING:
    from explorer.window import MainWindow


class SoundMenu(Menu):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window, "S&ound")
