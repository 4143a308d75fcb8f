"""Makes a playlist of what is typical of some playlists: a selection, an answer, or a spot."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.arrays import Ids, Vectors, even_sample
from engine.atlas import GRID_EXTENT, Atlas, Sheet, TrackArrays
from engine.compose.candidates import Candidates, Neighbourhood, Scores
from engine.compose.diversity import select_diverse
from engine.compose.fallback import space_without_corpus
from engine.compose.ordering import order
from engine.compose.seeds import Seed, UnknownSeedError
from engine.compose.wishes import DEFAULT_WISHES, Suggestion, Wishes, check_count
from engine.errors import PlayscapeError
from engine.library import PlaylistRefs, Track
from engine.query import MAX_QUERY_LENGTH, MAX_SIMILAR, Answer, ask, quote_value, unit_vector

_MAX_VOTERS = 400
_MAX_SEED_PLAYLISTS = 8
_CANDIDATES = 2500
_COSINE_WEIGHT, _POPULARITY_WEIGHT = 2.0, 0.3
_TEMPERATURE = 0.15
_MAX_SCANNED = 100_000
_SIDES, _ON_EACH_SIDE = 8, 6


@dataclass(frozen=True)
class Voters:
    """Playlists whose tracks are candidates, and the weight of each one's vote."""

    ids: Ids
    weights: Scores

    @classmethod
    def among(cls, atlas: Atlas, playlists: PlaylistRefs) -> Self:
        """These playlists with equal weights, or a sample if there are many."""
        if not len(rows := atlas.rows_of(playlists)):
            raise PlayscapeError("There are no playlists to make one from")
        ids = np.unique(atlas.ids[rows[even_sample(len(rows), _MAX_VOTERS)]])
        return cls(ids, np.ones(len(ids)))

    @classmethod
    def in_region(cls, atlas: Atlas, name: str) -> Self:
        if not len(ids := atlas.in_region(name)):
            raise PlayscapeError(f"No region is called {name!r}")
        return cls.among(atlas, ids)

    @classmethod
    def answering(cls, atlas: Atlas, query: str) -> Self:
        return cls.of_answer(ask(atlas, query, MAX_SIMILAR))

    @classmethod
    def of_answer(cls, answer: Answer) -> Self:
        if not len(answer.ids):
            raise PlayscapeError("No playlist matches the query")
        if (
            np.ptp(answer.scores) == 0
        ):  # The first of many equal matches are no better than the rest.
            ids = answer.everything[even_sample(len(answer.everything), _MAX_VOTERS)]
            return cls(ids, np.ones(len(ids)))
        return cls.ranked(answer.ids, answer.scores)

    @classmethod
    def ranked(cls, ids: Ids, scores: np.ndarray) -> Self:
        """Weighted by a softmax of scores between 0 and 1."""
        return cls(ids, np.exp((scores - scores.max(initial=0)).astype(float) / _TEMPERATURE))

    @classmethod
    def called(cls, atlas: Atlas, seed: Seed) -> Self:
        """The playlists that a title suggests. It may be a mood, a genre, an artist or a track."""
        title = " ".join(seed.name.split())[: MAX_QUERY_LENGTH // 3]
        answer = ask(atlas, quote_value(f"{title} "), MAX_SIMILAR) if title else None
        if answer is None or not (others := answer.ids != seed.playlist).any():
            raise UnknownSeedError(seed)
        return cls.ranked(answer.ids[others], answer.scores[others])

    @classmethod
    def around(cls, atlas: Atlas, x: float, y: float, sheet: Sheet | None = None) -> Self:
        """The nearest on every side, so that an empty spot takes after all that surround it."""
        if not (abs(x) <= 2 * GRID_EXTENT and abs(y) <= 2 * GRID_EXTENT):
            raise PlayscapeError(f"{x:g}, {y:g} is off the map, which runs from about -1 to 1")
        sheet = sheet or atlas.sheet
        stride = len(sheet.ids) // _MAX_SCANNED + 1
        across, down = sheet.xy[::stride, 0] - x, sheet.xy[::stride, 1] - y
        distances = across**2 + down**2
        near = np.argpartition(distances, min(2000, len(distances) - 1))[:2001]
        near = near[np.argsort(distances[near])]
        side = np.floor(np.arctan2(down[near], across[near]) / (2 * np.pi) * _SIDES) % _SIDES
        rows = np.concatenate([near[side == each][:_ON_EACH_SIDE] for each in range(_SIDES)])
        reach = distances[near[:_ON_EACH_SIDE][-1]] + 1e-9
        return cls(
            sheet.ids[::stride][rows], 1 / (1 + distances[rows].astype(float) / reach) ** 1.5
        )

    def typical(
        self, atlas: Atlas, wishes: Wishes, most: int, known: TrackArrays
    ) -> tuple[Neighbourhood, Candidates, Vectors]:
        """Their neighbourhood, its candidates with the most typical first, and its centroid."""
        neighbourhood = Neighbourhood(atlas, self.ids)
        weights = self.weights * neighbourhood.duplicate_weights
        centre = unit_vector(weights @ neighbourhood.vectors)
        candidates = neighbourhood.candidates(neighbourhood.votes(weights), centre, most, wishes)
        candidates = candidates.plus(_COSINE_WEIGHT * candidates.embeddings @ centre).steered(
            atlas, wishes, known
        )
        return neighbourhood, candidates.ranked(), centre


def make(
    atlas: Atlas, voters: Voters | PlaylistRefs, count: int = 30, wishes: Wishes = DEFAULT_WISHES
) -> list[Suggestion]:
    """The tracks most typical of the playlists, in a smooth order that opens with the best."""
    check_count(count)
    voters = voters if isinstance(voters, Voters) else Voters.among(atlas, voters)
    return in_smooth_order(atlas, suggestions_of(atlas, voters, count, wishes))


def suggestions_of(
    atlas: Atlas,
    voters: Voters,
    count: int,
    wishes: Wishes,
    before: Sequence[Track] = (),
    *,
    plain: bool = False,
) -> list[Suggestion]:
    """The tracks most typical of the voters, best first."""
    if wishes.new_to_me and (space := space_without_corpus(atlas)):
        from engine.compose.discovery import songs_like

        heaviest = voters.ids[np.argsort(-voters.weights, stable=True)[:_MAX_SEED_PLAYLISTS]]
        return songs_like(space, list(map(atlas.library.tracks, heaviest)), count, wishes, before)
    neighbourhood, candidates, _ = voters.typical(
        atlas, wishes, _CANDIDATES, TrackArrays.of(wishes.kept)
    )
    candidates = candidates.plus(_POPULARITY_WEIGHT * candidates.log_popularity).ranked()
    candidates, tracks = select_diverse(
        atlas.library, candidates, count, wishes, before, plain=plain
    )
    evidence = neighbourhood.evidence(candidates.columns, voters.weights) if tracks else []
    reasons = (f"In {each}" if each else "Close to them on the map" for each in evidence)
    return list(map(Suggestion, tracks, candidates.shares.tolist(), reasons))


def in_smooth_order(atlas: Atlas, suggestions: list[Suggestion]) -> list[Suggestion]:
    if not suggestions:
        return []
    places = order(atlas, [each.track for each in suggestions], pins={0: 0}).places
    return [suggestions[place] for place in places]
