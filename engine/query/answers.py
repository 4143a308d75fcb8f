"""Answers a query. Every filter is applied to every playlist before the best are chosen."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property
from itertools import accumulate, takewhile

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Vectors
from engine.atlas.atlas import Atlas
from engine.errors import PlayscapeError
from engine.library.store import Library, Playlists
from engine.model.model import Neighbour
from engine.query import meanings
from engine.query.filters import Filter, Mask, Rows, filter_for
from engine.query.language import FIELDS, QueryError, Term, parse
from engine.query.meanings import Hits, Ids

Scores = NDArray[np.floating]

_AGAINST = 0.6
"""Taking away all of a vector would leave little of one that is close to it."""
_NEAR_ENOUGH = 0.5
_SURELY_NEAR = 15
"""Words match down to that share of the cosine of the playlist at this rank."""
_MOST_GATHERED = 150_000
_MOST_HITS_MEASURED = 3000
_MOST_FOR_A_LETTER = 5000
_MOST_JOINED = 6


@dataclass(frozen=True)
class Answer:
    _library: Library
    ids: Ids
    scores: Scores
    """The best, best first. Scores run from 0 to 1."""
    everything: Ids
    """All that match, in rising order. For likeness, which has no edge, only the best."""
    notes: list[str]

    @cached_property
    def matches(self) -> list[Neighbour]:
        return list(map(Neighbour, self._library.playlists(self.ids), self.scores.tolist()))


def ask(atlas: Atlas, query: str, k: int = 20, this: Playlists | None = None) -> Answer:
    """`this` is what `like:this` stands for."""
    if k < 1:
        raise PlayscapeError("Ask for at least one playlist")
    asked = _Question(atlas, None if this is None else atlas.ids[atlas.rows_of(this)])
    asked.read(query)
    rows, scores, everything = asked.candidates(k)
    best = _best(scores, k)
    if everything is None:
        everything = rows[best] if asked.has_like else np.union1d(rows[best], asked.hit_rows)
    ids, scores = atlas.ids[rows[best]], np.clip(scores[best], 0, 1)
    notes = list(dict.fromkeys(filter(None, asked.notes)))
    return Answer(atlas.library, ids, scores, atlas.ids[np.sort(everything)], notes)


@dataclass
class _Question:
    atlas: Atlas
    this: Ids | None
    allowed: Mask | None = None
    fits: list[Callable[[Rows], Scores]] = field(default_factory=list)
    pulls: list[Vectors] = field(default_factory=list)
    examples: list[Ids] = field(default_factory=list)
    """The playlists that `like:` names, which are no answer to it."""
    has_like: bool = False
    has_words: bool = False
    hits: Hits | None = None
    notes: list[str] = field(default_factory=list)

    def read(self, query: str) -> None:
        if not (terms := parse(query)):
            raise PlayscapeError("The query is empty")
        try:
            self._read_terms(terms)
        except QueryError:
            # "Tempo: Fast" is a bad query, but a playlist may be called so.
            if not len(self.atlas.library.called(query)):
                raise
            vars(self).update(vars(_Question(self.atlas, self.this)))
            self._read_text(query)

    def _read_terms(self, terms: list[Term]) -> None:
        words = []
        while terms:
            term = terms.pop(0)
            if term.field:
                del terms[: self._read_longest(term, terms)]
            elif term.negated:
                self._allow(meanings.hits_of(self.atlas, term.value).strength == 0)
                self.pulls.append(-_AGAINST * meanings.vector_of_words(self.atlas, term.value)[0])
            else:
                words.append(term.value)
        if words:
            self._read_text(" ".join(words))

    def _read_longest(self, term: Term, following: list[Term]) -> int:
        """`artist:daft punk` needs no quotes. Returns how many of the words the value took."""
        plain = takewhile(
            lambda t: not (t.field or t.negated or t.quoted), following[:_MOST_JOINED]
        )
        extends = term.field != "name" and (not term.quoted or term.field == "genre")
        versions = list(accumulate(plain if extends else (), Term.joined, initial=term))
        for taken in range(len(versions) - 1, 0, -1):
            with suppress(QueryError):
                if self._read_term(versions[taken], surely=False):
                    return taken
        self._read_term(term, surely=True)
        return 0

    def _read_term(self, term: Term, surely: bool) -> bool:
        if term.field == "like":
            return self._read_like(term, surely)
        found = filter_for(self.atlas, term)
        if found.found or surely:
            self._apply(found, term.negated)
        return found.found

    def _apply(self, found: Filter, negated: bool) -> None:
        self._allow(~found.meets if negated else found.meets)
        if found.judged is not None:
            self._allow(found.judged)
        if found.fit and not negated:
            self.fits.append(found.fit)
        self.notes.append(found.note)

    def _allow(self, mask: Mask) -> None:
        self.allowed = mask if self.allowed is None else self.allowed & mask

    def _read_like(self, term: Term, surely: bool) -> bool:
        if len(ids := meanings.playlists_called(self.atlas, term, self.this)):
            vector = meanings.direction(meanings.centre_of(self.atlas, ids))
            fault = "It has too little in common with other playlists to be like any"
            # A region stands for a kind of music, and its own playlists are the best answers.
            if len(ids) == 1 or len(self.atlas.library.called(term.value)):
                self.examples.append(ids)
        elif surely:
            vector = meanings.vector_of_words(self.atlas, term.value)[0]
            fault = f"No playlist, saved selection or region is called “{term.value}”"
            self.notes.append(f"{fault}, so it counts as words.")
        else:
            return False
        if not vector.any():
            raise term.error(fault)
        self.pulls.append(vector * (-_AGAINST if term.negated else 1))
        self.has_like = True
        return True

    def _read_text(self, text: str) -> None:
        # One or two letters start a good part of all names, and are mostly on the way to more.
        brief = len(text) < 3 and text.isascii() and self.allowed is None
        self.hits = meanings.hits_of(self.atlas, text, _MOST_FOR_A_LETTER if brief else -1)
        self.notes += [self.hits.note, *_misspelt_fields(text)]
        if self.hits.is_music:
            self._allow(self.hits.strength > 0)
            return
        vector, unknown = meanings.vector_of_words(self.atlas, text)
        self.pulls.append(vector)
        self.has_words = bool(vector.any())
        if unknown and not len(self.hit_rows):
            self.notes.append(f"No playlist's name has “{'” or “'.join(unknown)}”.")

    @cached_property
    def hit_rows(self) -> Rows:
        assert self.hits
        hit = self.hits.strength > 0
        return np.flatnonzero(hit if self.allowed is None else hit & self.allowed)

    def candidates(self, k: int) -> tuple[Rows, Scores, Rows | None]:
        """Some rows that include the best, their scores, and all that match if that is known."""
        atlas, hits = self.atlas, self.hits
        if not (self.has_like or self.has_words):
            rows = self.hit_rows if hits else np.flatnonzero(self._or_all())
            return rows, self._fit(rows) * (hits.strength[rows] if hits else 1), rows

        vector = meanings.direction(np.sum(self.pulls, axis=0))
        examples = atlas.rows_among(np.concatenate([np.empty(0, np.int64), *self.examples]))
        rows, cosines = self._nearest(vector, k, examples)
        if not self.has_like:
            near = cosines >= max(_NEAR_ENOUGH * cosines[:_SURELY_NEAR].min(initial=1), 0.05)
            rows, cosines = rows[near], cosines[near]
        scores = cosines
        if hits:
            strongest = self.hit_rows[
                _best(hits.strength[self.hit_rows], max(k, _MOST_HITS_MEASURED))
            ]
            rows = np.setdiff1d(np.union1d(rows, strongest), examples)
            cosines = np.maximum(atlas.model.vectors_of(atlas.ids[rows]) @ vector, 0)
            literal = 0.15 if self.has_like else 0.5
            scores = literal * hits.strength[rows] + (1 - literal) * cosines
        return rows, scores - 0.1 * (1 - self._fit(rows)), None

    def _or_all(self) -> Mask:
        return np.ones(len(self.atlas.ids), bool) if self.allowed is None else self.allowed

    def _fit(self, rows: Rows) -> Scores:
        """The geometric mean, so that "some blues, some rock" prefers some of both."""
        fits = [np.maximum(fit(rows), 0) for fit in self.fits]
        return np.prod(fits, axis=0) ** (1 / len(fits)) if fits else np.ones(len(rows))

    def _nearest(self, vector: Vectors, k: int, unwanted: Rows) -> tuple[Rows, Scores]:
        atlas, model = self.atlas, self.atlas.model
        if self.allowed is None:
            rows = np.setdiff1d(atlas.rows_among(model.near(vector, k + len(unwanted))), unwanted)
        else:
            allowed = self.allowed.copy()
            allowed[unwanted] = False
            rows = np.flatnonzero(allowed)
        if len(rows) > _MOST_GATHERED:
            cosines = model.likeness(vector)[rows]
        else:
            cosines = model.vectors_of(atlas.ids[rows]) @ vector
        # A playlist that the model knows nothing of is not like anything.
        rows, cosines = rows[cosines != 0], cosines[cosines != 0]
        best = _best(cosines, 10 * k)
        return rows[best], cosines[best]


def _best(scores: Scores, k: int) -> Rows:
    """The places of the highest, highest first. Earlier places win ties."""
    places = np.arange(len(scores))
    if len(scores) > k:
        last = np.sort(scores)[-k]
        places = np.append(places[scores > last], places[scores == last][:k])
    return places[np.argsort(-scores[places], stable=True)[:k]]


def _misspelt_fields(text: str) -> Iterator[str]:
    for written in re.findall(r"\b([a-zA-Z]+):\S", text):
        for meant in get_close_matches(written.lower(), FIELDS, n=1, cutoff=0.75):
            yield f"“{written}:” is read as text. Did you mean {meant}:?"
