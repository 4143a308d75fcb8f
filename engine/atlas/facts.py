"""The arrays that an atlas stores."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Vectors
from engine.atlas.name_index import Lists, NameIndex

Floats = NDArray[np.float32]
"""NaN where too little is known."""


@dataclass(frozen=True)
class Clusters:
    """Track clusters. A genre is an index into the genre set, and one past the last is unknown."""

    centres: Vectors
    votes: NDArray[np.float32]
    """(clusters, GENRES), as shares."""
    suggested: NDArray[np.intp]
    corrected: NDArray[np.intp]
    """The person's correction, or -1."""
    examples: NDArray[np.int32]
    """(clusters, 50): the ids of its most played spellings, or 0."""


@dataclass(frozen=True)
class Traits:
    """The last axis of each array runs over playlists."""

    source: NDArray[np.int32]
    length: NDArray[np.int32]
    mix: NDArray[np.uint8]
    """(genres + 1, playlists): the percentage of its tracks in each genre, and last in none."""
    genre: NDArray[np.uint8]
    """Its commonest genre."""
    diversity: Floats
    """One less the mean cosine of two of its tracks, each standing at its cluster's centre."""
    year: Floats
    tempo: Floats
    energy: Floats
    """All three are medians. Energy is from 0 to 100."""
    trend: Floats
    """The correlation of tempo with position. It needs a tempo for half of the tracks."""
    rise: Floats
    """Beats a minute from the first track to the last, along a fitted line."""


@dataclass(frozen=True)
class Facts:
    """What is known about the playlists of one index segment, and their spellings."""

    traits: Traits
    spelling_ids: NDArray[np.int64]
    """Sorted. The other fields refer to a spelling by its index here."""
    cluster_of: NDArray[np.int16]
    genre_of: NDArray[np.uint8]
    fine_genres: Lists
    """For each of `FINE_GENRES`, the spellings that are of it."""
    postings: Annotated[Lists, "holders"]
    """For each spelling, the segment's row of each entry that has it."""
    artists: NameIndex
    titles: NameIndex
    artist_keys: NDArray[np.int64]
    """The sorted feature keys of lead artists, and `artist_examples` a spelling id by each."""
    artist_examples: NDArray[np.int64]
