"""The Make menu."""

from typing import TYPE_CHECKING

from explorer.commands.menu import Menu

if TYPE_CHECKING:
    from explorer.window import MainWindow


class MakeMenu(Menu):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window, "Ma&ke")
