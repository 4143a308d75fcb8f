"""Builds a query's plan: a mask of allowed playlists, scorers, and query vectors."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from itertools import accumulate, takewhile
from typing import Self

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Ids, Indices, Mask, Vectors
from engine.atlas import Atlas
from engine.errors import PlayscapeError
from engine.query import text_search
from engine.query.filters import Filter, compile_filter, mask_of_ids
from engine.query.parser import FIELDS, QueryError, Term, parse_query
from engine.query.text_search import TextMatches

_NEGATION_WEIGHT = 0.6
"""Below 1, since subtracting all of a similar vector would leave little of the query."""
_MAX_PREFIX_MATCHES = 5000
_MAX_WORDS = 6
_STOP_WORDS = frozenset(
    """& + , a an and any but by find from has have in is long me music of or playlist playlists
    some songs that the tracks with""".split()  # noqa: SIM905
)


@dataclass
class QueryPlan:
    atlas: Atlas
    this: Ids | None
    allowed: Mask | None = None
    scorers: list[Callable[[Indices], NDArray[np.floating]]] = field(default_factory=list)
    vectors: list[Vectors] = field(default_factory=list)
    excluded: list[Ids] = field(default_factory=list)
    """The playlists that `like:` names, which are left out of the results."""
    has_like: bool = False
    has_words: bool = False
    matches: TextMatches | None = None
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, atlas: Atlas, query: str, this: Ids | None) -> Self:
        if not query.strip():
            raise PlayscapeError("The query is empty")
        within = None if atlas.inset is None else mask_of_ids(atlas, atlas.inset.ids)
        plan = cls(atlas, this, within)
        try:
            plan._add_terms(parse_query(query))
        except QueryError:
            # "Tempo: Allegro" is a bad query, but a playlist may be called so.
            if not query.isprintable() or not len(atlas.library.ids_named(query)):
                raise
            plan = cls(atlas, this, within)
            plan._add_text(query)
        return plan

    def _add_terms(self, terms: list[Term]) -> None:
        words, has_fields = [], any(term.field for term in terms)
        while terms:
            term = terms.pop(0)
            if _is_word(term, "not", "without") and terms and (terms[0].field or has_fields):
                term = replace(terms.pop(0), negated=True)
            if term.field == "like":
                self._add_like(term, terms)
            elif term.field:
                found = self._filter(term, terms)
                while len(terms) > 1 and _is_word(terms[0], "or") and terms[1].field != "like":
                    # In `genre:rock or pop`, the field holds for both.
                    other, terms[:2] = terms[1], []
                    found |= self._filter(replace(other, field=other.field or term.field), terms)
                self._restrict(found.mask)
                self.scorers += filter(None, [found.score])
            elif term.negated:
                self._restrict(text_search.match_text(self.atlas, term.value).strength == 0)
                vector = text_search.embed_words(self.atlas, term.value)[0]
                self.vectors.append(-_NEGATION_WEIGHT * vector)
            elif not (has_fields and _is_word(term, *_STOP_WORDS)):
                words.append(term.value)
        if words:
            self._add_text(" ".join(words))

    def _filter(self, term: Term, following: list[Term]) -> Filter:
        for count, extended in _extensions(term, following):
            with suppress(QueryError):
                if (found := compile_filter(self.atlas, extended)).found:
                    del following[:count]
                    break
        else:
            found = compile_filter(self.atlas, term)
        self.notes.append(found.note)
        mask = ~found.mask if term.negated else found.mask
        mask = mask if found.defined is None else mask & found.defined
        return Filter(mask, None if term.negated else found.score)

    def _add_like(self, term: Term, following: list[Term]) -> None:
        for count, extended in [*_extensions(term, following), (0, term)]:
            if target := text_search.resolve_like(self.atlas, extended, self.this):
                del following[:count]
                vector = text_search.unit_vector(text_search.centroid_of(self.atlas, target.ids))
                fault = "It has too little in common with other playlists to be like any"
                self.excluded += [target.ids] * (not target.is_category)
                self.notes.append(target.note)
                break
        else:
            vector = text_search.embed_words(self.atlas, term.value)[0]
            fault = f"No playlist, selection, region or artist is called “{term.value}”"
            self.notes.append(f"{fault}, so it counts as words.")
        if not vector.any():
            raise term.error(fault)
        self.vectors.append(vector * (-_NEGATION_WEIGHT if term.negated else 1))
        self.has_like = True

    def _add_text(self, text: str) -> None:
        # One or two letters match very many names, and are mostly a query still being typed.
        short = len(text) < 3 and text.isascii() and self.allowed is None
        self.matches = text_search.match_text(
            self.atlas, text, _MAX_PREFIX_MATCHES if short else -1
        )
        self.notes += [self.matches.note, *_hints(text)]
        if self.matches.is_music:
            self._restrict(self.matches.strength > 0)
            return
        vector, unknown = text_search.embed_words(self.atlas, text)
        self.vectors.append(vector)
        self.has_words = bool(vector.any())
        if not self.matches.strength.any() and (unknown or not self.has_words):
            self.notes.append(f"No playlist's name has “{'” or “'.join(unknown or [text])}”.")

    def _restrict(self, mask: Mask) -> None:
        self.allowed = mask if self.allowed is None else self.allowed & mask


def _is_word(term: Term, *words: str) -> bool:
    return not (term.field or term.negated or term.quoted) and term.value.lower() in words


def _extensions(term: Term, following: list[Term]) -> list[tuple[int, Term]]:
    """(count, term joined with that many next words), longest first: `artist:daft punk`."""
    plain = takewhile(lambda t: not (t.field or t.negated or t.quoted), following[:_MAX_WORDS])
    extends = not term.quoted or term.field == "genre"
    return list(enumerate(accumulate(plain if extends else (), Term.joined, initial=term)))[:0:-1]


def _hints(text: str) -> Iterator[str]:
    for typed in re.findall(r"\b([a-zA-Z]+):\S", text):
        for suggestion in get_close_matches(typed.lower(), FIELDS.keys() - {typed}, 1, cutoff=0.75):
            yield f"“{typed}:” is read as text. Did you mean {suggestion}:?"
    for unwanted in re.findall(r"(?i)\b(?:not|no|without) (\w+)$", text):
        yield f"To leave out “{unwanted}”, write -{unwanted}."
