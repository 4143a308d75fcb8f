"""The query in the search box, and its answer."""

import numpy as np
from PySide6.QtCore import QObject, Signal

from engine.query.parser import QueryError
from engine.query.search import NEAREST, Answer, ask
from explorer.state.selection import Ids, Selection, SelectionState
from explorer.state.session import Session


class Search(QObject):
    changed = Signal()

    def __init__(self, session: Session, selection_state: SelectionState) -> None:
        super().__init__()
        self._session, self._selection_state = session, selection_state
        self.text = ""
        self.answer: Answer | None = None
        self.error: QueryError | None = None
        self._this: Ids | None = None
        session.library_switched.connect(self._forget)
        for signal in (session.sheet_changed, session.library_changed, session.notes_changed):
            signal.connect(self._ask)
        selection_state.changed.connect(self._supply_this)

    def look_for(self, text: str) -> None:
        """The answer takes the place of the selection, which Back restores."""
        selection_state, chosen = self._selection_state, self._selection_state.ids
        # Picking one of the answers must not change what `like:this` was asked about.
        answered = (
            self.answer and chosen is not None and np.isin(chosen, self.answer.everything).all()
        )
        if "this" not in self.text.lower() or not (chosen is None or answered):
            self._this = chosen if chosen is not None or not self.text else self._this
        self.text = text
        self._ask()
        if text.strip() and selection_state.selection:
            selection_state.select(None)

    def ask_about_choice(self, text: str = "like:this") -> None:
        self._this = self._selection_state.ids
        self.look_for(text)

    def select_all(self) -> None:
        if answer := self.answer:
            rest = answer.everything[~np.isin(answer.everything, answer.ids)]
            self._selection_state.select(Selection(np.append(answer.ids, rest), self.text.strip()))

    def whole_answer(self) -> Answer | None:
        """With every match ranked, and not only the best."""
        cut = self.answer and len(self.answer.everything) > len(self.answer.ids)
        return self._asked(len(self.answer.everything)) if cut and self.answer else self.answer

    def _supply_this(self) -> None:
        if self.error and self._this is None and self._selection_state.ids is not None:
            self._this = self._selection_state.ids
            self._ask()

    def _forget(self) -> None:
        self._this = None
        self.look_for("")

    def _ask(self) -> None:
        self.answer = self.error = None
        try:
            self.answer = self._asked(NEAREST) if self.text.strip() else None
        except QueryError as error:
            self.error = error
        self.changed.emit()

    def _asked(self, k: int) -> Answer:
        library, atlas = self._session.library, self._session.atlas
        if atlas:
            this = None if self._this is None else atlas.ids[atlas.rows_among(self._this)]
            return ask(atlas, self.text, k, this, within=self._session.sheet)
        ids = np.array([found.id for found in library.search(self.text, k)], np.int64)
        note = "Until there is a map, only names are searched."
        return Answer(library, ids, np.ones(len(ids)), np.sort(ids), [note])
