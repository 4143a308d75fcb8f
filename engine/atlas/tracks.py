"""Single tracks as a model sees them: which playlists hold them, and their vectors."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Vectors, indices_in, to_unit_length
from engine.atlas.atlas import Atlas
from engine.features.bags import FeatureKind
from engine.features.corpus import Corpus
from engine.library.records import Track
from engine.library.schema import listed
from engine.library.store import Library
from engine.model.model import Model
from engine.model.segment import IndexSegment
from engine.ragged import Offsets, binary_matrix, offsets_of, row_of_each

Ids = NDArray[np.int64]
Places = NDArray[np.integer]

_COMPANY = 24


@dataclass(frozen=True)
class TrackArrays:
    ids: Ids
    """0 for a placeholder, or a track that the library lacks."""
    artists: Ids
    """Their keys, or 0."""

    @classmethod
    def of(cls, tracks: Iterable[Track]) -> Self:
        return cls._of_pairs([(track.id or 0, track.artist_key or 0) for track in tracks])

    @classmethod
    def in_corpus(cls, corpus: Corpus, playlist: int = 0) -> Self:
        entries = corpus.entries[corpus.offsets[playlist] : corpus.offsets[playlist + 1]]
        return cls(corpus.track_of[entries], corpus.artist_of[entries])

    @classmethod
    def from_spellings(cls, library: Library, spellings: Places) -> Self:
        """A track's id is that of one of its spellings, so it will do too."""
        twins = "SELECT max(artist_key) FROM spelling AS twin WHERE twin.track = spelling.track"
        query = f"""SELECT coalesce(track, 0), coalesce(artist_key, ({twins}), 0)
                    FROM json_each(?) LEFT JOIN spelling ON spelling.id = value"""
        return cls._of_pairs(library.db.execute(query, (listed(spellings),)).fetchall())

    @classmethod
    def _of_pairs(cls, pairs: Sequence[tuple[int, int]]) -> Self:
        return cls(*np.array(pairs, np.int64).reshape(-1, 2).T)

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, places: Places | NDArray[np.bool_] | slice) -> "TrackArrays":
        return TrackArrays(self.ids[places], self.artists[places])

    def __add__(self, other: "TrackArrays") -> "TrackArrays":
        return TrackArrays(np.append(self.ids, other.ids), np.append(self.artists, other.artists))

    def by_artists_of(self, others: "TrackArrays") -> NDArray[np.bool_]:
        return np.isin(self.artists, others.artists[others.artists != 0])

    def as_playlist(self, name: str = "") -> Corpus:
        entries = np.arange(len(self), dtype=np.int32)
        return Corpus([name], offsets_of([len(self)]), entries, self.ids, self.artists)

    def learnt(self, model: Model) -> Vectors:
        """The encoder's vector for each alone. Zeros if it knows neither track nor artist."""
        if not len(self):
            return model.segments[0].vectors[:0].copy()
        return model.encoder.encode(self.as_playlist().regrouped(np.arange(len(self))))

    def document_frequency(self, model: Model) -> NDArray[np.int64]:
        """How many playlists hold each."""
        keys = FeatureKind.TRACK.keys(self.ids)
        return np.sum(
            [segment.bags.document_frequencies(keys) for segment in model.segments], axis=0
        )

    def postings(self, atlas: Atlas, most: int) -> Iterator[tuple[IndexSegment, Offsets, Places]]:
        """For each shelf, the rows that hold each track: an even sample of about `most`."""
        query = "SELECT key, spelling.id FROM json_each(?) CROSS JOIN spelling ON track = value"
        pairs = atlas.library.db.execute(query, (listed(self.ids),)).fetchall()
        owners, spellings = np.array(pairs, np.int64).reshape(-1, 2).T
        for segment, facts in zip(atlas.model.segments, atlas.facts, strict=True):
            places = indices_in(facts.spelling_ids, spellings)
            owner, place, edges = owners[places >= 0], places[places >= 0], facts.postings.offsets
            plays = edges[place + 1] - edges[place]
            stride = (np.bincount(owner, plays)[owner] // most).astype(np.int64) + 1
            sampled = offsets_of(-(-plays // stride))
            each = row_of_each(sampled)
            picks = edges[place][each] + (np.arange(len(each)) - sampled[each]) * stride[each]
            counts = np.bincount(owner[each], minlength=len(self))
            yield segment, offsets_of(counts), facts.postings.values[picks]

    def vectors(self, atlas: Atlas, without: int | None = None) -> Vectors:
        """What was learnt of each, joined by where the playlists that hold it lie.

        A small library's track vectors are all nearly at right angles, but their company is not.
        The playlist `without` is no part of that company.
        """
        learnt = self.learnt(atlas.model)
        company = np.zeros_like(learnt)
        for segment, offsets, rows in self.postings(atlas, _COMPANY):
            used, column = np.unique(rows, return_inverse=True)
            vectors = segment.vectors[used] * (segment.ids[used] != without)[:, None]
            company += binary_matrix(offsets, column, len(used)) @ vectors
        return to_unit_length(0.5 * learnt + to_unit_length(company))
