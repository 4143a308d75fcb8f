"""The default encoder's vector, with a few numbers for the playlist's shape woven in.

The shape is its length (which is handed to it, not learnt), how varied its tracks are, how much
each track is like those just before it, and whether tracks stand where they usually do. Those
numbers are small, so they hardly move a cosine, and a probe that scales its inputs sees them whole.
"""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.arrays import Vectors, even_sample, indices_in, open_arrays, save_arrays, to_unit_length
from engine.encoders.contrastive import encoder as contrastive
from engine.encoders.contrastive.encoder import BagEncoder
from engine.errors import PlayscapeError
from engine.features.bags import FeatureKind, Keys
from engine.features.corpus import Corpus
from engine.progress import Progress, Report, between
from engine.ragged import Offsets, binary_matrix, blocks, row_of_each
from engine.settings import Settings

SHAPE = 16
_LOUDNESS = 0.02
_MAX_STUDIED = 100_000
_HALF_TRUSTED = 10
"""A feature in so many playlists counts half. Rare ones would drown out the rest."""
_DOUBT = 6
"""A track's usual place is drawn toward the middle, as if by this many more entries there."""

Numbers = NDArray[np.floating]


@dataclass(frozen=True)
class WeaveEncoder:
    keys: Keys
    table: Vectors
    place_table: Vectors
    """(keys, 3): how late a track or an artist usually comes, and how often it opens and closes."""
    turn: Vectors
    """`a @ turn @ b` is high if music like b tends to follow music like a, and not precede it."""
    usual: Vectors
    """(2, SHAPE): the mean and the spread of each number of the shape."""

    def encode(self, corpus: Corpus) -> Vectors:
        content = BagEncoder(self.keys, self.table).encode(corpus)
        shape = np.zeros((len(corpus), SHAPE), np.float32)
        if len(rows := np.flatnonzero((np.diff(corpus.offsets) > 1) & content.any(axis=1))):
            scores = (self.shapes(corpus.take(rows)) - self.usual[0]) / self.usual[1]
            shape[rows] = _LOUDNESS * scores.clip(-5, 5)
        content *= np.sqrt(1 - (shape**2).sum(axis=1, keepdims=True))
        return np.hstack([content, shape])

    def shapes(self, corpus: Corpus) -> Numbers:
        return np.concatenate([
            _shapes(offsets, *self.read(corpus, corpus.entries[values]), self.turn)
            for _, offsets, values in blocks(corpus.offsets, 200_000)
        ])  # fmt: skip

    def read(
        self, corpus: Corpus, entries: NDArray[np.int32]
    ) -> tuple[Vectors, Vectors, NDArray[np.int64]]:
        """For each entry: its unit vector, its usual places, and its artist."""
        vectors = np.zeros((len(entries), self.table.shape[1]), np.float32)
        places = np.zeros((len(entries), 3), np.float32)
        for rows in _features(corpus, self.keys):
            known = rows[entries] >= 0
            vectors[known] += self.table[rows[entries][known]]
            places[known] += self.place_table[rows[entries][known]]
        return to_unit_length(vectors), places, corpus.artist_of[entries]


preset, cost = contrastive.preset, contrastive.cost


def load(folder: Path) -> WeaveEncoder:
    return WeaveEncoder(**open_arrays(folder))


def fit(
    corpus: Corpus, settings: Settings, folder: Path, report: Report, checkpoint: Path | None = None
) -> list[str]:
    if settings.dimensions < 2 * SHAPE:
        raise PlayscapeError(f"The weave encoder needs at least {2 * SHAPE} dimensions")
    width = settings.dimensions - SHAPE
    notes = contrastive.fit(
        corpus, replace(settings, dimensions=width), folder, between(report, 0, 0.9)
    )
    report(Progress("Studying the order of tracks", 0.9))
    bag, long = contrastive.load(folder), np.flatnonzero(np.diff(corpus.offsets) > 1)
    studied = corpus.take(long[even_sample(len(long), _MAX_STUDIED)])
    turn, usual = (
        np.zeros((width, width), np.float32),
        np.eye(2, dtype=np.float32)[1, :, None].repeat(SHAPE, 1),
    )
    document_frequency = corpus.bags.document_frequencies(bag.keys)[:, None].astype(np.float32)
    table = _decorrelated(bag, corpus) * document_frequency / (document_frequency + _HALF_TRUSTED)
    woven = WeaveEncoder(bag.keys.copy(), table, _usual_places(studied, bag.keys), turn, usual)
    for _, offsets, values in blocks(studied.offsets, 200_000):
        vectors, row = woven.read(studied, studied.entries[values])[0], row_of_each(offsets)
        turn += (vectors[:-1] * (row[1:] == row[:-1])[:, None]).T @ vectors[1:]
    turn[:] = (turn - turn.T) / (np.linalg.norm(turn - turn.T) + 1e-9) * width
    if len(studied):
        shapes = woven.shapes(studied.take(even_sample(len(studied), 5000)))
        usual[:] = shapes.mean(axis=0), shapes.std(axis=0) + 1e-3
    del bag  # Its file is about to be written over.
    save_arrays(folder, table=woven.table, place_table=woven.place_table, turn=turn, usual=usual)
    return notes


def _decorrelated(bag: BagEncoder, corpus: Corpus) -> Vectors:
    """Turned onto its principal axes. No cosine changes, and faint directions stand alone."""
    some = corpus.take(even_sample(len(corpus), 20_000))
    vectors = bag.encode(replace(some, names=[""] * len(some)))
    return bag.table @ np.linalg.eigh(vectors.T @ vectors)[1]


def _features(corpus: Corpus, keys: Keys) -> list[NDArray[np.intp]]:
    """The place among the keys of each spelling's track, and of its artist, or -1."""
    return [
        indices_in(keys, kind.keys(ids))
        for kind, ids in (
            (FeatureKind.TRACK, corpus.track_of),
            (FeatureKind.ARTIST, corpus.artist_of),
        )
    ]


def _places(offsets: Offsets) -> Numbers:
    """(entries, 3): how late each is, and whether it is first or last, less the means."""
    row = row_of_each(offsets)
    place, length = np.arange(len(row)) - offsets[row], np.diff(offsets)[row]
    late = place / (length - 1) - 0.5
    return np.stack([late, (place == 0) - 1 / length, (place == length - 1) - 1 / length], axis=1)


def _usual_places(corpus: Corpus, keys: Keys) -> Vectors:
    table, places = np.zeros((len(keys), 3), np.float32), _places(corpus.offsets)
    for rows in _features(corpus, keys):
        known = rows[corpus.entries] >= 0
        held = rows[corpus.entries][known]
        sums = [np.bincount(held, column, len(keys)) for column in places[known].T]
        table += np.stack(sums, axis=1) / (np.bincount(held, minlength=len(keys)) + _DOUBT)[:, None]
    return table


def _shapes(
    offsets: Offsets,
    vectors: Vectors,
    usual_places: Vectors,
    artists: NDArray[np.int64],
    turn: Vectors,
) -> Numbers:
    row, length, known = row_of_each(offsets), np.diff(offsets), vectors.any(axis=1)

    def mean(values: ArrayLike, lag: int = 0) -> Numbers:
        """Over each playlist's entries, or its pairs of entries that are `lag` apart."""
        together = row[lag:] == row[: len(row) - lag]
        return np.bincount(row[lag:], np.multiply(values, together), len(length)) / np.maximum(
            length - lag, 1
        )

    def cosines(lag: int) -> Numbers:
        return np.einsum("ij,ij->i", vectors[lag:], vectors[: max(len(row) - lag, 0)])

    sums = binary_matrix(offsets, np.arange(len(row)), len(row)) @ vectors
    to_the_rest = (np.einsum("ij,ij->i", vectors, sums[row]) - known) / (length[row] - 1)
    alike, adjacent = mean(to_the_rest), cosines(1)
    fit = usual_places * _places(offsets)
    return np.stack([
        np.log(length), np.minimum(length, 300),
        np.sin(np.log(length) * 6), np.cos(np.log(length) * 6),
        mean(known), alike, np.sqrt(np.maximum(mean(to_the_rest**2) - alike**2, 0)),
        mean(known & (to_the_rest < 0.3 * alike[row])),
        mean(adjacent, 1) - alike, mean(cosines(2), 2) - alike, mean(adjacent > 0.5, 1),
        mean((artists[1:] == artists[:-1]) & (artists[1:] != 0), 1),
        mean(np.einsum("ij,ij->i", vectors[:-1] @ turn, vectors[1:]), 1),
        mean(fit[:, 0]), mean(fit[:, 1]) * length, mean(fit[:, 2]) * length,
    ], axis=1)  # fmt: skip
