"""Asks which playlists a tool should work from. It starts with those that are already chosen."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QDialogButtonBox, QListWidget, QVBoxLayout, QWidget

from engine.library import Library, Playlist
from explorer.dialogs import Dialog
from explorer.editor.search_field import SearchField
from explorer.widgets import plain_label, truncate
from explorer.wording import format_count

_MATCHES = 12


class PlaylistChooser(Dialog):
    def __init__(
        self,
        parent: QWidget,
        library: Library,
        title: str,
        description: str,
        sizes: range,
        chosen: Sequence[Playlist],
        then: Callable[[list[Playlist]], object],
    ) -> None:
        super().__init__(parent, title)
        self.setMinimumWidth(460)
        self._sizes, self._then, self.chosen = sizes, then, list(chosen[: sizes[-1]])
        self.search_field = SearchField(
            "Add a playlist by name",
            lambda text: [(_line(each), each) for each in library.search(text, _MATCHES)],
        )
        self._list, roles = QListWidget(), QDialogButtonBox.ButtonRole
        self._list.setAccessibleName("Chosen playlists")
        self._list.setFixedHeight((sizes[-1] + 1) * (self.fontMetrics().height() + 4))
        self._remove = self.buttons.addButton("Remove", roles.ResetRole)
        self.reverse = self.buttons.addButton("Reverse", roles.ResetRole)
        self.start = self.add_primary(title, self.accept)
        self.reverse.setVisible(sizes[-1] == 2)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(20, 18, 20, 16)
        layout.setSpacing(10)
        for widget in (
            plain_label(description, wrap=True),
            self.search_field,
            self._list,
            self.buttons,
        ):
            layout.addWidget(widget)
        self.start.setDefault(True)

        self.search_field.found.connect(self._add)
        self._remove.clicked.connect(self._remove_current)
        self.reverse.clicked.connect(lambda: self._show(self.chosen[::-1]))
        self.accepted.connect(lambda: self._then(self.chosen))
        self._show(self.chosen)

    def _add(self, playlist: Playlist) -> None:
        """When the list is full, the new playlist replaces the last."""
        others = [each for each in self.chosen if each != playlist]
        self._show([*others[: self._sizes[-1] - 1], playlist])

    def _remove_current(self) -> None:
        self._show([each for n, each in enumerate(self.chosen) if n != self._list.currentRow()])

    def _show(self, chosen: list[Playlist]) -> None:
        self.chosen = chosen
        self._list.clear()
        self._list.addItems(list(map(_line, chosen)))
        self._list.setCurrentRow(len(chosen) - 1)
        self._remove.setEnabled(bool(chosen))
        self.start.setEnabled(len(chosen) in self._sizes)


def _line(playlist: Playlist) -> str:
    length = format_count(playlist.length, "track")
    return f"{truncate(playlist.label, 60)} · {length} · {playlist.source}"
