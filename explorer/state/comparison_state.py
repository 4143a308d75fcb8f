"""The playlists and selections that are being compared."""

from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QObject, Signal

from engine.analysis import MAX_SIDES, Comparison, Trajectory, compare, course_of
from engine.arrays import Ids
from engine.errors import PlayscapeError
from explorer.state.selection import SelectionState
from explorer.state.session import Session
from explorer.wording import format_count


@dataclass(frozen=True)
class ComparisonSide:
    name: str
    ids: Ids
    trajectory: Trajectory | None = None
    """Set only for a single playlist."""


class ComparisonState(QObject):
    changed = Signal()
    added = Signal()

    def __init__(self, session: Session, selection_state: SelectionState) -> None:
        super().__init__()
        self._session, self._selection_state = session, selection_state
        self.sides: list[ComparisonSide] = []
        self.result: Comparison | None = None
        session.library_switched.connect(self.clear)
        session.atlas_changed.connect(lambda: self._update(self.sides))

    def add_current(self) -> None:
        """Adds the pick, or else the selection."""
        if (ids := self._selection_state.ids) is not None:
            selection = self._selection_state.selection
            self._add([self._side_of(ids, selection.title if selection else "")])

    def add_each(self, ids: Ids) -> None:
        self._add([self._side_of(np.array([id])) for id in ids[: MAX_SIDES + 1]])

    def remove(self, side: int) -> None:
        self._update(self.sides[:side] + self.sides[side + 1 :])

    def clear(self) -> None:
        self._update([])

    def _side_of(self, ids: Ids, title: str = "") -> ComparisonSide:
        if len(ids) == 1:
            return ComparisonSide(self._session.library.playlists(ids)[0].label, ids)
        return ComparisonSide(f"{title or 'Selection'} ({format_count(len(ids), 'playlist')})", ids)

    def _add(self, sides: list[ComparisonSide]) -> None:
        new = [e for e in sides if not any(np.array_equal(e.ids, s.ids) for s in self.sides)]
        if len(self.sides) + len(new) > MAX_SIDES:
            raise PlayscapeError(f"At most {MAX_SIDES} playlists or selections can be compared")
        self._update(self.sides + new)
        self.added.emit()

    def _update(self, sides: list[ComparisonSide]) -> None:
        atlas = self._session.atlas
        # While there is no atlas, the sides are kept for the next one.
        self.sides, self.result = [] if atlas else sides, None
        if atlas:
            for side in sides:
                if len(ids := atlas.ids[atlas.rows_among(side.ids)]):
                    trajectory = course_of(atlas, ids[0]) if len(ids) == 1 else None
                    self.sides.append(replace(side, ids=ids, trajectory=trajectory))
            if len(self.sides) > 1:
                self.result = compare(atlas, *(side.ids for side in self.sides))
        self.changed.emit()
