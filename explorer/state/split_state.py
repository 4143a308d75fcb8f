"""A list that is being split into playlists, with the undo history of the user's changes."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QObject, Signal

from engine import songs  # Its names load polars, on first use.
from engine.library import Track
from explorer.state.draft_state import DraftState
from explorer.state.session import Session

_MAX_STEPS = 200


@dataclass(frozen=True)
class EditedPart:
    name: str
    tracks: list[Track]
    is_wanted: bool = True
    """Whether it is saved with the others."""


@dataclass(frozen=True)
class _Step:
    title: str
    tracks: list[Track]
    parts: list[EditedPart]


_NOTHING = _Step("", [], [])


class SplitState(QObject):
    """`parts` is empty while nothing is being split.

    Splitting another list is an undo step too, so undo brings the previous split back.
    """

    changed = Signal()
    opened = Signal()

    def __init__(self, session: Session, draft_state: DraftState) -> None:
        super().__init__()
        self._session = session
        self.is_shown = False
        """Whether the editor shows the parts. A draft that opens takes their place."""
        self._steps = [_NOTHING]
        self._step = 0
        session.library_switched.connect(self.close)
        draft_state.opened.connect(self._hide)

    @property
    def title(self) -> str:
        return self._steps[self._step].title

    @property
    def tracks(self) -> list[Track]:
        return self._steps[self._step].tracks

    @property
    def parts(self) -> list[EditedPart]:
        return self._steps[self._step].parts

    @property
    def to_save(self) -> list[tuple[str, list[Track]]]:
        return [(part.name, part.tracks) for part in self.parts if part.is_wanted and part.tracks]

    def open(self, title: str, tracks: Sequence[Track]) -> None:
        """Splits the tracks, or raises `PlayscapeError`. The same tracks keep their parts."""
        if list(tracks) != self.tracks:
            self._push(_Step(title, list(tracks), self._split(tracks, None)))
        self.is_shown = True
        self.changed.emit()
        self.opened.emit()

    def close(self) -> None:
        self._steps, self._step = [_NOTHING], 0
        self._hide()

    def split_into(self, count: int) -> None:
        """Starts again with that many parts, or with fewer if the songs are too much alike."""
        self._set_parts(self._split(self.tracks, count))

    def edit(self, number: int, name: str, *, is_wanted: bool) -> None:
        """A part keeps its name if the new one is blank."""
        parts = list(self.parts)
        name = " ".join(name.split()) or parts[number].name
        parts[number] = replace(parts[number], name=name, is_wanted=is_wanted)
        self._set_parts(parts)

    def move(self, tracks: Collection[Track], number: int) -> None:
        """Moves tracks into a part. The number after the last part's makes a new part."""
        parts, moved = list(self.parts), set(tracks)
        if number == len(parts):
            space = songs.open_songs(self._session.library, self._session.atlas)
            [name] = songs.name_groups(space.describe(list(moved)), [np.arange(len(moved))])
            is_taken = any(part.name == name for part in parts)
            parts.append(EditedPart(name + f" {number + 1}" * is_taken, []))
        part_of = {track: n for n, part in enumerate(parts) for track in part.tracks}
        part_of |= dict.fromkeys(moved, number)
        self._set_parts([
            replace(part, tracks=[track for track in self.tracks if part_of[track] == n])
            for n, part in enumerate(parts)
        ])  # fmt: skip

    def can_go(self, steps: int) -> bool:
        return 0 <= self._step + steps < len(self._steps)

    def go(self, steps: int) -> None:
        if self.can_go(steps):
            self._step += steps
            self.changed.emit()

    def _hide(self) -> None:
        if self.is_shown:
            self.is_shown = False
            self.changed.emit()

    def _split(self, tracks: Sequence[Track], count: int | None) -> list[EditedPart]:
        space = songs.open_songs(self._session.library, self._session.atlas)
        return [EditedPart(part.name, part.tracks) for part in songs.split(space, tracks, count)]

    def _set_parts(self, parts: list[EditedPart]) -> None:
        if parts != self.parts:
            self._push(_Step(self.title, self.tracks, parts))
        self.changed.emit()

    def _push(self, step: _Step) -> None:
        earlier = [each for each in self._steps[: self._step + 1] if each is not _NOTHING]
        self._steps = [*earlier, step][-_MAX_STEPS:]
        self._step = len(self._steps) - 1
