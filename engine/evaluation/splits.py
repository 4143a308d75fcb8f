"""Holds playlists out of training, and hides half of each."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from engine.library.corpus import Corpus
from engine.library.digest import digests
from engine.library.ragged import offsets_of, row_of_each

LEAST_TRACKS = 10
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
    """Holds out one of ten folds. An id of the form `family@date` marks a dated snapshot."""
    corpus = _without_repeats(corpus)
    long = np.flatnonzero(np.diff(corpus.offsets) >= LEAST_TRACKS)
    corpus = corpus.take(long)
    stems = [source_ids[row].partition("@")[0] for row in long.tolist()]
    families = _families(corpus, stems)
    # A fold follows from a family's own id, so it does not change with the rest of the corpus.
    first_stem = dict(sorted(zip(families.tolist(), stems, strict=True), reverse=True))
    held = np.array([zlib.crc32(first_stem[f].encode()) % 10 == fold for f in families.tolist()])

    random = np.random.default_rng(fold)
    queries = np.flatnonzero(held)
    whole = corpus.take(queries)
    in_seen = np.concatenate([random.permutation(n) < n // 2 for n in np.diff(whole.offsets)])
    seen = replace(_keeping(whole, in_seen), names=[""] * len(whole))
    training = corpus.take(np.flatnonzero(~held))
    return Split(training, seen, _keeping(whole, ~in_seen), families[queries])


def _without_repeats(corpus: Corpus) -> Corpus:
    tracks = corpus.track_of[corpus.entries]
    pairs = row_of_each(corpus.offsets) * (tracks.max() + 1) + tracks
    first = np.zeros(len(tracks), bool)
    first[np.unique(pairs, return_index=True)[1]] = True
    return _keeping(corpus, first & (tracks != 0))


def _keeping(corpus: Corpus, kept: NDArray[np.bool_]) -> Corpus:
    return replace(corpus, offsets=offsets_of(kept)[corpus.offsets], entries=corpus.entries[kept])


def _families(corpus: Corpus, stems: Sequence[str]) -> NDArray[np.int32]:
    """Playlists with one stem are a family, and so are families that hold the same playlist."""
    each = np.split(corpus.track_of[corpus.entries], corpus.offsets[1:-1])
    content = np.unique(digests(np.sort(tracks).tobytes() for tracks in each), return_inverse=True)[
        1
    ]
    stem, count = np.unique(stems, return_inverse=True)[1], len(stems)
    links = coo_array((np.ones(count), (stem, content + count)), (2 * count, 2 * count))
    return connected_components(links, directed=False)[1][stem]
