"""The query in the search box, and its answer."""

import numpy as np
from PySide6.QtCore import QObject, Signal

from engine.arrays import Ids
from engine.query import MAX_SIMILAR, Answer, QueryError, ask
from explorer.state.selection import Selection, SelectionState
from explorer.state.session import Session
from explorer.state.song_map import SongMapState


class Search(QObject):
    changed = Signal()

    def __init__(
        self, session: Session, selection_state: SelectionState, song_map: SongMapState
    ) -> None:
        super().__init__()
        self._session, self._selection_state = session, selection_state
        self._song_map = song_map
        self.text = ""
        self.answer: Answer | None = None
        self.song_matches: Selection | None = None
        """The dots that match, on a map of songs or artists."""
        self.error: QueryError | None = None
        self.song_error: QueryError | None = None
        """Why the query does not apply to songs. It may still apply to playlists."""
        self._this: Ids | None = None
        """What `this` refers to in the query."""
        session.library_switched.connect(self._reset)
        for signal in (session.sheet_changed, session.library_changed, session.notes_changed):
            signal.connect(self._refresh)
        song_map.changed.connect(self._refresh)
        selection_state.changed.connect(self._bind_this)

    def set_query(self, text: str) -> None:
        """Runs a query. Its matches replace the selection, which Back restores."""
        selection_state, current = self._selection_state, self._selection_state.ids
        # Picking one of the matches must not change what `like:this` refers to.
        is_match = (
            self.answer and current is not None and np.isin(current, self.answer.everything).all()
        )
        if "this" not in self.text.lower() or not (current is None or is_match):
            self._this = current if current is not None or not self.text else self._this
        self.text = text
        self._refresh()
        if text.strip() and selection_state.selection:
            selection_state.select(None)
        if text.strip() and self._song_map.selection:
            self._song_map.select(None)

    def query_current(self, text: str = "like:this") -> None:
        """Runs a query in which `this` is the pick, or else the selection."""
        self._this = self._selection_state.ids
        self.set_query(text)

    def select_all(self) -> None:
        if self.song_matches:
            self._song_map.select(self.song_matches)
        elif answer := self.answer:
            rest = answer.everything[~np.isin(answer.everything, answer.ids)]
            self._selection_state.select(Selection(np.append(answer.ids, rest), self.text.strip()))

    def whole_answer(self) -> Answer | None:
        """The answer with every match ranked, and not only the best."""
        truncated = self.answer and len(self.answer.everything) > len(self.answer.ids)
        return (
            self._run_query(len(self.answer.everything))
            if truncated and self.answer
            else self.answer
        )

    def _bind_this(self) -> None:
        if self.error and self._this is None and self._selection_state.ids is not None:
            self._this = self._selection_state.ids
            self._refresh()

    def _reset(self) -> None:
        self._this = None
        self.set_query("")

    def _refresh(self) -> None:
        self.answer = self.song_matches = self.error = self.song_error = None
        try:
            self.answer = self._run_query(MAX_SIMILAR) if self.text.strip() else None
        except QueryError as error:
            self.error = error
        if self.text.strip() and self._song_map.map:
            self._match_songs()
        self.changed.emit()

    def _match_songs(self) -> None:
        """A query is in error only if it suits neither songs nor playlists."""
        from engine.songs import filter_songs  # polars is slow to import

        found = self._song_map.map
        assert found
        try:
            dots = found.dots_of(filter_songs(found.songs, self.text))
            self.song_matches, self.error = Selection(dots, self.text.strip()), None
        except QueryError as error:
            self.song_error = error

    def _run_query(self, k: int) -> Answer:
        library, atlas = self._session.library, self._session.atlas
        if atlas:
            this = None if self._this is None else atlas.ids[atlas.rows_among(self._this)]
            return ask(atlas, self.text, k, this, within=self._session.sheet)
        ids = np.array([found.id for found in library.search(self.text, k)], np.int64)
        note = "Until there is a map, only names are searched."
        return Answer(library, ids, np.ones(len(ids)), np.sort(ids), [note])
