"""The default encoder: a playlist is the sum of its features' vectors.

Features are tracks, artists, words of the name and audio tags. Their vectors start from a rough SVD
of the TF-IDF matrix, and are then trained so that two random halves of a playlist pick each other
out of a batch. That training needs torch and runs in a process of its own (`contrastive_training`),
so torch never shares an OpenMP runtime with faiss. Encoding needs only numpy and scipy.
"""

import dataclasses
import os
import shutil
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from engine.arrays import Vectors, indices_in, open_arrays, save_arrays, to_unit_length
from engine.encoders.memory import MAX_BAG_NUMBERS
from engine.features.bags import Bags, FeatureKind, Items, Keys, feature_weights, idf
from engine.features.corpus import Corpus
from engine.progress import Progress, Report, between
from engine.ragged import blocks, offsets_of, row_of_each
from engine.settings import Settings
from engine.worker import Worker

_WORD_WEIGHT = 0.7


@dataclass(frozen=True)
class BagEncoder:
    keys: Keys
    table: Vectors
    """The vector of each key, with its weight multiplied in."""

    def encode(self, corpus: Corpus) -> Vectors:
        return to_unit_length(_times(corpus.bags, self.keys, lambda counts: counts @ self.table))


def load(folder: Path) -> BagEncoder:
    return BagEncoder(**open_arrays(folder))


def fit(
    corpus: Corpus, settings: Settings, folder: Path, report: Report, checkpoint: Path | None = None
) -> list[str]:
    with Worker("engine.encoders.contrastive.training:train") as trainer:
        report(Progress("Counting tracks, artists and words", 0))
        bags = corpus.bags
        learnt = _worth_learning(bags, MAX_BAG_NUMBERS // settings.dimensions)
        keys = bags.keys[learnt]
        weights = idf(bags.document_frequency[learnt], len(bags)) * feature_weights(keys)
        weights[FeatureKind.WORD.among(keys)] *= _WORD_WEIGHT

        report(Progress("Finding a starting point", 0.06))
        start = _starting_table(bags, keys, weights, settings)
        lesson = folder / "lesson"
        save_arrays(folder, keys=keys)
        save_arrays(lesson, start=start, weights=weights, **_examples(corpus.items, learnt))
        del start
        notes = trainer.call(
            between(report, 0.2, 1),
            lesson=str(lesson),
            result=str(folder / "table.npy"),
            settings=dataclasses.asdict(settings),
        )
    shutil.rmtree(lesson)
    return notes


def _worth_learning(bags: Bags, most: int) -> NDArray[np.intp]:
    """The commonest features that link playlists, and each playlist's own commonest one."""
    by_spread = np.argsort(bags.document_frequency, stable=True)
    standing = np.argsort(by_spread)
    chosen = standing >= len(standing) - most
    if not chosen.all():
        for _, offsets, values in blocks(bags.offsets):
            starts = offsets[:-1][np.diff(offsets) > 0]
            chosen[by_spread[np.maximum.reduceat(standing[bags.features[values]], starts)]] = True
    return np.flatnonzero(chosen & (bags.document_frequency > 1))


def _starting_table(
    bags: Bags, keys: Keys, weights: NDArray[np.float32], settings: Settings
) -> Vectors:
    """A randomised SVD. A large library has the examples to do with a rougher one."""
    random = np.random.default_rng(settings.seed)
    table = noise = random.standard_normal((len(keys), settings.dimensions), np.float32)

    def tf_idf(counts: csr_array) -> csr_array:
        counts.data *= weights[counts.indices]
        rows = row_of_each(counts.indptr)
        counts.data /= np.sqrt(np.bincount(rows, counts.data**2))[rows]
        return counts

    def sharpened(table: Vectors) -> Vectors:
        playlists = _whitened(_times(bags, keys, lambda counts: tf_idf(counts) @ table))
        sums = np.zeros_like(table)
        for first, counts in _counts(bags, keys):
            sums += tf_idf(counts).T @ playlists[first : first + counts.shape[0]]
        return sums

    for _ in range(3 if len(bags.features) < 10_000_000 else 1):
        table = sharpened(table)
    table = _whitened(table)
    # SVD gives rare features tiny vectors. Halfway to equal lengths trains best.
    table /= np.sqrt(np.sqrt(np.einsum("ij,ij->i", table, table)) + 1e-9)[:, None]
    table /= np.sqrt(np.einsum("ij,ij->i", table, table).sum() / max(len(table), 1)) + 1e-9
    noise *= 1e-3
    return np.add(table, noise, out=table)


def _whitened(vectors: Vectors) -> Vectors:
    """With orthonormal columns. Those that a small library cannot fill become zero."""
    strengths, axes = np.linalg.eigh((vectors.T @ vectors).astype(np.float64))
    real = strengths > 1e-5 * strengths.max()
    return vectors @ (axes * real / np.sqrt(np.where(real, strengths, 1))).astype(np.float32)


def _examples(held: Items, learnt: NDArray[np.intp]) -> dict[str, NDArray[np.generic]]:
    """Each playlist's items that have a learnt feature, and those features."""
    features = held.features[:, learnt]
    usable = (np.diff(features.indptr) > 0)[held.items]
    dropped = np.searchsorted(np.flatnonzero(~usable), held.offsets)
    return {
        "offsets": held.offsets - dropped,
        "items": held.items[usable],
        "feature_offsets": features.indptr,
        "features": features.indices,
    }


def _counts(bags: Bags, keys: Keys) -> Iterator[tuple[int, csr_array]]:
    """Blocks of the (playlists, keys) matrix, with their first rows."""
    column_of = indices_in(keys, bags.keys).astype(np.int32)
    for first, offsets, values in blocks(bags.offsets, 12_000_000):
        columns = column_of[bags.features[values]]
        known = columns >= 0
        # The root keeps twenty songs by one artist from drowning the rest.
        damped = np.sqrt(bags.counts[values][known], dtype=np.float32)
        starts = offsets_of(known)[offsets].astype(np.int32)
        yield first, csr_array((damped, columns[known], starts), (len(offsets) - 1, len(keys)))


def _times(bags: Bags, keys: Keys, product: Callable[[csr_array], Vectors]) -> Vectors:
    """`product` of the whole matrix of counts, computed in pieces on all cores."""
    threads = os.cpu_count() or 1
    parts: list[Vectors] = []
    with ThreadPoolExecutor(threads) as pool:
        for _, counts in _counts(bags, keys):
            step = max(1000, -(-counts.shape[0] // threads))
            parts += pool.map(
                product, (counts[i : i + step] for i in range(0, counts.shape[0], step))
            )
    return np.concatenate(parts)
