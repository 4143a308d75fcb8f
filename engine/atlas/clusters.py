"""Genres by the thesis's method (section 7.2): cluster the track vectors, and label each cluster.

The thesis labels its clusters by hand. Here the tracks of a cluster vote, each with its own
genres (`track_genres`) or else with the playlists that hold it, and a person may overrule the vote.
As in the thesis, a track that has no vector is in no cluster. The vectors leave a model's genre
features out, so that a cluster is independent evidence.
"""

from collections.abc import Iterator, Mapping

import faiss
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array

from engine.arrays import Indices, Vectors, indices_in
from engine.atlas.facts import Clusters
from engine.atlas.inputs import AtlasInputs
from engine.encoders import Encoder, without_genres
from engine.features import Corpus
from engine.knowledge import FINE_GENRES, GENRE_SETS, GENRES, UNKNOWN, indices_in_genre_set, lineage

MAX_CLUSTERS = 200
_SAMPLE = 50_000
_EXAMPLES = 50
_CHUNK = 250_000
_HINT_WEIGHT = 0.5
_TOP_GROUP_WEIGHT = 0.25
_MIN_AGREEMENT = 0.45
_MIN_VOTES_PER_TRACK = 0.05
_MIN_FINE_WEIGHT = 0.5
"""Of a built-in artist's genres, this keeps the first two."""

Corrections = Mapping[str, NDArray[np.int32]]


def label_clusters(
    centres: Vectors,
    cluster_of: NDArray[np.int16],
    inputs: AtlasInputs,
    genre_set: str,
    corrections: Corrections,
) -> Clusters:
    """Gives each cluster the genre that most of its tracks vote for, if the vote is clear."""
    clustered = np.flatnonzero(cluster_of >= 0)
    places = cluster_of[clustered], clustered
    members = csr_array(
        (np.ones(len(clustered), np.float32), places), (len(centres), len(cluster_of))
    )
    sizes = np.maximum(members.sum(axis=1), 1)
    votes = _votes(members, inputs)
    total_votes = votes.sum(axis=1)
    votes /= np.maximum(total_votes, 1e-9)[:, None]

    unknown = len(GENRE_SETS[genre_set])
    in_set = votes @ np.eye(unknown + 1)[indices_in_genre_set(genre_set)]
    clear = (in_set[:, :-1].max(axis=1) >= _MIN_AGREEMENT) & (
        total_votes >= _MIN_VOTES_PER_TRACK * sizes
    )
    suggested = np.where(clear, in_set.argmax(axis=1), unknown)

    # Clusters change with the model. One that is mostly corrected tracks is corrected too.
    corrections_of = _corrected(inputs.corpus, genre_set, corrections)
    corrected = np.full(len(centres), -1)
    for genre in np.unique(corrections_of[corrections_of >= 0]):
        corrected[members @ (corrections_of == genre) > 0.5 * sizes] = genre
    return Clusters(centres, votes, suggested, corrected, _examples(members, inputs))


def genres_of(
    clusters: Clusters,
    cluster_of: NDArray[np.int16],
    inputs: AtlasInputs,
    genre_set: str,
    corrections: Corrections,
) -> NDArray[np.uint8]:
    """Each spelling's genre: the person's correction, or else its own, or else its cluster's."""
    genres = np.append(clusters.suggested, len(GENRE_SETS[genre_set]))[cluster_of]
    tag_genres = inputs.genres.broad
    tagged = np.flatnonzero(np.diff(tag_genres.indptr))
    # The cluster settles which of an artist's several genres this track has.
    prior = np.vstack([clusters.votes, np.zeros(len(GENRES), np.float32)]) + 0.3
    for rows in np.array_split(tagged, len(tagged) // _CHUNK + 1):
        best = (tag_genres[rows].toarray() * prior[cluster_of[rows]]).argmax(axis=1)
        genres[rows] = np.take(indices_in_genre_set(genre_set), best)
    own = _corrected(inputs.corpus, genre_set, corrections)
    for corrections_of in (np.append(clusters.corrected, -1)[cluster_of], own):
        genres = np.where(corrections_of >= 0, corrections_of, genres)
    return genres.astype(np.uint8)


def fine_genres_of(
    clusters: Clusters,
    cluster_of: NDArray[np.int16],
    inputs: AtlasInputs,
    genre_set: str,
    corrections: Corrections,
) -> csr_array:
    """(spellings, FINE_GENRES): each one's main fine genres, but none against a correction."""
    own = _corrected(inputs.corpus, genre_set, corrections)
    corrected = np.where(own >= 0, own, np.append(clusters.corrected, -1)[cluster_of])
    roots = [GENRES.index(lineage(genre)[-1]) for genre in FINE_GENRES]
    in_set, fine = np.take(indices_in_genre_set(genre_set), roots), inputs.genres.fine.tocoo()
    agrees = (corrected[fine.row] < 0) | (corrected[fine.row] == in_set[fine.col])
    kept = agrees & (fine.data >= _MIN_FINE_WEIGHT)
    return csr_array((fine.data[kept], (fine.row[kept], fine.col[kept])), fine.shape)


def find_centres(encoder: Encoder, corpus: Corpus) -> Vectors:
    """Spherical k-means on a sample of the tracks. A small library gets fewer clusters."""
    tracks = np.unique(corpus.track_of, return_index=True)[1]
    sample = np.random.default_rng(0).permutation(tracks)[:_SAMPLE]
    vectors = without_genres(encoder).encode(corpus.group_spellings(sample))
    vectors = vectors[vectors.any(axis=1)]
    count = min(MAX_CLUSTERS, int(1.5 * len(vectors) ** 0.5))
    if not count:
        return vectors
    means = faiss.Kmeans(
        vectors.shape[1], count, niter=15, spherical=True, seed=1,
        min_points_per_centroid=1, max_points_per_centroid=_SAMPLE,
    )  # fmt: skip
    means.train(vectors)
    return means.centroids


def nearest_centres(encoder: Encoder, corpus: Corpus, centres: Vectors) -> NDArray[np.int16]:
    """The cluster of each spelling, or -1."""
    cluster_of = np.full(len(corpus.track_of), -1, np.int16)
    if len(centres):
        for rows in _chunks(len(cluster_of)):
            vectors = without_genres(encoder).encode(corpus.group_spellings(rows))
            nearest = (vectors @ centres.T).argmax(axis=1)
            cluster_of[rows] = np.where(vectors.any(axis=1), nearest, -1)
    return cluster_of


def _examples(members: csr_array, inputs: AtlasInputs) -> NDArray[np.int32]:
    corpus, plays = inputs.corpus, inputs.postings @ inputs.name_weights
    examples = np.zeros((members.shape[0], _EXAMPLES), np.int32)
    for cluster, rows in enumerate(np.split(members.indices, members.indptr[1:])[:-1]):
        best = rows[np.argsort(-plays[rows], stable=True)[: 4 * _EXAMPLES]]
        once = np.sort(np.unique(corpus.track_of[best], return_index=True)[1])[:_EXAMPLES]
        examples[cluster, : len(once)] = corpus.spelling_ids[best[once]]
    return examples


def _chunks(count: int) -> Iterator[Indices]:
    return (np.arange(start, min(start + _CHUNK, count)) for start in range(0, count, _CHUNK))


def _votes(members: csr_array, inputs: AtlasInputs) -> NDArray[np.float32]:
    """(clusters, GENRES). A track votes with its tags, or else with its playlists' genre hints."""
    postings, name_weights, tag_genres = inputs.postings, inputs.name_weights, inputs.genres.broad
    weights = (
        _HINT_WEIGHT * (np.diff(tag_genres.indptr) == 0) / np.maximum(postings @ name_weights, 1e-9)
    )
    hinted = np.flatnonzero(np.diff(inputs.hints.indptr))
    places = hinted, inputs.name_groups[hinted]
    groups = csr_array((name_weights[hinted], places), (len(name_weights),) * 2)
    group_votes = members @ diags_array(weights.astype(np.float32)) @ (postings @ groups)
    # The largest name group of a cluster is damped: a genre that rests on one name is mostly wrong.
    for shares in np.split(group_votes.data, group_votes.indptr[1:]):
        if len(shares):
            shares[shares.argmax()] *= _TOP_GROUP_WEIGHT
    return (members @ tag_genres + group_votes @ (groups.T @ inputs.hints)).toarray()


def _corrected(corpus: Corpus, genre_set: str, corrections: Corrections) -> Indices:
    """The genre that a person gave each spelling, or -1."""
    place_of = dict(zip(GENRES, indices_in_genre_set(genre_set), strict=True))
    place_of[UNKNOWN] = len(GENRE_SETS[genre_set])
    corrections_of = np.full(len(corpus.spelling_ids), -1)
    for genre, spellings in corrections.items():
        rows = indices_in(corpus.spelling_ids, spellings.astype(np.int64))
        corrections_of[rows[rows >= 0]] = place_of[genre]
    return corrections_of
