"""Playlists as bags of features. A feature is a track, an artist, a word of the name, or an audio
tag of a track that has been analysed.

A feature's key is a 64-bit number whose two lowest bits give its kind. Keys mean the same in
every corpus of a library, so bags from different corpora can be compared.
"""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import Annotated, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import connected_components

from engine.arrays import Indices, Mask, indices_in
from engine.ragged import Offsets, binary_matrix, blocks, gather, offsets_of, row_of_each

Keys = NDArray[np.int64]
TAGS_PER_TRACK = 8


class FeatureKind(IntEnum):
    TRACK = 0
    ARTIST = 1
    WORD = 2
    AUDIO_TAG = 3

    def keys(self, numbers: NDArray[np.int64]) -> Keys:
        """The feature keys of these track ids, artist keys, word digests or tag numbers."""
        return numbers << 2 | self.value

    @staticmethod
    def numbers(keys: Keys) -> NDArray[np.int64]:
        """The inverse of `keys`."""
        return keys >> 2

    def among(self, keys: Keys) -> Mask:
        """Which of the keys are of this kind."""
        return np.equal(keys & 3, self.value)


def idf(document_frequency: Indices, playlists: int) -> NDArray[np.float32]:
    """Smoothed inverse document frequency, where a document is one of the `playlists`."""
    return np.log((playlists + 1) / (np.maximum(document_frequency, 1) + 0.5), dtype=np.float32)


def feature_weights(keys: Keys) -> NDArray[np.float32]:
    """How much each feature counts. A track's several tags together count as its artist does."""
    return np.where(FeatureKind.AUDIO_TAG.among(keys), TAGS_PER_TRACK**-0.5, 1).astype(np.float32)


@dataclass(frozen=True)
class Items:
    """The distinct things in each playlist: spellings of tracks, and words of its name."""

    offsets: Offsets
    items: NDArray[np.int32]
    keys: Keys
    features: csr_array
    """(items, keys): a spelling stands for its track, artist and tags, and a word for itself."""


@dataclass(frozen=True)
class Bags:
    """The sparse (playlists, features) matrix of counts, in CSR form."""

    keys: Keys
    """Sorted."""
    offsets: Offsets
    features: NDArray[np.int32]
    """Each playlist's features, as indices into `keys`."""
    counts: NDArray[np.uint8]
    """How often the playlist has that feature: more than once for an artist, mostly."""
    document_frequency: Annotated[NDArray[np.int32], "spread"]
    """For each key, the number of playlists that hold it."""
    first_posting: Annotated[NDArray[np.int32], "holder"]
    """For each key, one playlist that holds it, or -1."""

    @classmethod
    def of(cls, items: Items) -> Self:
        document_frequency = np.zeros(len(items.keys), np.int32)
        first_posting = np.full(len(items.keys), -1, np.int32)
        lengths = np.zeros(len(items.offsets) - 1, np.int64)
        features, counts = [np.empty(0, np.int32)], [np.empty(0, np.uint8)]
        for first, offsets, values in blocks(items.offsets):
            block = (
                binary_matrix(offsets, items.items[values], items.features.shape[0])
                @ items.features
            )
            lengths[first : first + block.shape[0]] = np.diff(block.indptr)
            features.append(block.indices.astype(np.int32))
            counts.append(np.minimum(block.data, 255).astype(np.uint8))
            document_frequency += np.bincount(block.indices, minlength=len(document_frequency))
            first_posting[block.indices] = first + row_of_each(block.indptr)
        packed = np.concatenate(features), np.concatenate(counts)
        return cls(items.keys, offsets_of(lengths), *packed, document_frequency, first_posting)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def rows(self, playlists: Indices) -> "BagRows":
        offsets, indices = gather(self.offsets, playlists)
        return BagRows(offsets, self.keys[self.features[indices]], self.counts[indices])

    def document_frequencies(self, keys: Keys) -> NDArray[np.int32]:
        return self._look_up(self.document_frequency, keys, 0)

    def first_postings(self, keys: Keys) -> NDArray[np.int32]:
        """One playlist for each key that any holds, rarest key first."""
        postings = self._look_up(self.first_posting, keys, -1)[
            np.argsort(self.document_frequencies(keys), stable=True)
        ]
        return postings[postings >= 0]

    def top_overlapping(self, keys: Keys, k: int) -> NDArray[np.intp]:
        """The `k` playlists that hold the most of the keys, by a scan of every bag."""
        wanted, indices = np.zeros(len(self.keys), bool), indices_in(self.keys, keys)
        wanted[indices[indices >= 0]] = True
        postings = np.searchsorted(self.offsets, np.flatnonzero(wanted[self.features]), "right") - 1
        playlists, shared = np.unique(postings, return_counts=True)
        return playlists[np.argsort(-shared, stable=True)[:k]]

    def components(self) -> NDArray[np.int32]:
        """Each playlist's connected component, in the graph where a shared feature is an edge."""
        components = np.arange(len(self), dtype=np.int32)
        for first, offsets, values in blocks(self.offsets):
            sources = components[first + row_of_each(offsets)]
            targets = components[self.first_posting[self.features[values]]]
            differs = sources != targets
            links = coo_array(
                (differs[differs], (sources[differs], targets[differs])), (len(self),) * 2
            )
            components = connected_components(links, directed=False)[1][components]
        return components

    def _look_up(self, values: NDArray[np.int32], keys: Keys, default: int) -> NDArray[np.int32]:
        indices = indices_in(self.keys, keys)
        found = np.full(len(keys), default, np.int32)
        found[indices >= 0] = values[indices[indices >= 0]]
        return found


@dataclass(frozen=True)
class BagRows:
    """Some playlists' bags, with keys in place of indices, so any two can be concatenated."""

    offsets: Offsets
    keys: Keys
    counts: NDArray[np.uint8]

    def take(self, rows: Indices) -> "BagRows":
        offsets, indices = gather(self.offsets, rows)
        return BagRows(offsets, self.keys[indices], self.counts[indices])

    def __add__(self, other: "BagRows") -> "BagRows":
        return BagRows(
            np.concatenate([self.offsets, other.offsets[1:] + self.offsets[-1]]),
            np.concatenate([self.keys, other.keys]),
            np.concatenate([self.counts, other.counts]),
        )


@dataclass(frozen=True)
class AudioTags:
    """The strongest audio tags of each analysed track."""

    tracks: NDArray[np.int64] = field(default_factory=lambda: np.empty(0, np.int64))
    """Sorted ids."""
    tags: NDArray[np.int64] = field(default_factory=lambda: np.empty((0, TAGS_PER_TRACK), np.int64))
    """The numbers of each track's tags, the strongest first."""
