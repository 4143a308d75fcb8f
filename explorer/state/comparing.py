"""The playlists and selections that are being compared."""

from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QObject, Signal

from engine.analysis.comparison import MOST_SIDES, Comparison, compare
from engine.analysis.trajectory import Course, course_of
from engine.errors import PlayscapeError
from explorer.state.selection import Choice, Ids
from explorer.state.session import Browser
from explorer.wording.common import counted


@dataclass(frozen=True)
class Entrant:
    name: str
    ids: Ids
    course: Course | None = None
    """For a single playlist."""


class Comparing(QObject):
    changed = Signal()
    added = Signal()

    def __init__(self, browser: Browser, choice: Choice) -> None:
        super().__init__()
        self._browser, self._choice = browser, choice
        self.sides: list[Entrant] = []
        self.result: Comparison | None = None
        browser.library_switched.connect(self.clear)
        browser.atlas_changed.connect(lambda: self._set(self.sides))

    def add_choice(self) -> None:
        if (ids := self._choice.ids) is not None:
            selection = self._choice.selection
            self._add([self._entrant(ids, selection.title if selection else "")])

    def add_each(self, ids: Ids) -> None:
        self._add([self._entrant(np.array([id])) for id in ids[: MOST_SIDES + 1]])

    def remove(self, side: int) -> None:
        self._set(self.sides[:side] + self.sides[side + 1 :])

    def clear(self) -> None:
        self._set([])

    def _entrant(self, ids: Ids, title: str = "") -> Entrant:
        if len(ids) == 1:
            return Entrant(self._browser.library.playlists(ids)[0].label, ids)
        return Entrant(f"{title or 'Selection'} ({counted(len(ids), 'playlist')})", ids)

    def _add(self, entrants: list[Entrant]) -> None:
        new = [e for e in entrants if not any(np.array_equal(e.ids, s.ids) for s in self.sides)]
        if len(self.sides) + len(new) > MOST_SIDES:
            raise PlayscapeError(f"At most {MOST_SIDES} playlists or selections can be compared")
        self._set(self.sides + new)
        self.added.emit()

    def _set(self, sides: list[Entrant]) -> None:
        atlas = self._browser.atlas
        # While a map is being drawn up, the sides wait for it.
        self.sides, self.result = [] if atlas else sides, None
        if atlas:
            for side in sides:
                if len(ids := atlas.ids[atlas.rows_among(side.ids)]):
                    course = course_of(atlas, ids[0]) if len(ids) == 1 else None
                    self.sides.append(replace(side, ids=ids, course=course))
            if len(self.sides) > 1:
                self.result = compare(atlas, *(side.ids for side in self.sides))
        self.changed.emit()
