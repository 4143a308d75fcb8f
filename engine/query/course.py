"""A playlist from its first track to its last."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Points, Vectors, evenly, to_unit_length
from engine.atlas.atlas import Atlas
from engine.library.bags import places_in
from engine.library.records import Playlist
from engine.library.store import id_of
from engine.model.newcomers import NEIGHBOURS, beside

MOST_COMPARED = 400
_COMPANY = 40
_MOST_STOPS = 8


@dataclass(frozen=True)
class Course:
    ordered: bool
    """If not, the tracks stand in the order of their file, which means nothing."""
    genres: list[str]
    """Of each track."""
    trail: Points
    """Where on the map each stretch of tracks would lie, first to last. Empty if not ordered."""


def course_of(atlas: Atlas, playlist: Playlist | int) -> Course:
    id, trained = id_of(playlist), atlas.model.shelves[0]
    source = atlas.traits.source[atlas.rows_of(id)[0]]
    ordered = any(each.id == source and each.ordered for each in atlas.library.sources())
    genres = [atlas.genres[genre] for genre in atlas.genres_of_tracks(id)]
    corpus, width = atlas.library.corpus(np.array([id])), max(3, len(genres) // _MOST_STOPS)
    if not ordered or len(genres) <= width:
        return Course(ordered, genres, np.empty((0, 2), np.float32))
    starts = evenly(len(genres) - width + 1, _MOST_STOPS)
    stretches = corpus.entries[starts[:, None] + np.arange(width)].ravel()
    vectors = atlas.model.encoder.encode(corpus.regrouped(stretches, width))
    if not len(vectors := vectors[vectors.any(axis=1)]):
        return Course(ordered, genres, np.empty((0, 2), np.float32))
    nearest, cosines = trained.index.search(vectors, 2 * NEIGHBOURS)
    # Each stretch is close to the playlist itself, which would hold the trail at home.
    cosines = np.where(trained.ids[nearest] == id, cosines.min(axis=1, keepdims=True), cosines)
    return Course(ordered, genres, beside(trained.xy[nearest], cosines, len(trained.ids) ** -0.5))


def track_likeness(
    atlas: Atlas, first: Playlist | int, second: Playlist | int
) -> NDArray[np.float32]:
    """The cosine of each track of one with each of the other. NaN where a track has no vector.

    A playlist of more than `MOST_COMPARED` tracks is sampled by `evenly`.
    """

    def tracks(playlist: Playlist | int) -> tuple[NDArray[np.int64], Vectors]:
        corpus = atlas.library.corpus(atlas.ids[atlas.rows_of(playlist)])
        entries = corpus.entries[evenly(len(corpus.entries), MOST_COMPARED)]
        vectors = atlas.model.encoder.encode(corpus.regrouped(np.append(entries, entries[:1])))
        learnt = vectors[: len(entries)]
        learnt[~learnt.any(axis=1)] = np.nan
        company = _company(atlas, corpus.spelling_ids[entries])
        return corpus.track_of[entries], to_unit_length(0.5 * learnt + company)

    (rows, down), (columns, across) = tracks(first), tracks(second)
    same = (rows[:, None] == columns) & (columns != 0)
    return np.where(same, 1, down @ across.T).astype(np.float32)


def _company(atlas: Atlas, spellings: NDArray[np.int64]) -> Vectors:
    """Where the playlists that hold each spelling lie.

    A small library's track vectors are all nearly at right angles, but their company is not.
    """
    shelves = atlas.model.shelves
    sums = np.zeros((len(spellings), shelves[0].vectors.shape[1]), np.float32)
    for shelf, facts in zip(shelves, atlas.facts, strict=True):
        for row, place in enumerate(places_in(facts.spelling_ids, spellings)):
            if place >= 0:
                holders = facts.holders[place]
                sums[row] += shelf.vectors[holders[:: len(holders) // _COMPANY + 1]].sum(axis=0)
    return to_unit_length(sums)
