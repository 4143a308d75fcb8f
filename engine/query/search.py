"""Answers a query. Every filter is applied to every playlist before the best are chosen."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Vectors
from engine.atlas.atlas import Atlas
from engine.atlas.sheet import Sheet
from engine.errors import PlayscapeError
from engine.library.store import Library, PlaylistRefs
from engine.model.model import Neighbour
from engine.query.filters import Rows
from engine.query.plan import Question
from engine.query.text_search import Ids, direction

Scores = NDArray[np.floating]

NEAREST = 200
"""Likeness has no edge, so this many playlists count as matching it."""
_NEAR_ENOUGH = 0.5
_SURELY_NEAR = 15
"""Words match down to that share of the cosine of the playlist at this rank."""
_MAX_GATHERED = 150_000
_MAX_HITS_MEASURED = 3000


@dataclass(frozen=True)
class Answer:
    _library: Library
    ids: Ids
    scores: Scores
    """The best, best first. Scores run from 0 to 1."""
    everything: Ids
    """All that match, in rising order."""
    notes: list[str]

    @cached_property
    def matches(self) -> list[Neighbour]:
        return list(map(Neighbour, self._library.playlists(self.ids), self.scores.tolist()))


def ask(
    atlas: Atlas,
    query: str,
    k: int = 20,
    this: PlaylistRefs | None = None,
    within: Sheet | None = None,
) -> Answer:
    """`this` is what `like:this` stands for. `within` restricts the answer to a sheet."""
    atlas = atlas.within(within)
    if k < 1:
        raise PlayscapeError("Ask for at least one playlist")
    asked = Question.of(atlas, query, None if this is None else atlas.ids[atlas.rows_of(this)])
    literal = asked.allowed if asked.hits is None else asked.hits.strength > 0
    if literal is not None and asked.allowed is not None:
        literal = literal & asked.allowed
    matching = np.arange(len(atlas.ids)) if literal is None else np.flatnonzero(literal)
    if asked.has_like or asked.has_words:
        rows, scores = _by_likeness(asked, matching, k)
        nearest = rows[_best(scores, max(k, NEAREST))]
        matching = np.sort(nearest) if asked.has_like else _union(atlas, matching, rows)
        if asked.has_like and len(rows) > len(nearest):
            asked.notes.append(f"The nearest {len(nearest):,} count as matches.")
    else:
        rows = matching
        scores = _fit(asked, rows) * (asked.hits.strength[rows] if asked.hits else 1)
    best, notes = _best(scores, k), list(dict.fromkeys(filter(None, asked.notes)))
    ids, scores = atlas.ids[rows[best]], np.clip(scores[best], 0, 1)
    return Answer(atlas.library, ids, scores, atlas.ids[matching], notes)


def _by_likeness(asked: Question, literal: Rows, k: int) -> tuple[Rows, Scores]:
    """Some rows that include the best, and their scores."""
    atlas, hits, vector = asked.atlas, asked.hits, direction(np.sum(asked.pulls, axis=0))
    examples = atlas.rows_among(np.concatenate([np.empty(0, np.int64), *asked.examples]))
    rows, scores = _nearest(
        asked, vector, 2 * max(k, NEAREST) if asked.has_like else NEAREST, examples
    )
    if not asked.has_like:
        rows = rows[scores >= max(_NEAR_ENOUGH * scores[:_SURELY_NEAR].min(initial=1), 0.05)]
    if hits:
        strongest = literal[_best(hits.strength[literal], max(k, _MAX_HITS_MEASURED))]
        rows = _union(atlas, rows, strongest, but=examples)
        cosines = np.maximum(atlas.model.vectors_of(atlas.ids[rows]) @ vector, 0)
        weight = 0.15 if asked.has_like else 0.5
        scores = weight * hits.strength[rows] + (1 - weight) * cosines
    return rows, scores - 0.1 * (1 - _fit(asked, rows))


def _nearest(asked: Question, vector: Vectors, k: int, unwanted: Rows) -> tuple[Rows, Scores]:
    atlas, model = asked.atlas, asked.atlas.model
    if asked.allowed is None and len(unwanted) <= 1000:
        rows = np.setdiff1d(atlas.rows_among(model.near(vector, k + len(unwanted))), unwanted)
    else:
        allowed = np.ones(len(atlas.ids), bool) if asked.allowed is None else asked.allowed.copy()
        allowed[unwanted] = False
        rows = np.flatnonzero(allowed)
    if len(rows) > _MAX_GATHERED:
        cosines = model.similarities(vector)[rows]
    else:
        cosines = model.vectors_of(atlas.ids[rows]) @ vector
    # A playlist that the model knows nothing of is not like anything.
    rows, cosines = rows[cosines != 0], cosines[cosines != 0]
    best = _best(cosines, k)
    return rows[best], cosines[best]


def _fit(asked: Question, rows: Rows) -> Scores:
    """The geometric mean, so that "some blues, some rock" prefers some of both."""
    fits = [np.maximum(fit(rows), 0) for fit in asked.fits]
    return np.prod(fits, axis=0) ** (1 / len(fits)) if fits else np.ones(len(rows))


def _union(atlas: Atlas, *parts: Rows, but: Rows | slice = slice(0)) -> Rows:
    held = np.zeros(len(atlas.ids), bool)
    held[np.concatenate(parts)] = True
    held[but] = False
    return np.flatnonzero(held)


def _best(scores: Scores, k: int) -> Rows:
    """The places of the highest, highest first. Earlier places win ties."""
    places = np.arange(len(scores))
    if len(scores) > k:
        last = np.sort(scores)[-k]
        places = np.append(places[scores > last], places[scores == last][:k])
    return places[np.argsort(-scores[places], stable=True)[:k]]
