"""The tracks that an encoder of whole tracks knows, and playlists as rows of that list."""

import numpy as np
from numpy.typing import NDArray

from engine.arrays import indices_in
from engine.errors import PlayscapeError
from engine.features.bags import FeatureKind, Keys
from engine.features.corpus import Corpus

Tokens = NDArray[np.int32]
"""For each entry, its track's place among the keys, or -1."""


def vocabulary(corpus: Corpus, min_count: int) -> tuple[Keys, NDArray[np.int64]]:
    """The keys of the tracks with enough entries, and their numbers of entries."""
    by_spelling = np.bincount(corpus.entries, minlength=len(corpus.track_of))
    plays = np.bincount(corpus.track_of, by_spelling).astype(np.int64)
    tracks = np.flatnonzero(plays[1:] >= min_count) + 1
    if len(tracks) < 2:
        raise PlayscapeError(
            f"This encoder learns from tracks that come {min_count} times or more, and there are"
            " too few. The default encoder also learns from artists and names."
        )
    return FeatureKind.TRACK.keys(tracks), plays[tracks]


def tokens_of(corpus: Corpus, keys: Keys) -> Tokens:
    return indices_in(keys, FeatureKind.TRACK.keys(corpus.track_of)).astype(np.int32)[
        corpus.entries
    ]
