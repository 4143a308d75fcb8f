"""How the map is coloured."""

from PySide6.QtCore import QObject, Signal

from explorer.colourings import Colouring, colouring, part_colouring, song_colouring
from explorer.state.appearance import Appearance
from explorer.state.selection import Combine, Selection, SelectionState
from explorer.state.session import Session
from explorer.state.song_map import SongMapState
from explorer.wording import COLOURINGS, SONG_COLOURINGS


class ColourState(QObject):
    changed = Signal()

    def __init__(
        self,
        session: Session,
        selection_state: SelectionState,
        song_map: SongMapState,
        appearance: Appearance,
    ) -> None:
        super().__init__()
        self._session, self._selection_state = session, selection_state
        self._song_map, self._appearance = song_map, appearance
        self._chosen = "region"
        self._had_parts = False
        self.colouring: Colouring | None = None
        for signal in (
            session.sheet_changed,
            session.notes_changed,
            song_map.changed,
            appearance.changed,
        ):
            signal.connect(self._update)
        selection_state.changed.connect(self._on_selection_changed)

    @property
    def kinds(self) -> dict[str, str]:
        """The colourings that the map on screen offers, with their labels."""
        if not self._song_map.is_shown:
            return COLOURINGS
        has_parts = self._song_map.parts is not None
        return {
            kind: label for kind, label in SONG_COLOURINGS.items() if has_parts or kind != "part"
        }

    @property
    def kind(self) -> str:
        return self._chosen if self._chosen in self.kinds else "region"

    def colour_by(self, kind: str) -> None:
        if kind in self.kinds:
            self._chosen = kind
            self._update()

    def select_class(self, code: int, how: Combine) -> None:
        """Selects the dots of one entry of the legend."""
        found, colouring = self._song_map.map, self.colouring
        sheet = found.sheet if found else self._session.sheet
        selector = self._song_map if found else self._selection_state
        if self.kind == "region":
            selector.select_region(code, how)
        elif sheet and colouring:
            ids = sheet.ids[colouring.codes == code]
            selector.select(Selection(ids, colouring.labels[code]), how)

    def _on_selection_changed(self) -> None:
        if self.kind == "similarity":
            self._update()

    def _update(self) -> None:
        has_parts = self._song_map.parts is not None
        if has_parts and not self._had_parts:
            self._chosen = "part"
        self._had_parts = has_parts
        self.colouring = self._of_songs() if self._song_map.is_shown else self._of_playlists()
        self.changed.emit()

    def _of_playlists(self) -> Colouring | None:
        atlas, sheet, theme = self._session.atlas, self._session.sheet, self._appearance.theme
        chosen = self._selection_state.ids if self.kind == "similarity" else None
        return colouring(self.kind, atlas, sheet, theme, chosen) if atlas and sheet else None

    def _of_songs(self) -> Colouring | None:
        found, parts, theme = self._song_map.map, self._song_map.parts, self._appearance.theme
        if found and parts is not None and self.kind == "part":
            return part_colouring(found, parts, theme)
        return song_colouring(self.kind, found, theme) if found else None
