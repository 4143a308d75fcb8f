"""How the map is coloured."""

from PySide6.QtCore import QObject, Signal

from explorer.map.colourings import Colouring, colouring
from explorer.state.appearance import Appearance
from explorer.state.selection import Choice, Combine, Selection
from explorer.state.session import Browser


class Paint(QObject):
    changed = Signal()

    def __init__(self, browser: Browser, choice: Choice, appearance: Appearance) -> None:
        super().__init__()
        self._browser, self._choice, self._appearance = browser, choice, appearance
        self.kind = "region"
        self.colouring: Colouring | None = None
        for signal in (browser.sheet_changed, browser.notes_changed, appearance.changed):
            signal.connect(self._update)
        choice.changed.connect(self._follow_choice)

    def colour_by(self, kind: str) -> None:
        self.kind = kind
        self._update()

    def select_class(self, code: int, how: Combine) -> None:
        sheet, colouring = self._browser.sheet, self.colouring
        if self.kind == "region":
            self._choice.select_region(code, how)
        elif sheet and colouring:
            ids = sheet.ids[colouring.codes == code]
            self._choice.select(Selection(ids, colouring.labels[code]), how)

    def _follow_choice(self) -> None:
        if self.kind == "similarity":
            self._update()

    def _update(self) -> None:
        atlas, sheet, theme = self._browser.atlas, self._browser.sheet, self._appearance.theme
        chosen = self._choice.ids if self.kind == "similarity" else None
        self.colouring = (
            colouring(self.kind, atlas, sheet, theme, chosen) if atlas and sheet else None
        )
        self.changed.emit()
