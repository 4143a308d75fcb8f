"""Holds playlists out of training, and hides half of each."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from engine.features import Corpus
from engine.hashing import digests

MIN_TRACKS = 10
TEST_FOLDS = range(5)
VALIDATION_FOLDS = range(5, 10)
"""The only folds on which anything may be tuned."""


@dataclass(frozen=True)
class Split:
    training: Corpus
    seen: Corpus
    """A random half of each held-out playlist, with its name withheld."""
    hidden: Corpus
    """The other half, with the name."""
    families: NDArray[np.int32]
    """The family of each held-out playlist."""


def split(corpus: Corpus, source_ids: Sequence[str], fold: int) -> Split:
    """Holds out one of ten folds, and hides half of each of its playlists."""
    return split_in_half(*hold_out_fold(corpus, source_ids, fold), seed=fold)


def hold_out_fold(
    corpus: Corpus, source_ids: Sequence[str], fold: int
) -> tuple[Corpus, Corpus, NDArray[np.int32]]:
    """The training playlists, those of the fold, and the family of each of the latter.

    Repeats and placeholders are dropped, and then playlists with fewer than `MIN_TRACKS`.
    """
    corpus = corpus.select_entries(corpus.first_occurrences())
    long = np.flatnonzero(np.diff(corpus.offsets) >= MIN_TRACKS)
    corpus = corpus.take(long)
    families, folds = families_and_folds(corpus, [source_ids[row] for row in long.tolist()])
    queries, training = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
    return corpus.take(training), corpus.take(queries), families[queries]


def families_and_folds(
    corpus: Corpus, source_ids: Sequence[str]
) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    """Each playlist's family, and its fold from 0 to 9.

    A family is a playlist's exact duplicates and its dated snapshots, whose ids are `stem@date`.
    """
    stems = [id.partition("@")[0] for id in source_ids]
    families = _families(corpus, stems)
    # A fold follows from a family's own id, so it does not change with the rest of the corpus.
    first_stem = dict(sorted(zip(families.tolist(), stems, strict=True), reverse=True))
    return families, np.array([zlib.crc32(first_stem[f].encode()) % 10 for f in families.tolist()])


def split_in_half(training: Corpus, whole: Corpus, families: NDArray[np.int32], seed: int) -> Split:
    random = np.random.default_rng(seed)
    in_seen = np.concatenate([random.permutation(n) < n // 2 for n in np.diff(whole.offsets)])
    seen = replace(whole.select_entries(in_seen), names=[""] * len(whole))
    return Split(training, seen, whole.select_entries(~in_seen), families)


def _families(corpus: Corpus, stems: Sequence[str]) -> NDArray[np.int32]:
    """Playlists with one stem are a family, and so are families that hold the same playlist."""
    each = np.split(corpus.track_of[corpus.entries], corpus.offsets[1:-1])
    hashes = digests(np.sort(tracks).tobytes() for tracks in each)
    content = np.unique(hashes, return_inverse=True)[1]
    stem, count = np.unique(stems, return_inverse=True)[1], len(stems)
    links = coo_array((np.ones(count), (stem, content + count)), (2 * count, 2 * count))
    return connected_components(links, directed=False)[1][stem]
