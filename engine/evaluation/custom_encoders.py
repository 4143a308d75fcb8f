"""The plain arrays through which a researcher's own encoder reads playlists."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, Self, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from engine.arrays import Ids, Vectors, to_unit_length
from engine.errors import PlayscapeError
from engine.features import Corpus
from engine.library import Library
from engine.ragged import Offsets, binary_matrix


@dataclass(frozen=True)
class PlaylistArrays:
    """Playlist `i` has the entries from `offsets[i]` up to `offsets[i + 1]`, in order."""

    names: list[str]
    offsets: Offsets
    tracks: Ids
    """The `Track.id` of each entry, or 0 for a placeholder."""
    artists: Ids
    """The `Track.artist_key` of each entry, or 0."""
    track_id_limit: int
    """One more than the library's highest track id."""

    @classmethod
    def of(cls, corpus: Corpus, track_id_limit: int) -> Self:
        tracks, artists = corpus.track_of[corpus.entries], corpus.artist_of[corpus.entries]
        return cls(list(corpus.names), corpus.offsets.copy(), tracks, artists, track_id_limit)

    def __len__(self) -> int:
        return len(self.names)

    def sequences(self) -> list[Ids]:
        """The track ids of each playlist."""
        return np.split(self.tracks, self.offsets[1:])[:-1]

    def matrix(self) -> csr_array:
        """(playlists, `track_id_limit`) play counts. A track's column is its id, and 0 is empty."""
        counts = binary_matrix(self.offsets, self.tracks, self.track_id_limit)
        counts.data[counts.indices == 0] = 0
        counts.sum_duplicates()
        counts.eliminate_zeros()
        return counts


EncodeArrays = Callable[[PlaylistArrays], ArrayLike]


@runtime_checkable
class CustomEncoder(Protocol):
    def fit(self, playlists: PlaylistArrays, /) -> object: ...

    def encode(self, playlists: PlaylistArrays, /) -> ArrayLike:
        """(playlists, dimensions)"""


def playlist_arrays(library: Library) -> PlaylistArrays:
    """Every playlist of the library, by rising id."""
    corpus = library.corpus()
    return PlaylistArrays.of(corpus, track_id_limit(corpus))


def track_id_limit(corpus: Corpus) -> int:
    return int(corpus.track_of.max(initial=0)) + 1


def corpus_encoder(encode: EncodeArrays, track_id_limit: int) -> Callable[[Corpus], Vectors]:
    """Adapts `encode` to the built-in encoders' contract: checked float32 rows of unit length."""
    widths = set()

    def encode_corpus(corpus: Corpus) -> Vectors:
        result = encode(PlaylistArrays.of(corpus, track_id_limit))
        try:
            with np.errstate(over="ignore"):
                vectors = np.asarray(result).astype(np.float32, order="C")
        except (TypeError, ValueError) as error:
            raise PlayscapeError("The encoder must return a dense array of numbers") from error
        if vectors.ndim != 2 or len(vectors) != len(corpus) or not vectors.shape[1]:
            raise PlayscapeError(
                f"The encoder must return one row for each of {len(corpus):,} playlists,"
                f" not {vectors.shape}"
            )
        widths.add(vectors.shape[1])
        if len(widths) > 1:
            raise PlayscapeError("The encoder must return the same number of dimensions each time")
        if not np.isfinite(vectors).all():
            raise PlayscapeError("Some of the encoder's values are not finite numbers")
        return to_unit_length(vectors)

    return encode_corpus
