"""The contrastive encoder's vector, followed by 16 standardised statistics of the playlist.

They describe its length (which is given, not learnt), how varied its tracks are, how similar each
is to those just before it, and whether tracks are in their usual positions. They are scaled down,
so they hardly move a cosine, while a probe that standardises its inputs can use them fully.
"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.arrays import Vectors, even_sample, indices_in, open_record, save_record, to_unit_length
from engine.encoders.contrastive import BagEncoder
from engine.encoders.contrastive import encoder as contrastive
from engine.errors import PlayscapeError
from engine.features import Corpus, FeatureKind, Keys
from engine.progress import Progress, Report, sub_report
from engine.ragged import Offsets, binary_matrix, blocks, row_of_each
from engine.settings import Settings

_STATISTICS = 16
_STATISTICS_SCALE = 0.02
_MAX_SAMPLE = 100_000
_HALF_WEIGHT_FREQUENCY = 10
"""A feature in so many playlists counts half. Rare ones would otherwise dominate."""
_POSITION_PRIOR = 6
"""A track's mean position is shrunk toward the middle, as if by this many more entries there."""


@dataclass(frozen=True)
class WeaveEncoder:
    keys: Keys
    table: Vectors
    position_table: Annotated[Vectors, "place_table"]
    """(keys, 3): how late a track or an artist usually comes, and how often it opens and closes."""
    transition: Annotated[Vectors, "turn"]
    """`a @ transition @ b` is high if music like b tends to follow a, and not precede it."""
    moments: Annotated[Vectors, "usual"]
    """(2, statistics): the mean and the standard deviation of each."""

    def encode(self, corpus: Corpus) -> Vectors:
        content = BagEncoder(self.keys, self.table).encode(corpus)
        extra = np.zeros((len(corpus), _STATISTICS), np.float32)
        if len(rows := np.flatnonzero((np.diff(corpus.offsets) > 1) & content.any(axis=1))):
            scores = (self.statistics(corpus.take(rows)) - self.moments[0]) / self.moments[1]
            extra[rows] = _STATISTICS_SCALE * scores.clip(-5, 5)
        content *= np.sqrt(1 - (extra**2).sum(axis=1, keepdims=True))
        return np.hstack([content, extra])

    def statistics(self, corpus: Corpus) -> NDArray[np.floating]:
        parts = []
        for _, offsets, values in blocks(corpus.offsets, 200_000):
            entries = self.embed_entries(corpus, corpus.entries[values])
            parts.append(_statistics(offsets, *entries, self.transition))
        return np.concatenate(parts)

    def embed_entries(
        self, corpus: Corpus, entries: NDArray[np.int32]
    ) -> tuple[Vectors, Vectors, NDArray[np.int64]]:
        """For each entry: its unit vector, its mean positions, and its artist."""
        vectors = np.zeros((len(entries), self.table.shape[1]), np.float32)
        positions = np.zeros((len(entries), 3), np.float32)
        for rows in _feature_rows(corpus, self.keys):
            known = rows[entries] >= 0
            vectors[known] += self.table[rows[entries][known]]
            positions[known] += self.position_table[rows[entries][known]]
        return to_unit_length(vectors), positions, corpus.artist_of[entries]


preset, cost = contrastive.preset, contrastive.cost


def load(folder: Path) -> WeaveEncoder:
    return open_record(WeaveEncoder, folder)


def fit(
    corpus: Corpus, settings: Settings, folder: Path, report: Report, checkpoint: Path | None = None
) -> list[str]:
    if settings.dimensions < 2 * _STATISTICS:
        raise PlayscapeError(f"The weave encoder needs at least {2 * _STATISTICS} dimensions")
    width = settings.dimensions - _STATISTICS
    notes = contrastive.fit(
        corpus, replace(settings, dimensions=width), folder, sub_report(report, 0, 0.9)
    )
    report(Progress("Studying the order of tracks", 0.9))
    bag, long = contrastive.load_learnt(folder), np.flatnonzero(np.diff(corpus.offsets) > 1)
    sample = corpus.take(long[even_sample(len(long), _MAX_SAMPLE)])
    transition = np.zeros((width, width), np.float32)
    moments = np.array([[0], [1]], np.float32).repeat(_STATISTICS, axis=1)
    frequency = corpus.bags.document_frequencies(bag.keys)[:, None].astype(np.float32)
    table = _pca_rotate(bag, corpus) * frequency / (frequency + _HALF_WEIGHT_FREQUENCY)
    encoder = WeaveEncoder(
        bag.keys.copy(), table, _mean_positions(sample, bag.keys), transition, moments
    )
    for _, offsets, values in blocks(sample.offsets, 200_000):
        vectors = encoder.embed_entries(sample, sample.entries[values])[0]
        row = row_of_each(offsets)
        transition += (vectors[:-1] * (row[1:] == row[:-1])[:, None]).T @ vectors[1:]
    asymmetry = transition - transition.T
    transition[:] = asymmetry / (np.linalg.norm(asymmetry) + 1e-9) * width
    if len(sample):
        statistics = encoder.statistics(sample.take(even_sample(len(sample), 5000)))
        moments[:] = statistics.mean(axis=0), statistics.std(axis=0) + 1e-3
    del bag  # Its files are about to be written over.
    save_record(folder, encoder)
    return notes


def _pca_rotate(bag: BagEncoder, corpus: Corpus) -> Vectors:
    """The table, rotated onto the principal axes. No cosine changes, and dimensions decorrelate."""
    sample = corpus.take(even_sample(len(corpus), 20_000))
    vectors = bag.encode(replace(sample, names=[""] * len(sample)))
    return bag.table @ np.linalg.eigh(vectors.T @ vectors)[1]


def _feature_rows(corpus: Corpus, keys: Keys) -> list[NDArray[np.intp]]:
    """The index among the keys of each spelling's track, and of its artist, or -1."""
    both = FeatureKind.TRACK.keys(corpus.track_of), FeatureKind.ARTIST.keys(corpus.artist_of)
    return [indices_in(keys, each) for each in both]


def _positions(offsets: Offsets) -> NDArray[np.floating]:
    """(entries, 3): how late each is, and whether it is first or last, less the means."""
    row = row_of_each(offsets)
    position, length = np.arange(len(row)) - offsets[row], np.diff(offsets)[row]
    late = position / (length - 1) - 0.5
    return np.stack(
        [late, (position == 0) - 1 / length, (position == length - 1) - 1 / length], axis=1
    )


def _mean_positions(corpus: Corpus, keys: Keys) -> Vectors:
    table, positions = np.zeros((len(keys), 3), np.float32), _positions(corpus.offsets)
    for rows in _feature_rows(corpus, keys):
        known = rows[corpus.entries] >= 0
        features = rows[corpus.entries][known]
        sums = [np.bincount(features, column, len(keys)) for column in positions[known].T]
        counts = np.bincount(features, minlength=len(keys)) + _POSITION_PRIOR
        table += np.stack(sums, axis=1) / counts[:, None]
    return table


def _statistics(
    offsets: Offsets,
    vectors: Vectors,
    mean_positions: Vectors,
    artists: NDArray[np.int64],
    transition: Vectors,
) -> NDArray[np.floating]:
    """(playlists, statistics), from each entry's vector, mean positions and artist."""
    row, length, known = row_of_each(offsets), np.diff(offsets), vectors.any(axis=1)

    def mean(values: ArrayLike, lag: int = 0) -> NDArray[np.floating]:
        """Over each playlist's entries, or its pairs of entries that are `lag` apart."""
        together = row[lag:] == row[: len(row) - lag]
        return np.bincount(row[lag:], np.multiply(values, together), len(length)) / np.maximum(
            length - lag, 1
        )

    def cosines(lag: int) -> NDArray[np.floating]:
        return np.einsum("ij,ij->i", vectors[lag:], vectors[: max(len(row) - lag, 0)])

    sums = binary_matrix(offsets, np.arange(len(row)), len(row)) @ vectors
    to_the_rest = (np.einsum("ij,ij->i", vectors, sums[row]) - known) / (length[row] - 1)
    cohesion, adjacent = mean(to_the_rest), cosines(1)
    fit = mean_positions * _positions(offsets)
    return np.stack([
        np.log(length), np.minimum(length, 300),
        np.sin(np.log(length) * 6), np.cos(np.log(length) * 6),
        mean(known), cohesion, np.sqrt(np.maximum(mean(to_the_rest**2) - cohesion**2, 0)),
        mean(known & (to_the_rest < 0.3 * cohesion[row])),
        mean(adjacent, 1) - cohesion, mean(cosines(2), 2) - cohesion, mean(adjacent > 0.5, 1),
        mean((artists[1:] == artists[:-1]) & (artists[1:] != 0), 1),
        mean(np.einsum("ij,ij->i", vectors[:-1] @ transition, vectors[1:]), 1),
        mean(fit[:, 0]), mean(fit[:, 1]) * length, mean(fit[:, 2]) * length,
    ], axis=1)  # fmt: skip
