"""The thesis's genre tasks (sections 6.1.1 and 7.2).

`kind` says where a track's genre comes from: "clusters" is the atlas's, and "tags" only what files
have said, which owes nothing to any vectors.
"""

import numpy as np
from numpy.typing import NDArray

from engine.evaluation.dataset import Dataset, Rows, Subject, sample_of
from engine.evaluation.probes import Numbers, Samples
from engine.ragged import row_of_each

_AGREEMENT = 0.7
_DIVERSITY_EDGES = (4, 7)
_SWITCH_EDGES = (0.34, 0.67)


def genre(subject: Subject, kind: str) -> Samples:
    counts, covered = _counts(subject.dataset, kind)
    rows = sample_of(covered & (counts.max(axis=1) > _AGREEMENT * counts.sum(axis=1)))
    return _samples(subject, rows, counts.argmax(axis=1), weighted=True)


def playlist_genre(subject: Subject) -> Samples:
    labels = subject.dataset.playlist_genres
    return _samples(subject, sample_of(labels >= 0), labels, weighted=True)


def diversity(subject: Subject, kind: str) -> Samples:
    counts, covered = _counts(subject.dataset, kind)
    return _samples(
        subject, sample_of(covered), np.digitize((counts > 0).sum(axis=1), _DIVERSITY_EDGES)
    )


def switches(subject: Subject, kind: str) -> Samples:
    """Tracks with no genre are passed over, as if they were not there."""
    dataset = subject.dataset
    genres, row = dataset.genres[kind][dataset.corpus.entries], row_of_each(dataset.corpus.offsets)
    genres, row = genres[genres >= 0], row[genres >= 0]
    changes = np.bincount(
        row[1:], (genres[1:] != genres[:-1]) & (row[1:] == row[:-1]), len(dataset.ids)
    )
    shares = changes / np.maximum(np.bincount(row, minlength=len(dataset.ids)), 1)
    rows = sample_of(_counts(dataset, kind)[1] & dataset.ordered)
    return _samples(subject, rows, np.digitize(shares, _SWITCH_EDGES))


def track_genre(subject: Subject, kind: str) -> Samples:
    """One artist's tracks stay in one fold, since they share their tags."""
    corpus, genres = subject.dataset.corpus, subject.dataset.genres[kind]
    first = np.zeros(len(genres), bool)
    first[np.unique(corpus.track_of, return_index=True)[1]] = True
    rows = sample_of(first & (genres >= 0))
    vectors = subject.encode(corpus.regrouped(rows)) if len(rows) else subject.vectors[:0]
    artists = np.where(corpus.artist_of[rows] != 0, corpus.artist_of[rows], rows)
    learnt = vectors.any(axis=1)
    return Samples(
        vectors[learnt],
        genres[rows][learnt],
        artists[learnt],
        deep=True,
        note="Only tracks that have a vector.",
    )


def _counts(dataset: Dataset, kind: str) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """(playlists, genres), and the playlists of which enough is known."""
    genres, width = (
        dataset.genres[kind][dataset.corpus.entries],
        dataset.genres[kind].max(initial=0) + 1,
    )
    places = (row_of_each(dataset.corpus.offsets) * width + genres)[genres >= 0]
    counts = np.bincount(places, minlength=len(dataset.ids) * width).reshape(-1, width)
    return counts, counts.sum(axis=1) >= np.maximum(dataset.coverage * dataset.lengths, 5)


def _samples(subject: Subject, rows: Rows, labels: Numbers, *, weighted: bool = False) -> Samples:
    return Samples(
        subject.vectors[rows], labels[rows], subject.dataset.families[rows], weighted=weighted
    )
