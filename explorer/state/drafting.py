"""The playlist in the editor, and every earlier state of it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from PySide6.QtCore import QObject, QTimer, Signal

from engine.atlas.atlas import Atlas
from engine.compose.autosave import keep_draft, kept_drafts, packed, restored
from engine.compose.draft import Draft
from engine.compose.tidying import Findings, Part, tidy
from engine.errors import PlayscapeError
from explorer.state.session import Session
from explorer.wording.common import counted

_MAX_STEPS = 200
_AUTOSAVE_MS = 1000


@dataclass(frozen=True)
class Step:
    draft: Draft
    note: str = ""
    """What was last done, if that needs saying."""
    findings: Findings | None = None
    """Only straight after tidying, since they go by place."""


class Drafting(QObject):
    """Opening another draft is a step like any other, so undo brings the last one back.

    A draft is stored once the person has changed it, and when it is the last one in the editor.
    """

    changed = Signal()
    opened = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._steps: list[Step] = []
        self._step = -1
        self._library = session.library.folder, session.library.last_removal
        self.fault = ""
        """Why the last change could not be made."""
        self._autosave = QTimer(self, singleShot=True, interval=_AUTOSAVE_MS)
        self._autosave.timeout.connect(self.save)
        session.closing.connect(self.save)
        session.library_switched.connect(self._follow_library)
        session.library_changed.connect(self._follow_library)

    @property
    def step(self) -> Step | None:
        return self._steps[self._step] if self._steps else None

    @property
    def draft(self) -> Draft | None:
        return self.step.draft if self.step else None

    @property
    def parts(self) -> dict[str, Part]:
        """By name, if tidying has just found the draft to be two playlists."""
        step = self.step
        return step.findings.named_parts(step.draft.name) if step and step.findings else {}

    def open(
        self, draft: Draft, suggestions: int = 0, then: Callable[[], None] | None = None
    ) -> None:
        """It takes the dial and the switch from the draft before. A refusal is raised."""
        if earlier := self.draft:
            wishes = replace(
                draft.wishes, adventure=earlier.wishes.adventure, owned=earlier.wishes.owned
            )
            draft = replace(draft, wishes=wishes)
        step = _noted(draft.with_more(self._atlas, suggestions))
        self._flush()
        if not self._steps:
            self._steps = [Step(kept) for kept in reversed(self.kept()) if kept.key != draft.key]
            self._step = len(self._steps) - 1
        self._take(step)
        if then:
            then()
        self.opened.emit()

    def reopen(self) -> None:
        """The draft that was last put away in this library, or else an empty one."""
        self.open(next(iter(self.kept()), Draft("")))

    def kept(self) -> list[Draft]:
        """The drafts that this library has stored, newest first."""
        self._flush()
        return kept_drafts(self._session.library)

    def save(self) -> None:
        self._autosave.stop()
        if (draft := self.draft) and draft.rows:
            keep_draft(self._library[0], draft)

    def edit(self, change: Callable[[Draft], Draft]) -> None:
        self._attempt(lambda draft: Step(change(draft)))

    def suggest(self, change: Callable[[Draft, Atlas], Draft]) -> None:
        self._attempt(lambda draft: _noted(change(draft, self._atlas)))

    def order(self, arc: str | None = None, by: str = "tempo") -> None:
        self._attempt(lambda draft: Step(*draft.ordered(self._atlas, arc, by)))

    def tidy(self) -> None:
        def tidied(draft: Draft) -> Step:
            findings = tidy(self._atlas, draft.tracks, draft.origin)
            return Step(draft.doubting(findings), str(findings), findings)

        self._attempt(tidied)

    def rename(self, name: str) -> None:
        """Typing is undone in its own field, so it is no step."""
        if step := self.step:
            self._steps[self._step] = replace(step, draft=replace(step.draft, name=name))
            self._autosave.start()
            self._show()

    def say(self, note: str) -> None:
        if step := self.step:
            self._steps[self._step] = replace(step, note=note)
            self._show()

    def can_go(self, steps: int) -> bool:
        return 0 <= self._step + steps < len(self._steps)

    def go(self, steps: int) -> None:
        if self.can_go(steps):
            self._flush()
            before, self._step = self._steps[self._step], self._step + steps
            if self._steps[self._step].draft.key == before.draft.key:
                self._autosave.start()
            self._show()

    @property
    def _atlas(self) -> Atlas:
        if self._session.atlas is None:
            raise PlayscapeError("This needs a map. Train a model, or wait for the job to end.")
        return self._session.atlas

    def _attempt(self, change: Callable[[Draft], Step]) -> None:
        if draft := self.draft:
            try:
                self._take(change(draft))
                self._autosave.start()
            except PlayscapeError as error:
                self._show(str(error))

    def _take(self, step: Step) -> None:
        # A step that changes only the note is not worth undoing.
        kept = self._steps[: self._step + (step.draft != self.draft)]
        self._steps = [*kept, step][-_MAX_STEPS:]
        self._step = len(self._steps) - 1
        self._show()

    def _flush(self) -> None:
        """Stores a change that is waiting for the timer."""
        if self._autosave.isActive():
            self.save()

    def _show(self, fault: str = "") -> None:
        self.fault = fault
        self.changed.emit()

    def _follow_library(self) -> None:
        """A draft stays in its own library, and loses the tracks of a source that is removed."""
        library, draft = self._session.library, self.draft
        if self._library != (now := (library.folder, library.last_removal)):
            self.save()
            if library.folder == self._library[0] and draft:
                self._steps = [Step(restored(library, packed(draft)))]
            else:
                self._steps = []
            self._library, self._step = now, len(self._steps) - 1
            self._show()


def _noted(draft: Draft) -> Step:
    within = " among the music that you own" * draft.wishes.owned
    short = f"{counted(draft.lacking, 'more track')} could not be found{within}."
    return Step(draft, short * bool(draft.lacking))
