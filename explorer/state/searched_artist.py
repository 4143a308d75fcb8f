"""The artist that the search is for, if it is for one."""

from PySide6.QtCore import QObject, QTimer, Signal

from engine import knowledge  # Its tables load polars, on first use.
from engine.atlas import Atlas
from engine.query import Answer, occurrences, parse_query
from explorer.state.search import Search
from explorer.state.selection import SelectionState
from explorer.state.session import Session

_TYPING_PAUSE_MS = 250
_MIN_SHARE_OF_MATCHES = 0.5


class SearchedArtist(QObject):
    """Typing an artist's name lets go of an earlier pick, which Back restores."""

    changed = Signal()

    def __init__(self, session: Session, search: Search, selection_state: SelectionState) -> None:
        super().__init__()
        self._session, self._search, self._selection_state = session, search, selection_state
        self.name: str | None = None
        self._text = ""
        self._pick_is_older = False
        self._timer = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self._timer.timeout.connect(self._find)
        search.changed.connect(self._on_search)
        selection_state.changed.connect(self._on_pick)
        session.closing.connect(self._timer.stop)

    def _on_search(self) -> None:
        if self._search.text != self._text:
            self._text, self._pick_is_older = self._search.text, True
            self._timer.start(_TYPING_PAUSE_MS if self._text else 0)

    def _on_pick(self) -> None:
        self._pick_is_older = False

    def _find(self) -> None:
        atlas, answer = self._session.atlas, self._search.answer
        self.name = _artist_in(atlas, self._text, answer) if atlas and answer else None
        if self.name and self._pick_is_older:
            self._selection_state.choose(None)
        self.changed.emit()


def _artist_in(atlas: Atlas, text: str, answer: Answer) -> str | None:
    """The name in a query such as "radiohead" or "artist:radiohead", as it was typed.

    There is an artist for nearly every word, such as "love". One in the built-in table counts
    unless more playlists have the word in their name than hold the artist. Any other counts only
    if most of the matches hold it.
    """
    import polars as pl  # It is slow to import.

    terms = parse_query(text)
    if not terms or any(term.negated or term.field not in ("", "artist") for term in terms):
        return None
    name = " ".join(term.value for term in terms)
    counts = occurrences.count_matches(atlas, occurrences.artist_spellings(atlas, name))
    holding = int((counts > 0).sum())
    if knowledge.find_artists(pl.Series([name]))[0] is None:
        is_artist = holding > _MIN_SHARE_OF_MATCHES * len(answer.everything)
    else:
        is_artist = bool(terms[0].field) or len(atlas.library.search(name, holding + 1)) <= holding
    return name if is_artist else None
