"""The draft in the editor, with its undo history and autosave."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from PySide6.QtCore import QObject, QTimer, Signal

from engine import compose  # `discover` loads polars, on first use.
from engine.atlas import Atlas
from engine.compose import (
    Draft,
    Findings,
    Part,
    pack_draft,
    save_draft,
    saved_drafts,
    tidy,
    unpack_draft,
)
from engine.errors import PlayscapeError
from engine.library import Track
from explorer.state.session import Session
from explorer.wording import format_count

_MAX_STEPS = 200
_AUTOSAVE_MS = 1000
_INHERITED_WISHES = "adventure", "owned", "new_to_me"


@dataclass(frozen=True)
class UndoStep:
    draft: Draft
    note: str = ""
    """A message for the user about the last change."""
    findings: Findings | None = None
    """Set only right after tidying, since they refer to rows by position."""


class DraftState(QObject):
    """Opening another draft is an undo step too, so undo brings the previous draft back.

    A draft is autosaved once the user has changed it, and when it is the last one in the editor.
    """

    changed = Signal()
    opened = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._steps: list[UndoStep] = []
        self._step = -1
        self._library = session.library.folder, session.library.last_removal
        self.error = ""
        """Why the last change failed."""
        self._autosave = QTimer(self, singleShot=True, interval=_AUTOSAVE_MS)
        self._autosave.timeout.connect(self.save)
        session.closing.connect(self.save)
        session.library_switched.connect(self._on_library_changed)
        session.library_changed.connect(self._on_library_changed)

    @property
    def step(self) -> UndoStep | None:
        return self._steps[self._step] if self._steps else None

    @property
    def draft(self) -> Draft | None:
        return self.step.draft if self.step else None

    @property
    def is_discovering(self) -> bool:
        """Whether the draft is Discover's, whose rejections the library remembers."""
        return _is_discovery(self.draft)

    @property
    def parts(self) -> dict[str, Part]:
        """The two halves by name, if tidying has just found that the draft should be split."""
        step = self.step
        return step.findings.named_parts(step.draft.name) if step and step.findings else {}

    def open(
        self, draft: Draft, suggestions: int = 0, then: Callable[[], None] | None = None
    ) -> None:
        """Opens `draft` with that many suggestions, or raises `PlayscapeError`.

        It inherits the `adventure`, `owned` and `new_to_me` settings of the previous draft.
        """
        if previous := self.draft:
            inherited = {name: getattr(previous.wishes, name) for name in _INHERITED_WISHES}
            draft = replace(draft, wishes=replace(draft.wishes, **inherited))
        if suggestions:
            draft = draft.with_more(self._atlas, suggestions)
        step = _step_with_shortfall(draft)
        self._flush()
        if not self._steps:
            self._steps = [
                UndoStep(each) for each in reversed(self.saved()) if each.key != draft.key
            ]
            self._step = len(self._steps) - 1
        self._push(step)
        if then:
            then()
        self.opened.emit()

    def reopen(self) -> None:
        """Opens the draft that was last saved in this library, or else an empty one."""
        self.open(next(iter(self.saved()), Draft("")))

    def saved(self) -> list[Draft]:
        """The drafts that this library has stored, newest first."""
        self._flush()
        return saved_drafts(self._session.library)

    def save(self) -> None:
        self._autosave.stop()
        if (draft := self.draft) and draft.rows:
            save_draft(self._library[0], draft)

    def edit(self, change: Callable[[Draft], Draft]) -> None:
        self._try_change(lambda draft: UndoStep(change(draft)))

    def not_in_draft(self, tracks: Sequence[Track]) -> list[Track]:
        present = {track.id or track for track in self.draft.tracks} if self.draft else set()
        return [track for track in tracks if (track.id or track) not in present]

    def add(self, tracks: Sequence[Track]) -> None:
        """Appends those that the draft lacks. With no draft, it opens an empty one first."""
        if self.draft is None:
            self.open(Draft(""))
        self.edit(lambda draft: draft.with_tracks(self.not_in_draft(tracks), "You added it"))

    def reject(self, positions: Sequence[int]) -> None:
        def rejecting(draft: Draft, atlas: Atlas) -> Draft:
            # Stored first, so that the replacements already heed it.
            for row in (draft.rows[position] for position in positions):
                if row.suggested and self.is_discovering:
                    atlas.library.notes.reject(row.track)
            return draft.rejecting(atlas, positions)

        self.suggest(rejecting)

    def forget_rejections(self) -> None:
        self._session.library.notes.forget_rejections()
        if self.is_discovering:
            self.edit(lambda draft: replace(draft, wishes=replace(draft.wishes, rejected=())))
            self.set_note("The songs that you rejected may now come again.")
        else:
            self._notify()

    def suggest(self, change: Callable[[Draft, Atlas], Draft]) -> None:
        self._try_change(lambda draft: _step_with_shortfall(change(draft, self._atlas)))

    def order(self, arc: str | None = None, by: str = "tempo") -> None:
        self._try_change(lambda draft: UndoStep(*draft.ordered(self._atlas, arc, by)))

    def tidy(self) -> None:
        def tidied(draft: Draft) -> UndoStep:
            findings = tidy(self._atlas, draft.tracks, draft.origin)
            return UndoStep(draft.with_warnings(findings), str(findings), findings)

        self._try_change(tidied)

    def rename(self, name: str) -> None:
        """The name field has its own undo, so this adds no step."""
        if step := self.step:
            self._steps[self._step] = replace(step, draft=replace(step.draft, name=name))
            self._autosave.start()
            self._notify()

    def set_note(self, note: str) -> None:
        if step := self.step:
            self._steps[self._step] = replace(step, note=note)
            self._notify()

    def can_go(self, steps: int) -> bool:
        return 0 <= self._step + steps < len(self._steps)

    def go(self, steps: int) -> None:
        if self.can_go(steps):
            self._flush()
            before, self._step = self._steps[self._step], self._step + steps
            if (after := self._steps[self._step].draft).key == before.draft.key:
                self._autosave.start()
                self._sync_rejections(before.draft, after)
            self._notify()

    @property
    def _atlas(self) -> Atlas:
        if self._session.atlas is None:
            raise PlayscapeError("This needs a map. Train a model, or wait for the job to end.")
        return self._session.atlas

    def _try_change(self, change: Callable[[Draft], UndoStep]) -> None:
        if draft := self.draft:
            try:
                self._push(change(draft))
                self._autosave.start()
            except PlayscapeError as error:
                self._notify(str(error))

    def _push(self, step: UndoStep) -> None:
        # A step that changes only the note is not worth undoing.
        kept = self._steps[: self._step + (step.draft != self.draft)]
        self._steps = [*kept, step][-_MAX_STEPS:]
        self._step = len(self._steps) - 1
        self._notify()

    def _sync_rejections(self, before: Draft, after: Draft) -> None:
        """Undoes or redoes Discover's rejections in the library too."""
        if not self.is_discovering:
            return
        notes, now = self._session.library.notes, after.wishes.rejected
        undone = {(t.artist_label, t.label) for t in before.wishes.rejected if t not in now}
        if undone:
            remaining = [names for names in notes.rejected() if names not in undone]
            notes.forget_rejections()
            for artist, title in remaining:
                notes.reject(Track(artist, title, (), None, None, None, None))
        for row in before.rows:
            if row.suggested and row.track in now:
                notes.reject(row.track)

    def _flush(self) -> None:
        """Stores a change that is waiting for the timer."""
        if self._autosave.isActive():
            self.save()

    def _notify(self, error: str = "") -> None:
        self.error = error
        self.changed.emit()

    def _on_library_changed(self) -> None:
        """A draft stays in its own library, and loses the tracks of a source that is removed."""
        library, draft = self._session.library, self.draft
        if self._library != (now := (library.folder, library.last_removal)):
            self.save()
            if library.folder == self._library[0] and draft:
                self._steps = [UndoStep(unpack_draft(library, pack_draft(draft)))]
            else:
                self._steps = []
            self._library, self._step = now, len(self._steps) - 1
            self._notify()


def _is_discovery(draft: Draft | None) -> bool:
    return bool(draft and draft.recipe and draft.recipe is compose.discover)


def _step_with_shortfall(draft: Draft) -> UndoStep:
    wishes, within = draft.wishes, ""
    if not _is_discovery(draft):
        within = (
            " among the music that you own" * wishes.owned
            + " outside your own music" * wishes.new_to_me
        )
    short = f"{format_count(draft.lacking, 'more track')} could not be found{within}."
    return UndoStep(draft, short * bool(draft.lacking))
