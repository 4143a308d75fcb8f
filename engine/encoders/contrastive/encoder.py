"""The default encoder: a playlist is the sum of its features' vectors.

Features are tracks, artists, words of the name and audio tags. Their vectors start from a truncated
SVD of the TF-IDF matrix (LSA), and are then trained with InfoNCE, where two random halves of a
playlist are a positive pair. That needs torch and runs in a worker process (`training`), so torch
never shares an OpenMP runtime with faiss. Encoding needs only numpy and scipy.
"""

import dataclasses
import os
import shutil
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from engine.arrays import Vectors, indices_in, open_record, save_arrays, to_unit_length
from engine.encoders.cost import Cost, gpu_gigabytes_for
from engine.encoders.registry import Encoder
from engine.encoders.with_genres import with_saved_genres
from engine.features import Bags, Corpus, FeatureKind, Items, Keys, feature_weights, idf
from engine.progress import Progress, Report, sub_report
from engine.ragged import blocks, offsets_of, row_of_each
from engine.settings import Settings
from engine.worker import Worker

MAX_TABLE_FLOATS = 2**27
"""512 MB of vectors. The rarest features beyond it still count when neighbours are ranked."""
MAX_ITEMS = 64
"""A step samples at most this many items of a playlist, so long playlists cost little."""
_WORD_WEIGHT = 0.7
_PRESETS = {
    "quick": {"epochs": 4, "max_examples": 600_000},
    "balanced": {"epochs": 10, "max_examples": 2_000_000},
    "best": {"epochs": 24, "max_examples": 6_000_000},
    "thesis": {"epochs": 10, "max_examples": 2_000_000},
}


@dataclass(frozen=True)
class BagEncoder:
    keys: Keys
    table: Vectors
    """The vector of each key, with its weight multiplied in."""

    def encode(self, corpus: Corpus) -> Vectors:
        return to_unit_length(_multiply(corpus.bags, self.keys, lambda counts: counts @ self.table))


def preset(settings: Settings) -> dict[str, Any]:
    return {"batch_size": 512, "temperature": 0.2, "learning_rate": 0.6} | _PRESETS[settings.preset]


def cost(settings: Settings, playlists: int, entries: int, tracks: int) -> Cost:
    width, rows = settings.dimensions, min(tracks, MAX_TABLE_FLOATS // settings.dimensions)
    examples = min(settings.epochs * playlists, settings.max_examples)
    items = min(entries / max(playlists, 1), MAX_ITEMS)
    seconds = width * (examples * (4e-8 + 2.5e-9 * items) + 4e-9 * entries)
    return Cost(seconds, 3 * rows * width, gpu_gigabytes(settings, rows))


def gpu_gigabytes(settings: Settings, rows: int) -> float:
    """A table of `rows` vectors, and a batch's similarities with their softmaxes and gradients."""
    return gpu_gigabytes_for(rows * (settings.dimensions + 1) + 6 * settings.batch_size**2)


def load(folder: Path) -> Encoder:
    return with_saved_genres(load_learnt(folder), folder)


def load_learnt(folder: Path) -> BagEncoder:
    return open_record(BagEncoder, folder)


def fit(
    corpus: Corpus, settings: Settings, folder: Path, report: Report, checkpoint: Path | None = None
) -> list[str]:
    with Worker("engine.encoders.contrastive.training:train") as trainer:
        report(Progress("Counting tracks, artists and words", 0))
        bags = corpus.bags
        selected, keys, weights = select_features(bags, settings.dimensions)

        report(Progress("Finding a starting point", 0.06))
        initial = _initial_table(bags, keys, weights, settings)
        dataset = folder / "dataset"
        save_arrays(folder, keys=keys)
        save_arrays(
            dataset, initial=initial, weights=weights, **_training_arrays(corpus.items, selected)
        )
        del initial
        notes = trainer.call(
            sub_report(report, 0.2, 1),
            dataset=str(dataset),
            result=str(folder / "table.npy"),
            settings=dataclasses.asdict(settings),
        )
    shutil.rmtree(dataset)
    return notes


def select_features(
    bags: Bags, dimensions: int
) -> tuple[NDArray[np.intp], Keys, NDArray[np.float32]]:
    """The features that get a vector: their indices in `bags.keys`, their keys and idf weights.

    They are the most frequent that fit in the table, and each playlist's own most frequent one.
    A feature of a single playlist links none, and is left out.
    """
    by_frequency = np.argsort(bags.document_frequency, stable=True)
    ranks = np.argsort(by_frequency)
    mask = ranks >= len(ranks) - MAX_TABLE_FLOATS // dimensions
    if not mask.all():
        for _, offsets, values in blocks(bags.offsets):
            starts = offsets[:-1][np.diff(offsets) > 0]
            mask[by_frequency[np.maximum.reduceat(ranks[bags.features[values]], starts)]] = True
    selected = np.flatnonzero(mask & (bags.document_frequency > 1))
    keys = bags.keys[selected]
    weights = idf(bags.document_frequency[selected], len(bags)) * feature_weights(keys)
    weights[FeatureKind.WORD.among(keys)] *= _WORD_WEIGHT
    return selected, keys, weights


def tf_idf(counts: csr_array, weights: NDArray[np.float32]) -> csr_array:
    """Weights the columns, and scales each row to length 1, in place."""
    counts.data *= weights[counts.indices]
    rows = row_of_each(counts.indptr)
    counts.data /= np.sqrt(np.bincount(rows, counts.data**2))[rows]
    return counts


def _initial_table(
    bags: Bags, keys: Keys, weights: NDArray[np.float32], settings: Settings
) -> Vectors:
    """A randomised SVD. A large library gets one power iteration, since it trains for longer."""
    random = np.random.default_rng(settings.seed)
    table = noise = random.standard_normal((len(keys), settings.dimensions), np.float32)

    def power_iteration(table: Vectors) -> Vectors:
        playlists = _orthonormalise(
            _multiply(bags, keys, lambda counts: tf_idf(counts, weights) @ table)
        )
        sums = np.zeros_like(table)
        for first, counts in count_blocks(bags, keys):
            sums += tf_idf(counts, weights).T @ playlists[first : first + counts.shape[0]]
        return sums

    for _ in range(3 if len(bags.features) < 10_000_000 else 1):
        table = power_iteration(table)
    table = _orthonormalise(table)
    # SVD gives rare features tiny vectors. Halfway to equal lengths trains best.
    table /= np.sqrt(np.sqrt(np.einsum("ij,ij->i", table, table)) + 1e-9)[:, None]
    table /= np.sqrt(np.einsum("ij,ij->i", table, table).sum() / max(len(table), 1)) + 1e-9
    noise *= 1e-3
    return np.add(table, noise, out=table)


def _orthonormalise(vectors: Vectors) -> Vectors:
    """Orthonormal columns with the same span. Columns beyond the rank become zero."""
    eigenvalues, eigenvectors = np.linalg.eigh((vectors.T @ vectors).astype(np.float64))
    nonzero = eigenvalues > 1e-5 * eigenvalues.max()
    return vectors @ (eigenvectors * nonzero / np.sqrt(np.where(nonzero, eigenvalues, 1))).astype(
        np.float32
    )


def _training_arrays(items: Items, selected: NDArray[np.intp]) -> dict[str, NDArray[np.generic]]:
    """Each playlist's items that have a selected feature, and those features."""
    features = items.features[:, selected]
    usable = (np.diff(features.indptr) > 0)[items.items]
    dropped = np.searchsorted(np.flatnonzero(~usable), items.offsets)
    return {
        "offsets": items.offsets - dropped,
        "items": items.items[usable],
        "feature_offsets": features.indptr,
        "features": features.indices,
    }


def count_blocks(bags: Bags, keys: Keys) -> Iterator[tuple[int, csr_array]]:
    """Blocks of the (playlists, keys) matrix, with their first rows."""
    column_of = indices_in(keys, bags.keys).astype(np.int32)
    for first, offsets, values in blocks(bags.offsets, 12_000_000):
        columns = column_of[bags.features[values]]
        known = columns >= 0
        # Sublinear term frequency, so that twenty songs by one artist do not dominate.
        damped = np.sqrt(bags.counts[values][known], dtype=np.float32)
        starts = offsets_of(known)[offsets].astype(np.int32)
        yield first, csr_array((damped, columns[known], starts), (len(offsets) - 1, len(keys)))


def _multiply(bags: Bags, keys: Keys, product: Callable[[csr_array], Vectors]) -> Vectors:
    """`product` of the whole matrix of counts, computed in pieces on all cores."""
    threads = os.cpu_count() or 1
    parts: list[Vectors] = []
    with ThreadPoolExecutor(threads) as pool:
        for _, counts in count_blocks(bags, keys):
            step = max(1000, -(-counts.shape[0] // threads))
            parts += pool.map(
                product, (counts[i : i + step] for i in range(0, counts.shape[0], step))
            )
    return np.concatenate(parts)
