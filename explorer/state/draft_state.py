"""The draft in the editor, with its undo history and autosave."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from PySide6.QtCore import QObject, QTimer, Signal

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
from explorer.state.session import Session
from explorer.wording import format_count

_MAX_STEPS = 200
_AUTOSAVE_MS = 1000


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
    def parts(self) -> dict[str, Part]:
        """The two halves by name, if tidying has just found that the draft should be split."""
        step = self.step
        return step.findings.named_parts(step.draft.name) if step and step.findings else {}

    def open(
        self, draft: Draft, suggestions: int = 0, then: Callable[[], None] | None = None
    ) -> None:
        """Opens `draft` with that many suggestions, or raises `PlayscapeError`.

        It inherits the `adventure` and `owned` settings of the previous draft.
        """
        if previous := self.draft:
            wishes = replace(
                draft.wishes, adventure=previous.wishes.adventure, owned=previous.wishes.owned
            )
            draft = replace(draft, wishes=wishes)
        step = _step_with_shortfall(draft.with_more(self._atlas, suggestions))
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
            if self._steps[self._step].draft.key == before.draft.key:
                self._autosave.start()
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


def _step_with_shortfall(draft: Draft) -> UndoStep:
    within = " among the music that you own" * draft.wishes.owned
    short = f"{format_count(draft.lacking, 'more track')} could not be found{within}."
    return UndoStep(draft, short * bool(draft.lacking))
