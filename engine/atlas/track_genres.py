"""Each spelling's genres, from its own tags or else from the built-in table of artists."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import polars as pl
from scipy.sparse import csr_array, diags_array

from engine.knowledge import FINE_GENRES, GENRES, fine_genre_of, genre_of, known_artists, lineage
from engine.ragged import binary_matrix, offsets_of


@dataclass(frozen=True)
class TrackGenres:
    tags: list[str]
    tagged: csr_array
    """(spellings, tags): 1 where a file or an imported table gives that tag."""
    artists: pl.Series
    """Each spelling's row in `known_artists`, or null."""

    @cached_property
    def broad(self) -> csr_array:
        """(spellings, GENRES). A row adds up to 1, or is empty."""
        return or_else(self._broad_of_tags, shares(self._built_in(_table()[0])))

    @cached_property
    def fine(self) -> csr_array:
        """(spellings, FINE_GENRES): weights up to 1, which each genre's ancestors get too.

        The table may refine a broad tag such as "Rock", but never contradicts one.
        """
        lineages = [_fine_lineage(fine_genre_of(tag)) for tag in self.tags]
        of_tags = (self.tagged @ _matrix(lineages, len(FINE_GENRES))).minimum(1)
        built_in, given = self._built_in(_table()[1]).tocoo(), self._broad_of_tags
        if len(tagged := np.flatnonzero((np.diff(given.indptr) > 0)[built_in.row])):
            roots = np.array([_root(genre) for genre in FINE_GENRES])
            built_in.data[tagged] *= given[built_in.row[tagged], roots[built_in.col[tagged]]] > 0
            built_in.eliminate_zeros()
        return or_else(of_tags, built_in.tocsr())

    @cached_property
    def _broad_of_tags(self) -> csr_array:
        def genres(tag: str) -> list[int]:
            if (genre := genre_of(tag)) is not None:
                return [genre]
            return [_root(fine)] if (fine := fine_genre_of(tag)) else []

        return shares(self.tagged @ _matrix(list(map(genres, self.tags)), len(GENRES)))

    def _built_in(self, by_artist: csr_array) -> csr_array:
        known = self.artists.is_not_null().to_numpy()
        rows = self.artists.drop_nulls().to_numpy()
        return binary_matrix(offsets_of(known), rows, by_artist.shape[0]) @ by_artist


def hinted_genres(tags: list[str], tagged: csr_array) -> csr_array:
    """(rows, GENRES) shares from free text such as names, in which only sure words count."""
    genres = [[] if (genre := genre_of(tag)) is None else [genre] for tag in tags]
    return shares(tagged @ _matrix(genres, len(GENRES)))


def or_else(first: csr_array, second: csr_array) -> csr_array:
    """The rows of `first`, and those of `second` where they are empty."""
    both = first + diags_array((np.diff(first.indptr) == 0).astype(np.float32)) @ second
    both.eliminate_zeros()
    return csr_array(both, dtype=np.float32)


def shares(counts: csr_array) -> csr_array:
    """Scales each row to a sum of 1, in place."""
    counts.data /= np.repeat(counts.sum(axis=1), np.diff(counts.indptr))
    return counts


@cache
def _table() -> tuple[csr_array, csr_array]:
    """(known artists, GENRES) and (known artists, FINE_GENRES). The nth genre weighs 1/n."""
    pairs = known_artists().select("genres", rank=pl.int_ranges(1, pl.col("genres").list.len() + 1))
    pairs = pairs.with_row_index("row").explode("genres", "rank").drop_nulls()
    names = pairs["genres"].unique().sort().to_list()
    places = pairs["row"].to_numpy(), pairs["genres"].rank("dense").to_numpy() - 1
    weights = 1 / pairs["rank"].to_numpy().astype(np.float32)
    listed = csr_array((weights, places), (len(known_artists()), len(names)))
    return (
        listed @ _matrix([[_root(name)] for name in names], len(GENRES)),
        (listed @ _matrix(list(map(_fine_lineage, names)), len(FINE_GENRES))).minimum(1),
    )


def _root(genre: str) -> int:
    return GENRES.index(lineage(genre)[-1])


def _fine_lineage(genre: str | None) -> list[int]:
    """Without any that only repeats its broad genre's name, as "rock" does."""
    *fine, broad = lineage(genre or "")
    return [FINE_GENRES.index(each) for each in fine if each != broad.lower()]


def _matrix(rows: Sequence[Sequence[int]], width: int) -> csr_array:
    columns = np.array([column for row in rows for column in row], np.int32)
    return binary_matrix(offsets_of(list(map(len, rows))), columns, width)
