"""Which songs or artists are lit on their map, and listed beside it."""

from PySide6.QtCore import QObject, Signal

from explorer.state.search import Search
from explorer.state.selection import Selection, SelectionState
from explorer.state.song_map import SongMapState


class SongFocus(QObject):
    """The selection, or else the search's matches or the picked playlists' songs: the later one."""

    changed = Signal()

    def __init__(self, song_map: SongMapState, playlists: SelectionState, search: Search) -> None:
        super().__init__()
        self._song_map, self._search = song_map, search
        self._of_playlists: Selection | None = None
        self._map = song_map.map
        """The map whose dots `_of_playlists` holds."""
        self._query, self._search_is_later = "", False
        self.lit: Selection | None = None
        """None if nothing is faded."""
        song_map.changed.connect(self._update)
        song_map.selection_changed.connect(self._update)
        playlists.pick_changed.connect(self._on_playlists_chosen)
        playlists.selection_changed.connect(self._on_playlists_chosen)
        search.changed.connect(self._on_search)

    def _on_search(self) -> None:
        self._search_is_later |= self._search.text != self._query
        self._query = self._search.text
        self._update()

    def _on_playlists_chosen(self) -> None:
        self._search_is_later = False
        self._of_playlists = self._song_map.playlist_dots()
        self._update()

    def _update(self) -> None:
        if self._map is not self._song_map.map:
            self._map, self._of_playlists = self._song_map.map, self._song_map.playlist_dots()
        matches, selection = self._search.song_matches, self._song_map.selection
        lit = selection or (self._search_is_later and matches) or self._of_playlists or matches
        if lit is not self.lit:
            self.lit = lit
            self.changed.emit()
