"""Other methods. `PEERS` give (training, query) vectors of unit length, and `CONTINUERS` scores."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import repeat
from typing import Any

import numpy as np
import torch
from gensim.models import Word2Vec
from implicit.als import AlternatingLeastSquares
from numpy.typing import NDArray
from scipy.sparse import csr_matrix, hstack
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer, TfidfVectorizer
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

from engine.evaluation.metrics import track_matrix
from engine.features.corpus import Corpus
from engine.features.words import words_of
from engine.ragged import binary_matrix

Pair = tuple[Any, Any]
TrackScores = NDArray[np.float64]


def sif(training: Corpus, queries: Corpus, epochs: int, min_count: int) -> Pair:
    """The thesis's method: skip-gram track vectors, averaged with weights a / (a + p)."""
    tracks = training.track_of[training.entries]
    sentences = [part.tolist() for part in np.split(tracks, training.offsets[1:-1])]
    vectors = Word2Vec(
        sentences, vector_size=300, window=5, min_count=min_count, sg=1, epochs=epochs, workers=2
    ).wv
    known = np.array(vectors.index_to_key)
    weights = 0.001 / (0.001 + np.bincount(tracks)[known] / len(tracks))
    table = vectors.vectors * weights[:, None].astype(np.float32)
    means = [
        normalize(track_matrix(corpus)[:, known], "l1") @ table for corpus in (training, queries)
    ]
    common = TruncatedSVD(1, random_state=0).fit(means[0]).components_
    first, second = (normalize(mean - mean @ common.T @ common) for mean in means)
    return first, second


def tf_idf(training: Corpus, queries: Corpus, artists: bool) -> Pair:
    counts = [_counts(corpus, artists) for corpus in (training, queries)]
    weighting = TfidfTransformer(sublinear_tf=True).fit(counts[0])
    return weighting.transform(counts[0]), weighting.transform(counts[1])


def svd(training: Corpus, queries: Corpus) -> Pair:
    weighted = tf_idf(training, queries, artists=True)
    axes = TruncatedSVD(256, random_state=0).fit(weighted[0])
    return normalize(axes.transform(weighted[0])), normalize(axes.transform(weighted[1]))


def prototype(training: Corpus, queries: Corpus) -> Pair:
    """The plain form of the default encoder: a 256-wide embedding bag, SVD start, 12 epochs."""
    weighted, query_rows = (csr_matrix(rows, dtype="f") for rows in tf_idf(training, queries, True))
    start = TruncatedSVD(256, random_state=0).fit(weighted).components_.T
    bag = torch.nn.EmbeddingBag.from_pretrained(
        torch.tensor(start / start.std()).contiguous(), freeze=False, mode="sum", sparse=True
    )
    optimiser = torch.optim.SparseAdam(bag.parameters(), lr=0.1)
    random = np.random.default_rng(0)

    def embed(rows: csr_matrix) -> torch.Tensor:
        indices, starts = torch.tensor(rows.indices), torch.tensor(rows.indptr[:-1])
        return torch.nn.functional.normalize(bag(indices, starts, torch.tensor(rows.data)))

    for _ in range(12):
        for batch in np.array_split(random.permutation(len(training)), len(training) // 1024 + 1):
            half = weighted[batch]
            half.data *= random.random(half.nnz) < 0.5
            half.eliminate_zeros()
            logits = embed(half) @ embed(weighted[batch] - half).T / 0.12
            optimiser.zero_grad()
            torch.autograd.backward(-logits.log_softmax(1).diagonal().mean())
            optimiser.step()
    with torch.no_grad():
        return embed(weighted).numpy(), embed(query_rows).numpy()


def als(training: Corpus, queries: Corpus) -> Pair:
    model, folded = _factorised(training, queries)
    return normalize(model.user_factors), normalize(folded)


def _factorised(training: Corpus, queries: Corpus) -> Pair:
    counts = [_counts(corpus, artists=False) for corpus in (training, queries)]
    with threadpool_limits(1, "blas"):
        model = AlternatingLeastSquares(factors=128, alpha=20, random_state=0)
        model.fit(counts[0], show_progress=False)
        return model, model.recalculate_user(np.arange(len(queries)), counts[1])


def _counts(corpus: Corpus, artists: bool) -> csr_matrix:
    parts = [track_matrix(corpus)]
    if artists and corpus.artist_of.any():
        keys, artist = np.unique(corpus.artist_of, return_inverse=True)
        parts.append(binary_matrix(corpus.offsets, artist[corpus.entries], len(keys))[:, keys != 0])
    counts = csr_matrix(hstack(parts))
    counts.sum_duplicates()
    return counts


thesis_sif = partial(sif, epochs=5, min_count=5)

PEERS: dict[str, Callable[[Corpus, Corpus], Pair]] = {
    "Thesis SIF": thesis_sif,
    "SIF, 30 epochs": partial(sif, epochs=30, min_count=3),
    "TF-IDF, tracks": partial(tf_idf, artists=False),
    "TF-IDF, tracks and artists": partial(tf_idf, artists=True),
    "ALS": als,
    "SVD of TF-IDF": svd,
    "Contrastive prototype": prototype,
}


def playlist_knn(training: Corpus, queries: Corpus, artists: bool) -> Iterator[TrackScores]:
    """The votes of the 100 nearest playlists by TF-IDF cosine."""
    return _votes(*tf_idf(training, queries, artists), track_matrix(training))


def _votes(known: Any, query_rows: Any, tracks: Any) -> Iterator[TrackScores]:
    postings = known.T.tocsr()
    for query in query_rows:
        cosines = (query @ postings).toarray().ravel()
        nearest = np.argpartition(-cosines, 100)[:100]
        yield cosines[nearest] @ tracks[nearest]


def item_knn(training: Corpus, queries: Corpus) -> Iterator[TrackScores]:
    """The sum of a track's cosines with the seed tracks, over the playlists that hold each."""
    tracks = normalize(_counts(training, artists=False), axis=0)
    for query in _counts(queries, artists=False):
        yield tracks.T @ (tracks @ query.toarray().ravel())


def als_scores(training: Corpus, queries: Corpus) -> Iterator[TrackScores]:
    model, folded = _factorised(training, queries)
    return (model.item_factors @ query for query in folded)


def popularity(training: Corpus, queries: Corpus) -> Iterator[TrackScores]:
    return repeat(track_matrix(training).sum(axis=0), len(queries))


CONTINUERS: dict[str, Callable[[Corpus, Corpus], Iterator[TrackScores]]] = {
    "Popularity": popularity,
    "Playlist-kNN, tracks": partial(playlist_knn, artists=False),
    "Playlist-kNN, and artists": partial(playlist_knn, artists=True),
    "Item-kNN": item_knn,
    "ALS": als_scores,
}
"""Each gives, for each query, a score for every track id. The two corpora share their spellings."""


def title_knn(training: Corpus, queries: Corpus) -> Iterator[TrackScores]:
    """The votes of the 100 playlists with the most similar names. Popularity fills the rest."""
    words = TfidfVectorizer(analyzer=lambda name: words_of(name) or [""])
    known, tracks = words.fit_transform(training.names), track_matrix(training)
    popular = 1e-9 * tracks.sum(axis=0)
    return (votes + popular for votes in _votes(known, words.transform(queries.names), tracks))


BY_TITLE = {"Playlist-kNN, names": title_knn}
