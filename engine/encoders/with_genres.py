"""Appends a playlist's genres to the vector that another encoder has learnt."""

from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from engine.arrays import Vectors, open_array, save_arrays, to_unit_length
from engine.encoders.registry import Encoder
from engine.features import ArtistGenres, Corpus, Keys

_PREFIX = "genre_"


@dataclass(frozen=True)
class GenreEncoder:
    learnt: Encoder
    genres: ArtistGenres

    @property
    def keys(self) -> Keys:
        return self.learnt.keys

    def encode(self, corpus: Corpus) -> Vectors:
        parts = self.learnt.encode(corpus), self.genres.embed(corpus.bags)
        return to_unit_length(np.hstack(parts))


def without_genres(encoder: Encoder) -> Encoder:
    """Its learnt part alone."""
    return encoder.learnt if isinstance(encoder, GenreEncoder) else encoder


def save_genres(genres: ArtistGenres, folder: Path) -> None:
    """Adds them to an encoder's folder."""
    save_arrays(folder, **{_PREFIX + name: array for name, array in vars(genres).items()})


def with_saved_genres(learnt: Encoder, folder: Path) -> Encoder:
    """The encoder with the genres in its folder, if there are any."""
    files = [folder / f"{_PREFIX}{field.name}.npy" for field in fields(ArtistGenres)]
    if not any(file.exists() for file in files):
        return learnt
    return GenreEncoder(learnt, ArtistGenres(*map(open_array, files)))
