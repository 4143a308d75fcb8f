"""Many playlists at once, as arrays: what encoders learn from."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array, hstack

from engine.arrays import Ids, Indices, Mask, indices_in
from engine.features.bags import TAGS_PER_TRACK, AudioTags, Bags, FeatureKind, Items
from engine.features.words import words_of
from engine.hashing import digests
from engine.ragged import Offsets, binary_matrix, blocks, gather, offsets_of, row_of_each


@dataclass(frozen=True)
class Corpus:
    names: list[str]
    offsets: Offsets
    entries: NDArray[np.int32]
    """Playlist `i` holds the spellings `entries[offsets[i]:offsets[i + 1]]`, in order."""
    track_of: NDArray[np.int64]
    """The track of each spelling, or 0 if it is a placeholder or not in the library."""
    artist_of: NDArray[np.int64]
    """The artist key of each spelling, or 0."""
    spelling_ids: NDArray[np.int64] = field(default_factory=lambda: np.empty(0, np.int64))
    """Sorted. Empty unless the corpus was read from a library."""
    audio_tags: AudioTags = field(default_factory=AudioTags)

    @classmethod
    def of_names(cls, names: list[str]) -> "Corpus":
        """Playlists with these names and no tracks."""
        empty = np.empty(0, np.int64)
        return cls(names, offsets_of([0] * len(names)), empty.astype(np.int32), empty, empty)

    def __len__(self) -> int:
        return len(self.names)

    def take(self, playlists: ArrayLike) -> "Corpus":
        """A copy with only the playlists at these indices."""
        rows = np.asarray(playlists, np.intp)
        offsets, indices = gather(self.offsets, rows)
        names = [self.names[row] for row in rows]
        return replace(self, names=names, offsets=offsets, entries=self.entries[indices])

    def select_entries(self, mask: Mask) -> "Corpus":
        """A copy with only the entries that the mask selects."""
        return replace(self, offsets=offsets_of(mask)[self.offsets], entries=self.entries[mask])

    def first_occurrences(self) -> Mask:
        """A mask of each track's first occurrence in each playlist. Placeholders are False."""
        first = np.zeros(len(self.entries), bool)
        for _, offsets, values in blocks(self.offsets):
            tracks = self.track_of[self.entries[values]]
            pairs = row_of_each(offsets).astype(np.int64) << 32 | tracks
            first[values][np.unique(pairs, return_index=True)[1]] = True
            first[values] &= tracks != 0
        return first

    def group_spellings(self, spellings: Indices, each: int = 1) -> "Corpus":
        """Cuts these spellings into nameless playlists of `each` entries."""
        offsets = np.arange(0, len(spellings) + 1, each)
        entries = np.arange(len(spellings), dtype=np.int32)
        identities = self.track_of[spellings], self.artist_of[spellings]
        return Corpus(
            [""] * (len(offsets) - 1), offsets, entries, *identities, audio_tags=self.audio_tags
        )

    def single_tracks(self, tracks: Ids) -> "Corpus":
        """A nameless playlist for each of these track ids, which must all be in `track_of`."""
        known, spellings = np.unique(self.track_of, return_index=True)
        return self.group_spellings(spellings[np.searchsorted(known, tracks)])

    @cached_property
    def bags(self) -> Bags:
        return Bags.of(self.items)

    @cached_property
    def items(self) -> Items:
        word_matrix, word_numbers = self._words()
        spellings = np.arange(len(self.track_of))
        has_track, has_artist = self.track_of != 0, self.artist_of != 0
        tag_rows = indices_in(self.audio_tags.tracks, self.track_of)
        item = [
            spellings[has_track],
            spellings[has_artist],
            spellings[tag_rows >= 0].repeat(TAGS_PER_TRACK),
        ]
        item.append(len(spellings) + np.arange(len(word_numbers)))
        key = [
            FeatureKind.TRACK.keys(self.track_of[has_track]),
            FeatureKind.ARTIST.keys(self.artist_of[has_artist]),
            FeatureKind.AUDIO_TAG.keys(self.audio_tags.tags[tag_rows[tag_rows >= 0]].ravel()),
            FeatureKind.WORD.keys(word_numbers),
        ]
        keys, feature = np.unique(np.concatenate(key), return_inverse=True)
        indices = np.concatenate(item).astype(np.int32), feature.astype(np.int32)
        shape = len(spellings) + len(word_numbers), len(keys)
        features = csr_array((np.ones(len(feature), np.float32), indices), shape)

        lengths, items = [np.empty(0, np.int32)], [np.empty(0, np.int32)]
        for first, offsets, values in blocks(self.offsets):
            spelling_matrix = binary_matrix(offsets, self.entries[values], len(spellings))
            spelling_matrix.sum_duplicates()
            block = hstack(
                [spelling_matrix, word_matrix[first : first + spelling_matrix.shape[0]]],
                format="csr",
            )
            lengths.append(np.diff(block.indptr))
            items.append(block.indices.astype(np.int32))
        return Items(offsets_of(np.concatenate(lengths)), np.concatenate(items), keys, features)

    def _words(self) -> tuple[csr_array, NDArray[np.int64]]:
        """A (playlists, words) matrix, and the digest of each word."""
        columns: dict[str, int] = {}
        of_name = {
            name: [columns.setdefault(word, len(columns)) for word in words_of(name)]
            for name in dict.fromkeys(self.names)
        }
        offsets = offsets_of([len(of_name[name]) for name in self.names])
        word_columns = np.array(
            [column for name in self.names for column in of_name[name]], np.int32
        )
        return binary_matrix(offsets, word_columns, len(columns)), digests(
            word.encode() for word in columns
        )
