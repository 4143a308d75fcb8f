"""Song vectors: one block for each kind of evidence, so that a cosine is their weighted mean.

A block is zero where nothing is known. Genre, language and era place any song among the built-in
ones. The artist's block keeps an artist's songs together, and co-occurrence and sound tell apart
what the others cannot.
"""

from functools import cache

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from engine.arrays import Vectors, to_unit_length
from engine.knowledge import FINE_GENRES, GENRES, known_artists, lineage
from engine.ragged import offsets_of, row_of_each

WEIGHTS = {
    "genre": 1.0, "language": 0.5, "country": 0.2, "era": 0.4, "artist": 0.25, "levels": 0.15,
    "sound": 0.7, "cooccurrence": 1.0,
}  # fmt: skip
"""The length of each block. Its share of a cosine goes with the square."""
GENRE_DIMENSIONS = 160
_RANK_DECAY = 0.7
"""Each of a song's genres counts this much of the one before it."""
_ANCESTOR_WEIGHT, _RELATED_WEIGHT = 0.5, 0.8
_YEARS, _YEAR_WIDTH = np.linspace(1940, 2030, 12), 8
_TEMPOS, _ENERGIES = np.linspace(70, 180, 5), np.linspace(10, 90, 4)
_CODE_DIMENSIONS, _ARTIST_DIMENSIONS = 24, 32


def genre_vectors(genres: pl.Series) -> Vectors:
    """(n, GENRE_DIMENSIONS) unit vectors for lists of fine genres, and zeros for empty lists."""
    return to_unit_length(genre_matrix(genres) @ _genre_embeddings())


def genre_matrix(genres: pl.Series) -> csr_array:
    """(n, FINE_GENRES), with weights that fall along each list."""
    offsets = offsets_of(genres.list.len().to_numpy())
    columns = genres.explode().drop_nulls().cast(pl.Enum(FINE_GENRES)).to_physical().to_numpy()
    ranks = np.arange(len(columns)) - offsets[row_of_each(offsets)]
    weights = (_RANK_DECAY**ranks).astype(np.float32)
    return csr_array((weights, columns.astype(np.int32), offsets), (len(genres), len(FINE_GENRES)))


def song_vectors(table: pl.DataFrame, genre: Vectors, **others: Vectors) -> Vectors:
    """Unit vectors for the rows of a table of songs. `others` are more blocks, by name."""
    year = table.select(pl.coalesce("year", pl.col("decade") + 5)).to_series()
    levels = _bumps(table["tempo"], _TEMPOS, 25), _bumps(table["energy"], _ENERGIES, 22)
    blocks = {
        "genre": genre,
        "language": _codes(table["language"]),
        "country": _codes(table["country"]),
        "era": _bumps(year, _YEARS, _YEAR_WIDTH),
        "artist": _random_vectors(table["artist_id"], _ARTIST_DIMENSIONS),
        "levels": np.hstack(levels),
        **others,
    }
    return to_unit_length(np.hstack([WEIGHTS[name] * block for name, block in blocks.items()]))


@cache
def _genre_embeddings() -> Vectors:
    """Kernel PCA of the genres. Two are close if the tree relates them, or artists have both."""
    nodes = {genre: index for index, genre in enumerate([*FINE_GENRES, *GENRES])}
    features = np.zeros((len(FINE_GENRES), len(nodes)), np.float32)
    for row, genre in enumerate(FINE_GENRES):
        features[row, [nodes[ancestor] for ancestor in lineage(genre)]] = _ANCESTOR_WEIGHT
        features[row, row] = 1
    artists = genre_matrix(known_artists()["genres"])
    together = np.sqrt((artists.T @ artists).toarray())
    np.fill_diagonal(together, 0)
    features[:, : len(FINE_GENRES)] += _RELATED_WEIGHT * to_unit_length(together)
    values, vectors = np.linalg.eigh(to_unit_length(features) @ features.T)
    return to_unit_length((vectors * np.sqrt(values.clip(0)))[:, -GENRE_DIMENSIONS:])


def _codes(values: pl.Series) -> Vectors:
    """One-hot for the commonest languages or countries, and random for the rest."""
    vectors = _random_vectors(values, _CODE_DIMENSIONS)
    common = _commonest(values.name)
    columns = values.replace_strict(common, range(len(common)), default=-1).to_numpy()
    vectors[columns >= 0] = np.eye(_CODE_DIMENSIONS, dtype=np.float32)[columns[columns >= 0]]
    return vectors


@cache
def _commonest(column: str) -> list[str]:
    counts = known_artists()[column].drop_nulls().value_counts()
    return counts.sort("count", column, descending=True)[column].head(_CODE_DIMENSIONS).to_list()


def _random_vectors(names: pl.Series, dimensions: int) -> Vectors:
    """Unit vectors of random signs, from each name's hash. Zeros for null."""
    bits = np.unpackbits(names.hash().to_numpy().view(np.uint8).reshape(-1, 8), axis=1)
    signs = (2 * bits[:, :dimensions].astype(np.float32) - 1) * dimensions**-0.5
    return signs * names.is_not_null().to_numpy()[:, None]


def _bumps(values: pl.Series, centres: np.ndarray, width: float) -> Vectors:
    """Radial basis functions: near values get similar unit vectors. Zeros for null."""
    numbers = values.cast(pl.Float32).to_numpy().clip(centres[0], centres[-1])
    bumps = np.exp(-(((numbers[:, None] - centres) / width) ** 2))
    return to_unit_length(np.nan_to_num(bumps).astype(np.float32))
