"""What a tool starts from: a playlist of the library or of a file, some tracks, or a title."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Self

import numpy as np

from engine.arrays import Vectors, even_sample
from engine.atlas import Atlas, TrackArrays
from engine.errors import PlayscapeError
from engine.library import Library, Playlist, Track, id_of, is_built_in

_MAX_SAMPLE = 500


class UnknownSeedError(PlayscapeError):
    def __init__(self, seed: "Seed") -> None:
        super().__init__(f"The model knows too little of {seed.label} to work from")


@dataclass(frozen=True)
class Seed:
    name: str
    tracks: TrackArrays
    playlist: int | None = None
    """Its id, if it is in the library."""
    built_in: Sequence[Track] = ()
    """Those of its tracks that are built-in songs."""

    @classmethod
    def of(cls, library: Library, start: "Start") -> "Seed":
        if isinstance(start, Seed):
            return start
        if isinstance(start, str):
            return cls(start, TrackArrays.of([]))
        if isinstance(start, Playlist | int | Integral):
            [playlist] = library.playlists([id := id_of(start)])
            return cls(playlist.name, TrackArrays.from_spellings(library, library.entries(id)), id)
        return cls.of_tracks("", list(start))

    @classmethod
    def of_tracks(cls, name: str, tracks: Sequence[Track], playlist: int | None = None) -> Self:
        return cls(name, TrackArrays.of(tracks), playlist, list(filter(is_built_in, tracks)))

    @classmethod
    def in_file(
        cls, library: Library, path: str | os.PathLike[str], source: int | None = None
    ) -> Iterator[tuple[Playlist, Self]]:
        """Leaves the library unchanged. Bare ids are read as those of the library's `source`."""
        from engine.library import read_file  # polars and Arrow are slow to import

        for playlists, corpus in read_file(library, path, source):
            for row, playlist in enumerate(playlists):
                yield playlist, cls(playlist.name, TrackArrays.in_corpus(corpus, row))

    @property
    def label(self) -> str:
        name = " ".join(self.name.split())
        return (
            f"“{name}”" if name else f"playlist {self.playlist}" if self.playlist else "the tracks"
        )

    @property
    def sample(self) -> TrackArrays:
        """Its distinct tracks, or an even sample of them if there are very many."""
        ids = self.tracks.ids
        is_first = np.isin(np.arange(len(ids)), np.unique(ids, return_index=True)[1])
        distinct = self.tracks[is_first | (ids == 0)]
        return distinct[even_sample(len(distinct), _MAX_SAMPLE)]

    def vector(self, atlas: Atlas) -> Vectors:
        vector = atlas.model.encode(self.sample.as_playlist(self.name))[0]
        if not vector.any():
            raise UnknownSeedError(self)
        return vector

    def library_tracks(self, library: Library) -> list[Track]:
        """Those of its tracks that the library has, and then the built-in ones."""
        ids = self.tracks.ids[self.tracks.ids > 0].astype(np.int32)
        return [*library.get_tracks(ids), *self.built_in]


Start = Seed | Playlist | int | str | Iterable[Track]
"""A text is a title, and not the name of a playlist to look up."""
