"""Chooses the genre features of a new model: each artist's genres, and how much they count."""

from dataclasses import replace

import numpy as np
import polars as pl
from scipy.sparse import csr_array, diags_array, hstack, vstack

from engine.arrays import Ids, indices_in
from engine.atlas import AtlasInputs, TrackGenres
from engine.features import ArtistGenres, AudioTags, Corpus, FeatureKind, idf
from engine.hashing import digests_of
from engine.knowledge import known_artists, name_keys
from engine.library import Library

MAX_PLAYLISTS = 2000
"""A larger library shows by itself which music goes together, and genres were not found to help."""
_SMALL, _DECAY = 30, 0.17
"""Genres count as much as what is learnt up to `_SMALL` playlists, and half at `MAX_PLAYLISTS`."""
_MIN_DIMENSIONS = 32
_MIN_SHARE = 0.05
"""Of the entries, which must have a genre."""


def genre_features(
    library: Library, ids: Ids, corpus: Corpus, dimensions: int
) -> ArtistGenres | None:
    """Features that take a quarter of the `dimensions`, or None if they would be of no use."""
    if len(corpus) > MAX_PLAYLISTS or dimensions < _MIN_DIMENSIONS:
        return None
    # Audio tags are features already.
    inputs = AtlasInputs.read(library, ids, replace(corpus, audio_tags=AudioTags()))
    of_spellings = _weights(inputs.genres)
    described = (np.diff(of_spellings.indptr) > 0) & (corpus.artist_of != 0)
    if described[corpus.entries].sum() <= _MIN_SHARE * len(corpus.entries):
        return None
    # The table's other artists are for playlists that come later.
    table_keys, of_table = _built_in_artists()
    is_new = ~np.isin(table_keys, corpus.artist_of[described])
    keys = np.append(corpus.artist_of[described], table_keys[is_new])
    artists, row = np.unique(FeatureKind.ARTIST.keys(keys), return_inverse=True)
    members = csr_array((np.ones(len(row), np.float32), (row, np.arange(len(row)))))
    weights = members @ vstack([of_spellings[described], of_table[is_new]], "csr")

    # Counted over artists: a few playlists cannot tell a broad genre from a telling one.
    frequency = np.bincount(weights.indices, minlength=weights.shape[1])
    weights = weights @ diags_array(idf(frequency, len(artists)))
    weights = diags_array((weights.power(2).sum(axis=1) + 1e-20) ** -0.5) @ weights
    genres = ArtistGenres(
        artists,
        weights.indptr.astype(np.int64),
        weights.indices.astype(np.int32),
        weights.data.astype(np.float32),
        np.zeros((weights.shape[1], 0), np.float32),
        np.array([min(_SMALL / len(corpus), 1) ** _DECAY], np.float32),
    )
    # The axes fit the playlists first, then their artists, and then everyone else.
    own = weights[np.unique(indices_in(artists, FeatureKind.ARTIST.keys(keys[: described.sum()])))]
    groups = (genres.profiles_of(corpus.bags), 1), (own, 0.5), (weights, 0.25)
    moments = sum(share / rows.shape[0] * (rows.T @ rows).toarray() for rows, share in groups)
    axes = np.linalg.eigh(moments)[1][:, -(dimensions // 4) :]
    return replace(genres, basis=np.ascontiguousarray(axes, np.float32))


def _built_in_artists() -> tuple[Ids, csr_array]:
    """The artist key of each name and alias in the table, and its genres."""
    names = known_artists().select(name=pl.concat_list("artist", "aliases"))
    names = names.with_row_index("row").explode("name")
    names = names.with_columns(key=digests_of(name_keys(names["name"]))).drop_nulls()
    untagged = csr_array((len(names), 0), dtype=np.float32)
    return names["key"].to_numpy(), _weights(TrackGenres([], untagged, names["row"]))


def _weights(genres: TrackGenres) -> csr_array:
    return hstack([genres.fine, genres.broad], "csr")
