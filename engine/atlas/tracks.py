"""Tracks as arrays, with their embeddings and the playlists that hold them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Ids, Indices, Vectors, indices_in, to_unit_length
from engine.atlas.atlas import Atlas
from engine.features import Corpus, FeatureKind
from engine.library import Library, Track, spellings_of_tracks
from engine.model import Model
from engine.ragged import Offsets, binary_matrix, offsets_of, row_of_each

_MAX_CONTEXT_PLAYLISTS = 24


@dataclass(frozen=True)
class TrackArrays:
    ids: Ids
    """0 for a placeholder, or a track that the library lacks."""
    artists: Ids
    """Their keys, or 0."""

    @classmethod
    def of(cls, tracks: Iterable[Track]) -> Self:
        pairs = [(track.id or 0, track.artist_key or 0) for track in tracks]
        return cls(*np.array(pairs, np.int64).reshape(-1, 2).T)

    @classmethod
    def in_corpus(cls, corpus: Corpus, playlist: int = 0) -> Self:
        entries = corpus.entries[corpus.offsets[playlist] : corpus.offsets[playlist + 1]]
        return cls(corpus.track_of[entries], corpus.artist_of[entries])

    @classmethod
    def from_spellings(cls, library: Library, spellings: Indices) -> Self:
        """A track's id is that of one of its spellings, so it can be given too."""
        return cls(*library.tracks_and_artists(spellings).T)

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, places: Indices | NDArray[np.bool_] | slice) -> "TrackArrays":
        return TrackArrays(self.ids[places], self.artists[places])

    def __add__(self, other: "TrackArrays") -> "TrackArrays":
        return TrackArrays(np.append(self.ids, other.ids), np.append(self.artists, other.artists))

    def by_artists_of(self, others: "TrackArrays") -> NDArray[np.bool_]:
        return np.isin(self.artists, others.artists[others.artists != 0])

    def as_playlist(self, name: str = "") -> Corpus:
        entries = np.arange(len(self), dtype=np.int32)
        return Corpus([name], offsets_of([len(self)]), entries, self.ids, self.artists)

    def embeddings(self, model: Model) -> Vectors:
        """(n, dimensions): each encoded alone. Zeros if neither it nor its artist is known."""
        if not len(self):
            return np.empty((0, model.dimensions), np.float32)
        return model.encoder.encode(self.as_playlist().group_spellings(np.arange(len(self))))

    def document_frequency(self, model: Model) -> NDArray[np.int64]:
        """How many playlists hold each."""
        return model.document_frequencies(FeatureKind.TRACK.keys(self.ids), with_newcomers=True)

    def postings(self, atlas: Atlas, limit: int) -> Iterator[tuple[Offsets, Ids]]:
        """Ragged rows of the playlists that hold each track: an even sample of about `limit`.

        They come once for the trained playlists, and once for any newcomers.
        """
        owners, spellings = spellings_of_tracks(atlas.library, self.ids).T
        parts = atlas.model.trained_ids, atlas.model.newcomer_ids
        for ids, facts in zip(parts, atlas.facts, strict=False):
            places = indices_in(facts.spelling_ids, spellings)
            owner, place, offsets = owners[places >= 0], places[places >= 0], facts.postings.offsets
            plays = offsets[place + 1] - offsets[place]
            stride = (np.bincount(owner, plays)[owner] // limit).astype(np.int64) + 1
            sampled = offsets_of(-(-plays // stride))
            each = row_of_each(sampled)
            picks = offsets[place][each] + (np.arange(len(each)) - sampled[each]) * stride[each]
            counts = np.bincount(owner[each], minlength=len(self))
            yield offsets_of(counts), ids[facts.postings.values[picks]]

    def vectors(self, atlas: Atlas, without: int | None = None) -> Vectors:
        """Unit vectors: each embedding plus its context, the mean of its playlists' vectors.

        In a small library the embeddings are all nearly orthogonal, but the contexts are not. The
        playlist `without` is left out of the context.
        """
        embeddings = self.embeddings(atlas.model)
        context = np.zeros_like(embeddings)
        for offsets, ids in self.postings(atlas, _MAX_CONTEXT_PLAYLISTS):
            used, column = np.unique(ids, return_inverse=True)
            vectors = atlas.model.vectors_of(used) * (used != without)[:, None]
            context += binary_matrix(offsets, column, len(used)) @ vectors
        return to_unit_length(0.5 * embeddings + to_unit_length(context))
