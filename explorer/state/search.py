"""The query in the search box, and its answer."""

import numpy as np
from PySide6.QtCore import QObject, Signal

from engine.query.answers import Answer, ask
from engine.query.language import QueryError
from explorer.state.browser import Browser
from explorer.state.choice import Choice, Ids, Selection

MOST_LISTED = 200


class Search(QObject):
    changed = Signal()

    def __init__(self, browser: Browser, choice: Choice) -> None:
        super().__init__()
        self._browser, self._choice = browser, choice
        self.text = ""
        self.answer: Answer | None = None
        self.error: QueryError | None = None
        self._this: Ids | None = None
        browser.library_switched.connect(self._forget)
        for signal in (browser.atlas_changed, browser.library_changed, browser.notes_changed):
            signal.connect(self._ask)

    def look_for(self, text: str) -> None:
        """The answer takes the place of the selection, which Back restores."""
        choice, had_this = self._choice, "this" in self.text.lower()
        # Picking one of the answers must not change what `like:this` was asked about.
        if not had_this and (choice.ids is not None or not self.text):
            self._this = choice.ids
        self.text = text
        self._ask()
        if text.strip() and choice.selection:
            choice.select(None)

    def ask_about_choice(self, text: str = "like:this") -> None:
        self._this = self._choice.ids
        self.look_for(text)

    def select_all(self) -> None:
        if answer := self.answer:
            rest = answer.everything[~np.isin(answer.everything, answer.ids)]
            self._choice.select(Selection(np.append(answer.ids, rest), self.text.strip()))

    def _forget(self) -> None:
        self._this = None
        self.look_for("")

    def _ask(self) -> None:
        library, atlas = self._browser.library, self._browser.atlas
        self.answer = self.error = None
        if atlas and self.text.strip():
            this = None if self._this is None else atlas.ids[atlas.rows_among(self._this)]
            try:
                self.answer = ask(atlas, self.text, MOST_LISTED, this)
            except QueryError as error:
                self.error = error
        elif self.text.strip():
            ids = np.array([found.id for found in library.search(self.text, MOST_LISTED)], np.int64)
            note = "Until there is a map, only names are searched."
            self.answer = Answer(library, ids, np.ones(len(ids)), np.sort(ids), [note])
        self.changed.emit()
