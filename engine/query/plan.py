"""Works out what a query asks for: which playlists are allowed, and which way to look."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from itertools import accumulate, takewhile
from typing import Self

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Vectors
from engine.atlas.atlas import Atlas
from engine.errors import PlayscapeError
from engine.query import text_search
from engine.query.filters import Filter, Mask, Rows, among, filter_for
from engine.query.parser import FIELDS, QueryError, Term, parse
from engine.query.text_search import Hits, Ids

_AGAINST = 0.6
"""Taking away all of a vector would leave little of one that is close to it."""
_MAX_FOR_A_LETTER = 5000
_MAX_JOINED = 6
_BETWEEN_TERMS = frozenset(
    """& + , a an and any but by find from has have in is long me music of or playlist playlists
    some songs that the tracks with""".split()  # noqa: SIM905
)


@dataclass
class Question:
    atlas: Atlas
    this: Ids | None
    allowed: Mask | None = None
    fits: list[Callable[[Rows], NDArray[np.floating]]] = field(default_factory=list)
    pulls: list[Vectors] = field(default_factory=list)
    examples: list[Ids] = field(default_factory=list)
    """The playlists that `like:` names, which are no answer to it."""
    has_like: bool = False
    has_words: bool = False
    hits: Hits | None = None
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, atlas: Atlas, query: str, this: Ids | None) -> Self:
        if not query.strip():
            raise PlayscapeError("The query is empty")
        on_inset = None if atlas.inset is None else among(atlas, atlas.inset.ids)
        asked = cls(atlas, this, on_inset)
        try:
            asked._read_terms(parse(query))
        except QueryError:
            # "Tempo: Allegro" is a bad query, but a playlist may be called so.
            if not query.isprintable() or not len(atlas.library.called(query)):
                raise
            asked = cls(atlas, this, on_inset)
            asked._read_text(query)
        return asked

    def _read_terms(self, terms: list[Term]) -> None:
        words, has_fields = [], any(term.field for term in terms)
        while terms:
            term = terms.pop(0)
            if _is(term, "not", "without") and terms and (terms[0].field or has_fields):
                term = replace(terms.pop(0), negated=True)
            if term.field == "like":
                self._read_like(term, terms)
            elif term.field:
                found = self._filter(term, terms)
                while len(terms) > 1 and _is(terms[0], "or") and terms[1].field != "like":
                    # In `genre:rock or pop`, the field holds for both.
                    other, terms[:2] = terms[1], []
                    found |= self._filter(replace(other, field=other.field or term.field), terms)
                self._allow(found.meets)
                self.fits += filter(None, [found.fit])
            elif term.negated:
                self._allow(text_search.hits_of(self.atlas, term.value).strength == 0)
                self.pulls.append(
                    -_AGAINST * text_search.vector_of_words(self.atlas, term.value)[0]
                )
            elif not (has_fields and _is(term, *_BETWEEN_TERMS)):
                words.append(term.value)
        if words:
            self._read_text(" ".join(words))

    def _filter(self, term: Term, following: list[Term]) -> Filter:
        for taken, longer in _longer(term, following):
            with suppress(QueryError):
                if (found := filter_for(self.atlas, longer)).found:
                    del following[:taken]
                    break
        else:
            found = filter_for(self.atlas, term)
        self.notes.append(found.note)
        meets = ~found.meets if term.negated else found.meets
        return Filter(
            meets if found.judged is None else meets & found.judged,
            None if term.negated else found.fit,
        )

    def _read_like(self, term: Term, following: list[Term]) -> None:
        for taken, longer in [*_longer(term, following), (0, term)]:
            if example := text_search.example_for(self.atlas, longer, self.this):
                del following[:taken]
                vector = text_search.direction(text_search.centre_of(self.atlas, example.ids))
                fault = "It has too little in common with other playlists to be like any"
                self.examples += [example.ids] * (not example.is_a_kind)
                self.notes.append(example.note)
                break
        else:
            vector = text_search.vector_of_words(self.atlas, term.value)[0]
            fault = f"No playlist, selection, region or artist is called “{term.value}”"
            self.notes.append(f"{fault}, so it counts as words.")
        if not vector.any():
            raise term.error(fault)
        self.pulls.append(vector * (-_AGAINST if term.negated else 1))
        self.has_like = True

    def _read_text(self, text: str) -> None:
        # One or two letters start a good part of all names, and are mostly on the way to more.
        brief = len(text) < 3 and text.isascii() and self.allowed is None
        self.hits = text_search.hits_of(self.atlas, text, _MAX_FOR_A_LETTER if brief else -1)
        self.notes += [self.hits.note, *_hints(text)]
        if self.hits.is_music:
            self._allow(self.hits.strength > 0)
            return
        vector, unknown = text_search.vector_of_words(self.atlas, text)
        self.pulls.append(vector)
        self.has_words = bool(vector.any())
        if not self.hits.strength.any() and (unknown or not self.has_words):
            self.notes.append(f"No playlist's name has “{'” or “'.join(unknown or [text])}”.")

    def _allow(self, mask: Mask) -> None:
        self.allowed = mask if self.allowed is None else self.allowed & mask


def _is(term: Term, *words: str) -> bool:
    return not (term.field or term.negated or term.quoted) and term.value.lower() in words


def _longer(term: Term, following: list[Term]) -> list[tuple[int, Term]]:
    """`artist:daft punk` needs no quotes. The term with some of the next words, most first."""
    plain = takewhile(lambda t: not (t.field or t.negated or t.quoted), following[:_MAX_JOINED])
    extends = not term.quoted or term.field == "genre"
    return list(enumerate(accumulate(plain if extends else (), Term.joined, initial=term)))[:0:-1]


def _hints(text: str) -> Iterator[str]:
    for written in re.findall(r"\b([a-zA-Z]+):\S", text):
        for meant in get_close_matches(written.lower(), FIELDS.keys() - {written}, 1, cutoff=0.75):
            yield f"“{written}:” is read as text. Did you mean {meant}:?"
    for unwanted in re.findall(r"(?i)\b(?:not|no|without) (\w+)$", text):
        yield f"To leave out “{unwanted}”, write -{unwanted}."
