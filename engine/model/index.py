"""Nearest-neighbour search by cosine, with faiss: exact in a small library, IVF in a large one."""

from typing import Self

import faiss
import numpy as np
from numpy.typing import NDArray

from engine.arrays import Vectors, even_sample

EXACT_UP_TO = 100_000
_EXACT_GRAPH_UP_TO = 15_000
_GRAPH_PROBES = 10
_RECALL = 0.992
"""The recall@10 that `nprobe` is raised to, measured on the library's own playlists."""


class Index:
    def __init__(self, vectors: Vectors, lists: faiss.IndexIVF | None = None) -> None:
        self._vectors, self._lists = vectors, lists

    @classmethod
    def build(cls, vectors: Vectors, seed: int, exact_up_to: int = EXACT_UP_TO) -> Self:
        if len(vectors) <= exact_up_to:
            return cls(vectors)
        lists = _inverted_lists(vectors, seed, "SQ8")
        index = cls(vectors, lists)
        queries = vectors[even_sample(len(vectors), 500)]
        queries = queries[queries.any(axis=1)]
        tenth = cls(vectors).search(queries, 10)[1][:, -1:]
        lists.nprobe = 2
        # Cosines are compared and not rows, since duplicates tie.
        while lists.nprobe < lists.nlist:
            if (index.search(queries, 10)[1] >= tenth - 1e-5).mean() >= _RECALL:
                break
            lists.nprobe = int(lists.nprobe * 1.3) + 1
        return index

    @classmethod
    def unpack(cls, vectors: Vectors, packed: NDArray[np.uint8]) -> Self:
        if not len(packed):
            return cls(vectors)
        # The lists point into the array, since copying them would hold up the window.
        lists = faiss.read_index(faiss.ZeroCopyIOReader(faiss.swig_ptr(packed), packed.size))
        lists.referenced_objects = [packed]
        return cls(vectors, lists)

    def pack(self) -> NDArray[np.uint8]:
        return np.empty(0, np.uint8) if self._lists is None else faiss.serialize_index(self._lists)

    def search(self, queries: Vectors, k: int) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
        """(queries, k) rows and cosines, nearest first. A row is -1 where there are too few."""
        k = min(k, len(self._vectors))
        if self._lists is None:
            cosines, rows = faiss.knn(queries, self._vectors, k, faiss.METRIC_INNER_PRODUCT)
            return rows, cosines
        # The lists are quantised to 8 bits, so a few more are fetched and re-ranked exactly.
        rows = self._lists.search(queries, k + 10)[1]
        cosines = np.stack(
            [self._vectors[found] @ q for found, q in zip(rows, queries, strict=True)]
        )
        cosines[rows < 0] = -np.inf
        best = np.argsort(-cosines, axis=1, stable=True)[:, :k]
        return np.take_along_axis(rows, best, 1), np.take_along_axis(cosines, best, 1)


def nearest_graph(vectors: Vectors, k: int, seed: int) -> NDArray[np.int32]:
    """The approximate kNN graph, (n, k): each row's nearest other rows, nearest first, or -1."""
    if len(vectors) <= _EXACT_GRAPH_UP_TO:
        found = Index(vectors).search(vectors, k + 1)[0]
    else:
        lists = _inverted_lists(vectors, seed, "Flat")
        lists.nprobe = _GRAPH_PROBES
        # Querying in list order keeps the lists in the processor's cache.
        order = np.concatenate(
            [faiss.rev_swig_ptr(lists.invlists.get_ids(i), size)
             for i in range(lists.nlist) if (size := lists.invlists.list_size(i))]
        )  # fmt: skip
        found = np.empty((len(vectors), k + 1), np.int32)
        for rows in np.array_split(order, len(order) // 50_000 + 1):
            found[rows] = lists.search(vectors[rows], k + 1)[1]
    # Among duplicates a row need not be its own nearest.
    itself_last = np.argsort(found == np.arange(len(found))[:, None], axis=1, stable=True)
    return np.take_along_axis(found, itself_last[:, :-1], 1).astype(np.int32)


def _inverted_lists(vectors: Vectors, seed: int, storage: str) -> faiss.IndexIVF:
    count = int(2 * len(vectors) ** 0.5)
    lists = faiss.index_factory(
        vectors.shape[1], f"IVF{count},{storage}", faiss.METRIC_INNER_PRODUCT
    )
    lists.cp.niter, lists.cp.seed = 6, seed
    lists.cp.min_points_per_centroid, lists.cp.max_points_per_centroid = 1, 48
    lists.train(vectors)
    lists.add(vectors)
    return lists
