"""Runs a query plan. Every filter is applied to every playlist before the top k are chosen."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Ids, Indices, Vectors
from engine.atlas import Atlas, Sheet
from engine.errors import PlayscapeError
from engine.library import Library, PlaylistRefs
from engine.model import Neighbour
from engine.query.plan import QueryPlan
from engine.query.text_search import unit_vector

Relevance = NDArray[np.floating]

MAX_SIMILAR = 200
"""Similarity has no natural cut-off, so this many playlists count as matching `like:`."""
_CUTOFF_RATIO = 0.5
_CUTOFF_RANK = 15
"""Words match down to `_CUTOFF_RATIO` times the cosine of the playlist at this rank, or at the
tenth part of a small library."""
_MAX_GATHERED_ROWS = 150_000
_MAX_RESCORED_MATCHES = 3000


@dataclass(frozen=True)
class Answer:
    _library: Library
    ids: Ids
    scores: Relevance
    """The top k, best first. Scores run from 0 to 1."""
    everything: Ids
    """The ids of all matches, ascending."""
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
    """Answers a query. `this` is what `like:this` stands for, and `within` limits it to a sheet."""
    atlas = atlas.within(within)
    if k < 1:
        raise PlayscapeError("Ask for at least one playlist")
    plan = QueryPlan.of(atlas, query, None if this is None else atlas.ids[atlas.rows_of(this)])
    literal = plan.allowed if plan.matches is None else plan.matches.strength > 0
    if literal is not None and plan.allowed is not None:
        literal = literal & plan.allowed
    matching: Indices = np.arange(len(atlas.ids)) if literal is None else np.flatnonzero(literal)
    if plan.has_like or plan.has_words:
        rows, scores = _rank_by_similarity(plan, matching, k)
        nearest = rows[_top_k(scores, max(k, MAX_SIMILAR))]
        matching = np.sort(nearest) if plan.has_like else _union(atlas, matching, rows)
        if plan.has_like and len(rows) > len(nearest):
            plan.notes.append(f"The nearest {len(nearest):,} count as matches.")
    else:
        rows = matching
        scores = _filter_score(plan, rows) * (plan.matches.strength[rows] if plan.matches else 1)
    best, notes = _top_k(scores, k), list(dict.fromkeys(filter(None, plan.notes)))
    ids, scores = atlas.ids[rows[best]], np.clip(scores[best], 0, 1)
    return Answer(atlas.library, ids, scores, atlas.ids[matching], notes)


def _rank_by_similarity(plan: QueryPlan, literal: Indices, k: int) -> tuple[Indices, Relevance]:
    """Candidate rows that include the top k, and their scores."""
    atlas, matches, vector = (plan.atlas, plan.matches, unit_vector(np.sum(plan.vectors, axis=0)))
    excluded = atlas.rows_among(np.concatenate([np.empty(0, np.int64), *plan.excluded]))
    count = 2 * max(k, MAX_SIMILAR) if plan.has_like else MAX_SIMILAR
    rows, scores = _nearest(plan, vector, count, excluded)
    if not plan.has_like:
        best = scores[: min(_CUTOFF_RANK, len(atlas.ids) // 10 + 1)]
        rows = rows[scores >= max(_CUTOFF_RATIO * best.min(initial=1), 0.05)]
        if matches and matches.ruled_out is not None:
            rows = rows[~matches.ruled_out[rows]]
    if matches:
        rescored = literal[_top_k(matches.strength[literal], max(k, _MAX_RESCORED_MATCHES))]
        rows = _union(atlas, rows, rescored, without=excluded)
        cosines = np.maximum(atlas.model.vectors_of(atlas.ids[rows]) @ vector, 0)
        weight = 0.15 if plan.has_like else 0.5
        scores = weight * matches.strength[rows] + (1 - weight) * cosines
    return rows, scores - 0.1 * (1 - _filter_score(plan, rows))


def _nearest(plan: QueryPlan, vector: Vectors, k: int, skip: Indices) -> tuple[Indices, Relevance]:
    atlas, model = plan.atlas, plan.atlas.model
    if plan.allowed is None and len(skip) <= 1000:
        rows = np.setdiff1d(atlas.rows_among(model.near(vector, k + len(skip))), skip)
    else:
        allowed = np.ones(len(atlas.ids), bool) if plan.allowed is None else plan.allowed.copy()
        allowed[skip] = False
        rows = np.flatnonzero(allowed)
    if len(rows) > _MAX_GATHERED_ROWS:
        cosines = model.similarities(vector)[rows]
    else:
        cosines = model.vectors_of(atlas.ids[rows]) @ vector
    # A playlist with a zero vector is similar to nothing.
    rows, cosines = rows[cosines != 0], cosines[cosines != 0]
    best = _top_k(cosines, k)
    return rows[best], cosines[best]


def _filter_score(plan: QueryPlan, rows: Indices) -> Relevance:
    """The filters' geometric mean, so that "some blues, some rock" prefers some of both."""
    scores = [np.maximum(scorer(rows), 0) for scorer in plan.scorers]
    return np.prod(scores, axis=0) ** (1 / len(scores)) if scores else np.ones(len(rows))


def _union(atlas: Atlas, *parts: Indices, without: Indices | slice = slice(0)) -> Indices:
    mask = np.zeros(len(atlas.ids), bool)
    mask[np.concatenate(parts)] = True
    mask[without] = False
    return np.flatnonzero(mask)


def _top_k(scores: Relevance, k: int) -> Indices:
    """The indices of the k highest scores, highest first. Earlier indices win ties."""
    indices = np.arange(len(scores))
    if len(scores) > k:
        threshold = np.sort(scores)[-k]
        indices = np.append(indices[scores > threshold], indices[scores == threshold][:k])
    return indices[np.argsort(-scores[indices], stable=True)[:k]]
