"""How the map is coloured."""

from PySide6.QtCore import QObject, Signal

from explorer.colourings import Colouring, colouring
from explorer.state.appearance import Appearance
from explorer.state.selection import Combine, Selection, SelectionState
from explorer.state.session import Session


class ColourState(QObject):
    changed = Signal()

    def __init__(
        self, session: Session, selection_state: SelectionState, appearance: Appearance
    ) -> None:
        super().__init__()
        self._session, self._selection_state = session, selection_state
        self._appearance = appearance
        self.kind = "region"
        self.colouring: Colouring | None = None
        for signal in (session.sheet_changed, session.notes_changed, appearance.changed):
            signal.connect(self._update)
        selection_state.changed.connect(self._on_selection_changed)

    def colour_by(self, kind: str) -> None:
        self.kind = kind
        self._update()

    def select_class(self, code: int, how: Combine) -> None:
        """Selects the playlists of one entry of the legend."""
        sheet, colouring = self._session.sheet, self.colouring
        if self.kind == "region":
            self._selection_state.select_region(code, how)
        elif sheet and colouring:
            ids = sheet.ids[colouring.codes == code]
            self._selection_state.select(Selection(ids, colouring.labels[code]), how)

    def _on_selection_changed(self) -> None:
        if self.kind == "similarity":
            self._update()

    def _update(self) -> None:
        atlas, sheet, theme = self._session.atlas, self._session.sheet, self._appearance.theme
        chosen = self._selection_state.ids if self.kind == "similarity" else None
        self.colouring = (
            colouring(self.kind, atlas, sheet, theme, chosen) if atlas and sheet else None
        )
        self.changed.emit()
