"""The vocabulary of the encoders whose tokens are tracks, and a corpus as tokens."""

import numpy as np
from numpy.typing import NDArray

from engine.arrays import indices_in
from engine.errors import PlayscapeError
from engine.features import Corpus, FeatureKind, Keys

Tokens = NDArray[np.int32]
"""For each entry, its track's index among the keys, or -1."""


def build_vocabulary(corpus: Corpus, min_count: int) -> tuple[Keys, NDArray[np.int64]]:
    """The keys of the tracks that have at least `min_count` entries, and their counts."""
    by_spelling = np.bincount(corpus.entries, minlength=len(corpus.track_of))
    counts = np.bincount(corpus.track_of, by_spelling).astype(np.int64)
    tracks = np.flatnonzero(counts[1:] >= min_count) + 1
    if len(tracks) < 2:
        raise PlayscapeError(
            f"This encoder learns from tracks that come {min_count} times or more, and there are"
            " too few. The default encoder also learns from artists and names."
        )
    return FeatureKind.TRACK.keys(tracks), counts[tracks]


def tokens_of(corpus: Corpus, keys: Keys) -> Tokens:
    by_spelling = indices_in(keys, FeatureKind.TRACK.keys(corpus.track_of))
    return by_spelling.astype(np.int32)[corpus.entries]
