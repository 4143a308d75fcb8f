"""Genres as features. A playlist's profile is the TF-IDF of its artists' genres.

A model stores each artist's genres as they were at training, so its answers never change with the
built-in table. Profiles follow from the artists in a bag, and take no room in it.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array

from engine.arrays import Vectors, indices_in
from engine.features.bags import Bags, FeatureKind, Keys
from engine.ragged import Offsets, offsets_of, row_of_each


@dataclass(frozen=True)
class ArtistGenres:
    artists: Keys
    """Sorted feature keys."""
    offsets: Offsets
    genres: NDArray[np.int32]
    weights: NDArray[np.float32]
    """With `offsets` and `genres`, an (artists, genres) matrix in CSR form. It includes the idf."""
    basis: Vectors
    """(genres, dimensions): the principal axes of the profiles."""
    strength: NDArray[np.float32]
    """One number: the length of a vector's genre part, where that of its learnt part is 1."""

    def __post_init__(self) -> None:
        # They may come from an imported file, and scipy trusts its indices.
        self._matrix().check_format(full_check=True)
        if self.basis.ndim != 2 or self.strength.shape != (1,):
            raise ValueError("its genres are not as training writes them")

    def profiles(self, offsets: Offsets, keys: Keys, counts: NDArray[np.uint8]) -> csr_array:
        """(bags, genres). A row's length is the root of the share of its artists that are known."""
        rows, damped = indices_in(self.artists, keys), np.sqrt(counts, dtype=np.float32)
        known, bags = rows >= 0, len(offsets) - 1
        held = damped[known], rows[known], offsets_of(known)[offsets]
        by_artist = csr_array(held, (bags, len(self.artists)))
        profiles = by_artist @ self._matrix()
        everyone = np.bincount(row_of_each(offsets), damped * FeatureKind.ARTIST.among(keys), bags)
        squares = profiles.power(2).sum(axis=1) * everyone
        scale = np.sqrt(by_artist.sum(axis=1) / np.maximum(squares, 1e-20))
        return diags_array(scale.astype(np.float32)) @ profiles

    def profiles_of(self, bags: Bags) -> csr_array:
        return self.profiles(bags.offsets, bags.keys[bags.features], bags.counts)

    def embed(self, bags: Bags) -> Vectors:
        """(bags, dimensions): the genre part of their vectors."""
        return (self.strength * (self.profiles_of(bags) @ self.basis)).astype(np.float32)

    def _matrix(self) -> csr_array:
        shape = len(self.artists), len(self.basis)
        return csr_array((self.weights, self.genres, self.offsets), shape)
