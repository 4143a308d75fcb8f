"""The thesis's tasks on length, song content and related pairs (sections 6.1.2 to 6.1.4)."""

import math
from dataclasses import replace

import numpy as np

from engine.evaluation.dataset import Embedding, sample_rows
from engine.evaluation.metrics import track_matrix
from engine.evaluation.probes import FOLDS, Samples, TooFewSamplesError, folds_of
from engine.features import Corpus
from engine.ragged import offsets_of

_THESIS_LENGTHS = (30, 250, 20)
_MAX_SONGS = 750
_MIN_PLAYLISTS = 10
_MAX_PAIRS = 1500


def length(embedding: Embedding) -> Samples:
    """The thesis's bins if they hold half of the playlists, or else about ten that fit these."""
    lengths, (low, high, step) = embedding.dataset.lengths, _THESIS_LENGTHS
    if ((lengths >= low) & (lengths < high)).mean() < 0.5:
        low, last = np.percentile(lengths, [2, 98]).astype(int).tolist()
        step = max(1, round((last - low + 1) / 10))
        high = low + step * math.ceil((last - low + 1) / step)
    rows = sample_rows((lengths >= low) & (lengths < high))
    note = f"Bins of {step} from {low} to {high - 1}."
    families = embedding.dataset.families[rows]
    return Samples(
        embedding.vectors[rows], (lengths[rows] - low) // step, families, note=note, weighted=True
    )


def song_content(embedding: Embedding) -> Samples:
    """Which of some mid-frequency songs a playlist has. Each song has one playlist in each fold."""
    dataset = embedding.dataset
    rows = np.unique(dataset.families, return_index=True)[1]
    corpus = dataset.corpus.take(rows)
    incidence = track_matrix(corpus.select_entries(corpus.first_occurrences())).tocsc()
    frequency = np.diff(incidence.indptr)
    songs = np.flatnonzero(frequency >= _MIN_PLAYLISTS)
    songs = songs[np.argsort(frequency[songs], stable=True)]
    # Too many songs would leave few playlists that have just one of them.
    room = int(len(rows) / np.median(frequency[songs]) * 0.7) if len(songs) else 0
    count = min(_MAX_SONGS, len(songs), room)
    chosen = incidence[:, songs[(len(songs) - count) // 2 :][:count]].tocsr()
    single = np.flatnonzero(np.diff(chosen.indptr) == 1)
    song_of = chosen.indices[chosen.indptr[single]]
    random = np.random.default_rng(2)
    groups = (random.permutation(single[song_of == song])[:FOLDS] for song in range(count))
    picked = np.array([group for group in groups if len(group) == FOLDS], np.intp)
    if len(picked) < 10:
        raise TooFewSamplesError(
            f"Too few songs are in {_MIN_PLAYLISTS} playlists of different families."
        )
    labels, folds = np.indices(picked.shape).reshape(2, -1)
    return Samples(embedding.vectors[rows[picked.ravel()]], labels, picked.ravel(), folds)


def semantic_pairs(embedding: Embedding, *, length_matched: bool) -> Samples:
    """Is the second playlist a shuffled half of the first, or one that shares no song with it?"""
    dataset, random = embedding.dataset, np.random.default_rng(3)
    corpus, rows = dataset.corpus, sample_rows(dataset.lengths >= 6, _MAX_PAIRS)
    folds = folds_of(dataset.families[rows])
    entries = [corpus.entries[corpus.offsets[row] : corpus.offsets[row + 1]] for row in rows]
    tracks = [set(corpus.track_of[each].tolist()) for each in entries]
    firsts, seconds = [], []
    for index, own in enumerate(entries):
        half = len(own) // 2
        for other in random.choice(np.flatnonzero(folds == folds[index]), 20):
            if tracks[other].isdisjoint(tracks[index]) and len(entries[other]) >= half:
                unrelated = (
                    random.permutation(entries[other])[:half] if length_matched else entries[other]
                )
                firsts += [index, index]
                seconds += [random.permutation(own)[:half], unrelated]
                break
    if not firsts:
        raise TooFewSamplesError("Too few playlists of six tracks or more share no song.")
    first, second = (
        embedding.vectors[rows[firsts]],
        embedding.encode(_with_playlists(corpus, seconds)),
    )
    features = np.hstack([np.abs(first - second), first * second])
    return Samples(
        features, np.arange(len(firsts)) % 2, dataset.families[rows[firsts]], folds[firsts]
    )


def _with_playlists(corpus: Corpus, playlists: list[np.ndarray]) -> Corpus:
    offsets = offsets_of(list(map(len, playlists)))
    return replace(
        corpus, names=[""] * len(playlists), offsets=offsets, entries=np.concatenate(playlists)
    )
