"""The picked playlist, song or artist, the selection, and their history for Back and Forward."""

from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QObject, QSettings, Qt, Signal

from engine.analysis import Reason, explain, group_duplicates
from engine.arrays import Ids
from engine.errors import PlayscapeError
from engine.library import Playlist, Track
from engine.model import Neighbour
from explorer.state.session import Session

NEIGHBOURS = 12
_NEIGHBOURS_TO_FOLD = 60
_MAX_STEPS = 200
_MAX_IDS_IN_HISTORY = 10_000_000


class Combine(Enum):
    """How a new selection combines with the current one."""

    REPLACE = auto()
    ADD = auto()
    SUBTRACT = auto()

    @classmethod
    def from_modifiers(cls, keys: Qt.KeyboardModifier) -> "Combine":
        if keys & (Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier):
            return cls.SUBTRACT
        return cls.ADD if keys & Qt.KeyboardModifier.ShiftModifier else cls.REPLACE


@dataclass(frozen=True)
class ExplainedNeighbour:
    neighbour: Neighbour
    reason: Reason
    copies: list[Neighbour]
    """Its near-duplicates among the neighbours, which are folded into it."""


@dataclass(frozen=True)
class Pick:
    playlist: Playlist
    tracks: list[Track]
    neighbours: list[ExplainedNeighbour] | None
    """None if the playlist is not on a map."""


@dataclass(frozen=True, eq=False)
class Selection:
    ids: Ids
    """In the order in which a table lists them."""
    title: str = ""
    is_region: bool = False
    groups: NDArray[np.integer] | None = None
    """For near-duplicates, the group of each."""


@dataclass(frozen=True)
class _Step:
    """One entry in the history."""

    playlist_id: int | None = None
    selection: Selection | None = None
    music: Track | str | None = None


class SelectionState(QObject):
    """A playlist can be picked within a selection, to look at it without losing the rest.

    In the same way, a song or an artist is picked on top of both.
    """

    pick_changed = Signal()
    selection_changed = Signal()
    music_changed = Signal()
    changed = Signal()
    hovered = Signal(object)
    """The id of the playlist that is hovered in a list, or None."""
    reveal_requested = Signal()
    """The pick or selection was made outside the map, which should scroll to it."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.pick: Pick | None = None
        self.selection: Selection | None = None
        self.music: Track | str | None = None
        """The picked song, or the picked artist's name."""
        self.folds = QSettings().value("fold", True, bool) is True
        self._steps = [_Step()]
        self._step = 0
        session.library_switched.connect(self._reset)
        session.atlas_changed.connect(self._reload_pick)

    @property
    def ids(self) -> Ids | None:
        """The pick, or else the selection, without playlists that are not on the map."""
        atlas, picked = self._session.atlas, self._steps[self._step].playlist_id
        ids = np.array([picked]) if picked else self.selection.ids if self.selection else None
        found = atlas.ids[atlas.rows_among(ids)] if atlas and ids is not None else ()
        return np.asarray(found) if len(found) else None

    def choose(
        self, id: int | None, *, reveal: bool = False, within: Selection | None = None
    ) -> None:
        """Picks a playlist. `within` is the selection to keep around it."""
        self._push_step(_Step(id, within))
        if reveal:
            self.reveal_requested.emit()

    def choose_music(self, music: Track | str | None) -> None:
        """Picks a song, or an artist by name. The picked playlist and the selection stay."""
        self._push_step(replace(self._steps[self._step], music=music))

    def select(self, selection: Selection | None, how: Combine = Combine.REPLACE) -> None:
        """Adding and subtracting start from the selection, or else from the pick."""
        if selection and how != Combine.REPLACE:
            picked = np.array([self.pick.playlist.id] if self.pick else [], np.int64)
            current = self.selection.ids if self.selection else picked
            mask = np.zeros(max(current.max(initial=0), selection.ids.max(initial=0)) + 1, bool)
            mask[current] = True
            mask[selection.ids] = how == Combine.ADD
            selection = Selection(np.flatnonzero(mask))
        self._push_step(_Step(None, selection if selection and len(selection.ids) else None))

    def select_region(self, region: int, how: Combine = Combine.REPLACE) -> None:
        if sheet := self._session.sheet:
            self.select(Selection(sheet.members(region), sheet.regions[region].name, True), how)

    @property
    def region(self) -> int | None:
        """The region of the current sheet that equals the selection, if any."""
        sheet, selection = self._session.sheet, self.selection
        if not (sheet and selection and selection.is_region):
            return None
        region = sheet.region_called(selection.title)
        same = region is not None and np.array_equal(sheet.members(region), selection.ids)
        return region if same else None

    def retitle(self, title: str) -> None:
        if earlier := self.selection:
            now = replace(earlier, title=title)
            self._steps = [
                replace(step, selection=now) if step.selection is earlier else step
                for step in self._steps
            ]
            self._apply_step()

    def clear_innermost(self) -> None:
        """Clears the song or artist, or else the picked playlist, or else the selection."""
        if self.music is not None:
            self.choose_music(None)
        else:
            self._push_step(_Step(None, self.selection if self.pick else None))

    def can_go(self, steps: int) -> bool:
        return 0 <= self._step + steps < len(self._steps)

    def go(self, steps: int) -> None:
        if self.can_go(steps):
            self._step += steps
            self._apply_step()
            self.reveal_requested.emit()

    def set_folding(self, folds: bool) -> None:
        self.folds = folds
        QSettings().setValue("fold", folds)
        self._reload_pick()

    def _push_step(self, step: _Step) -> None:
        if step != self._steps[self._step]:
            steps = [*self._steps[: self._step + 1], step][-_MAX_STEPS:]
            while _count_ids(steps) > _MAX_IDS_IN_HISTORY:
                del steps[0]
            self._steps, self._step = steps, len(steps) - 1
            self._apply_step()

    def _apply_step(self) -> None:
        step = self._steps[self._step]
        id, selection = step.playlist_id, step.selection
        new_pick = id != (self.pick and self.pick.playlist.id)
        new_selection = selection is not self.selection
        new_music = step.music != self.music
        self.selection, self.music = selection, step.music
        if new_pick:
            self.pick = None if id is None else self._load_pick(id)
        if new_selection:
            self.selection_changed.emit()
        if new_pick:
            self.pick_changed.emit()
        if new_music:
            self.music_changed.emit()
        self.changed.emit()

    def _reset(self) -> None:
        self._steps, self._step = [_Step()], 0
        self._apply_step()

    def _reload_pick(self) -> None:
        if self.pick and self.pick.playlist.id:
            try:
                self.pick = self._load_pick(self.pick.playlist.id)
            except PlayscapeError:  # A job has removed it, and has not reported yet.
                self._reset()
            else:
                self.pick_changed.emit()

    def _load_pick(self, id: int) -> Pick:
        library, model = self._session.library, self._session.model
        [playlist], tracks = library.playlists([id]), library.tracks(id)
        if model is None or id not in model:
            return Pick(playlist, tracks, None)
        found = model.neighbours(id, _NEIGHBOURS_TO_FOLD if self.folds else NEIGHBOURS)
        groups = (
            group_duplicates(model, found)[:NEIGHBOURS]
            if self.folds
            else [[near] for near in found]
        )
        reasons = explain(library, playlist, [group[0].playlist for group in groups])
        return Pick(
            playlist,
            tracks,
            [
                ExplainedNeighbour(g[0], reason, g[1:])
                for g, reason in zip(groups, reasons, strict=True)
            ],
        )


def _count_ids(steps: list[_Step]) -> int:
    """How many playlist ids the distinct selections of `steps` hold."""
    return sum(len(each.ids) for each in {step.selection for step in steps} if each)
