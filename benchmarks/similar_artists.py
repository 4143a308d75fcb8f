"""Similar artists, beside item-kNN and ALS that learn from the streaming corpus.

The truth is other people's playlists: an artist's 20 nearest by cosine over the playlists of the
held-out listeners. The peers' settings are chosen on the other listeners.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
import polars as pl
from implicit.als import AlternatingLeastSquares
from scipy.sparse import csr_matrix

import engine
from benchmarks.corpora import CORPORA, files_of, temporary_library
from benchmarks.songs import corpus, listeners
from engine.songs.attributes import with_artists

Method = Callable[[str], list[str]]
_K, _RELEVANT, _MIN_OWNERS, _MAX_QUERIES, _MAX_LENGTH = 10, 20, 4, 500, 300


class Incidence:
    """Which artists each playlist holds."""

    def __init__(self, rows: pl.DataFrame) -> None:
        pairs = rows.select("artist_id", "playlist_id").drop_nulls().unique()
        self.artists = pairs["artist_id"].unique().sort().to_list()
        self.row_of = {artist: row for row, artist in enumerate(self.artists)}
        places = pairs.select(pl.all().rank("dense") - 1).to_numpy().T
        self.matrix = csr_matrix((np.ones(len(pairs), np.float32), tuple(places)))
        self.counts = np.diff(self.matrix.indptr)

    def best(self, artist: str, scores: np.ndarray, k: int) -> list[str]:
        scores[self.row_of[artist]] = -np.inf
        return [self.artists[row] for row in np.argsort(-scores, stable=True)[:k]]

    def item_knn(self, artist: str, shrinkage: float, k: int = _K) -> list[str]:
        row = self.row_of[artist]
        shared = (self.matrix @ self.matrix[row].T).toarray().ravel()
        return self.best(artist, shared / (np.sqrt(self.counts * self.counts[row]) + shrinkage), k)

    def als(self, factors: int, popularity: float) -> Method:
        model = AlternatingLeastSquares(factors, regularization=1, alpha=10, random_state=0)
        model.fit(self.matrix.T.tocsr(), show_progress=False)
        vectors = model.item_factors / np.linalg.norm(model.item_factors, axis=1, keepdims=True)
        bonus = popularity * np.log(self.counts)
        return lambda artist: self.best(artist, vectors @ vectors[self.row_of[artist]] + bonus, _K)


def truth(training: Incidence, *, held_out: bool) -> dict[str, set[str]]:
    rows = pl.concat(listeners(held_out=held_out)).filter(
        pl.len().over("playlist_id") <= _MAX_LENGTH
    )
    owners = rows.group_by("artist_id").agg(pl.col("owner").n_unique()).sort("artist_id")
    common = owners.filter(
        pl.col("owner") >= _MIN_OWNERS, pl.col("artist_id").is_in(training.artists)
    )
    queries, incidence = common["artist_id"].shuffle(0).head(_MAX_QUERIES), Incidence(rows)
    return {artist: set(incidence.item_knn(artist, 5, _RELEVANT)) for artist in queries}


def precision(method: Method, relevant: dict[str, set[str]]) -> np.ndarray:
    return np.array(
        [len(others.intersection(method(artist))) / _K for artist, others in relevant.items()]
    )


def playscape(space: engine.SongSpace) -> Method:
    id_of = dict(space.artists.table["lead", "artist_id"].rows())
    name_of = {id: name for name, id in id_of.items()}
    return lambda artist: (
        [id_of[each.artist] for each in engine.similar_artists(space, name_of[artist], _K)]
        if artist in name_of
        else []
    )


def main() -> None:
    rows = pl.concat(
        corpus(name)["playlist_id", "artist", "title"] for name in CORPORA["streaming"]
    )
    training = Incidence(
        with_artists(rows.with_columns(pl.col("playlist_id").str.replace("@.*", "")))
    )
    tuning, test = (truth(training, held_out=held_out) for held_out in (False, True))

    def report(name: str, *settings: Method) -> None:
        best = (
            max(settings, key=lambda m: precision(m, tuning).mean())
            if settings[1:]
            else settings[0]
        )
        scores = precision(best, test)
        print(
            f"{name:28}{scores.mean():.3f} ± {1.96 * scores.std() / len(scores) ** 0.5:.3f}",
            flush=True,
        )

    print(f"Precision at {_K}, for {len(test)} artists")
    report("item-kNN", *(partial(training.item_knn, shrinkage=each) for each in (0, 5, 20, 100)))
    report("ALS", *(training.als(f, p) for f in (32, 128) for p in (0, 0.05, 0.15)))
    with temporary_library() as library:
        report("Playscape, no corpus", playscape(engine.open_songs(library)))
    with temporary_library(*files_of("streaming")) as library:
        engine.train(library)
        report(
            "Playscape, with streaming",
            playscape(engine.open_songs(library, engine.open_atlas(library))),
        )


if __name__ == "__main__":
    main()
