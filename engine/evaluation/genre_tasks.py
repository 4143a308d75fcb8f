"""The thesis's genre tasks (sections 6.1.1 and 7.2).

`kind` says where a track's genre comes from: "clusters" is the atlas's, and "tags" is the tags of
imported files, which depend on no vectors. Neither uses the built-in table of artists. Tracks with
no genre are left out of every count.
"""

import numpy as np

from engine.arrays import Indices, Mask
from engine.evaluation.dataset import Dataset, Embedding, sample_rows
from engine.evaluation.probes import Samples
from engine.ragged import row_of_each

_MIN_GENRE_SHARE = 0.7
_DIVERSITY_EDGES = (4, 7)
_SWITCH_EDGES = (0.34, 0.67)


def genre(embedding: Embedding, kind: str) -> Samples:
    counts, covered = _genre_counts(embedding.dataset, kind)
    rows = sample_rows(covered & (counts.max(axis=1) > _MIN_GENRE_SHARE * counts.sum(axis=1)))
    return _samples(embedding, rows, counts.argmax(axis=1), weighted=True)


def playlist_genre(embedding: Embedding) -> Samples:
    labels = embedding.dataset.playlist_genres
    return _samples(embedding, sample_rows(labels >= 0), labels, weighted=True)


def diversity(embedding: Embedding, kind: str) -> Samples:
    counts, covered = _genre_counts(embedding.dataset, kind)
    return _samples(
        embedding, sample_rows(covered), np.digitize((counts > 0).sum(axis=1), _DIVERSITY_EDGES)
    )


def switches(embedding: Embedding, kind: str) -> Samples:
    """Classes of the number of genre changes per labelled track."""
    dataset = embedding.dataset
    genres, row = dataset.genres[kind][dataset.corpus.entries], row_of_each(dataset.corpus.offsets)
    genres, row = genres[genres >= 0], row[genres >= 0]
    changes = np.bincount(
        row[1:], (genres[1:] != genres[:-1]) & (row[1:] == row[:-1]), len(dataset.ids)
    )
    shares = changes / np.maximum(np.bincount(row, minlength=len(dataset.ids)), 1)
    rows = sample_rows(_genre_counts(dataset, kind)[1] & dataset.ordered)
    return _samples(embedding, rows, np.digitize(shares, _SWITCH_EDGES))


def track_genre(embedding: Embedding, kind: str) -> Samples:
    """One artist's tracks stay in one fold, since they share their tags."""
    corpus, genres = embedding.dataset.corpus, embedding.dataset.genres[kind]
    first = np.zeros(len(genres), bool)
    first[np.unique(corpus.track_of, return_index=True)[1]] = True
    rows = sample_rows(first & (genres >= 0))
    vectors = embedding.encode(corpus.group_spellings(rows)) if len(rows) else embedding.vectors[:0]
    artists = np.where(corpus.artist_of[rows] != 0, corpus.artist_of[rows], rows)
    has_vector = vectors.any(axis=1)
    return Samples(
        vectors[has_vector],
        genres[rows][has_vector],
        artists[has_vector],
        deep=True,
        note="Only tracks that have a vector.",
    )


def _genre_counts(dataset: Dataset, kind: str) -> tuple[Indices, Mask]:
    """(playlists, genres) track counts, and which playlists have enough labelled tracks."""
    genres = dataset.genres[kind][dataset.corpus.entries]
    width = dataset.genres[kind].max(initial=0) + 1
    cells = (row_of_each(dataset.corpus.offsets) * width + genres)[genres >= 0]
    counts = np.bincount(cells, minlength=len(dataset.ids) * width).reshape(-1, width)
    return counts, counts.sum(axis=1) >= np.maximum(dataset.coverage * dataset.lengths, 5)


def _samples(
    embedding: Embedding, rows: Indices, labels: Indices, *, weighted: bool = False
) -> Samples:
    return Samples(
        embedding.vectors[rows], labels[rows], embedding.dataset.families[rows], weighted=weighted
    )
