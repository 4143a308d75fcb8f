"""The picked song or artist."""

from PySide6.QtCore import QObject, Signal

from engine.library import Track
from explorer.state.selection import SelectionState


class MusicPick(QObject):
    """At most one of `song` and `artist` is set. Each pick is a step for Back and Forward.

    Picking a playlist or making a selection clears both.
    """

    changed = Signal()

    def __init__(self, selection_state: SelectionState) -> None:
        super().__init__()
        self._selection_state = selection_state
        selection_state.music_changed.connect(self.changed)

    @property
    def song(self) -> Track | None:
        music = self._selection_state.music
        return music if isinstance(music, Track) else None

    @property
    def artist(self) -> str | None:
        music = self._selection_state.music
        return music if isinstance(music, str) else None

    def show_song(self, track: Track) -> None:
        self._selection_state.choose_music(track)

    def show_artist(self, name: str) -> None:
        self._selection_state.choose_music(name)

    def clear(self) -> None:
        self._selection_state.choose_music(None)
