"""Finds a playlist's repeats, its outliers, and whether it is really two playlists."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Vectors, even_sample, to_unit_length
from engine.atlas import Atlas, TrackArrays
from engine.compose.diversity import Song, song_of
from engine.errors import PlayscapeError
from engine.library import Playlist, Track

MAX_TIDIED = 10_000
_MIN_JUDGED = 8
_MAX_COMPARED = 500
_NEIGHBOUR_SHARE = 0.15
"""A track's fit is its mean cosine with this share of the others, those nearest to it."""
_MIN_FIT = 0.3
"""An outlier has less than this share of the median fit."""
_SMALLEST_PART = 0.2
_MAX_COSINE_BETWEEN, _MIN_COSINE_WITHIN = 0.2, 0.15
"""Between two parts' centroids, and on average within a part."""


@dataclass(frozen=True)
class Part:
    places: list[int]
    artists: list[str]
    """The commonest."""

    def __str__(self) -> str:
        examples = f" like {' and '.join(self.artists)}" if self.artists else ""
        return f"{len(self.places):,} tracks{examples}"


@dataclass(frozen=True)
class Findings:
    """A track is known by its place, from 0."""

    repeats: dict[int, int]
    """Each later copy or version of a song, and the first."""
    misfits: dict[int, float]
    """Each one's fit, where that of the playlist's usual track is 1. Worst first."""
    parts: list[Part]
    """Two, which hold every track between them, or none."""
    unjudged: int
    """Tracks of which too little is known."""

    @property
    def remarks(self) -> dict[int, str]:
        misfits = {n: f"Fits {fit:.0%} as well as most here" for n, fit in self.misfits.items()}
        return misfits | {n: f"Repeats track {first + 1}" for n, first in self.repeats.items()}

    def named_parts(self, name: str) -> dict[str, Part]:
        return {f"{name[:90]} ({n})": part for n, part in enumerate(self.parts, start=1)}

    def __str__(self) -> str:
        counts = (len(self.repeats), "repeat", "repeats"), (len(self.misfits), "misfit", "misfits")
        found = " and ".join(f"{n:,} {one if n == 1 else many}" for n, one, many in counts if n)
        notes = [f"Found {found or 'no repeats and no misfits'}."]
        if self.parts:
            notes.append("It reads as two playlists: {}, and {}.".format(*self.parts))
        if self.unjudged:
            notes.append(f"Too little is known to judge {self.unjudged:,} of the tracks.")
        return " ".join(notes)


def tidy(atlas: Atlas, tracks: Sequence[Track], itself: Playlist | None = None) -> Findings:
    """`itself` is the playlist that the tracks come from, which is left out of their context."""
    if len(tracks) > MAX_TIDIED:
        raise PlayscapeError(f"Tidying takes at most {MAX_TIDIED:,} tracks, not {len(tracks):,}")
    firsts: dict[Song | int, int] = {}
    repeats: dict[int, int] = {}
    for place, track in enumerate(tracks):
        if track.id:
            first = firsts.setdefault(track.id, firsts.setdefault(song_of(track), place))
            repeats |= {place: first} if first < place else {}

    vectors = TrackArrays.of(tracks).vectors(atlas, without=itself.id if itself else None)
    judged = np.setdiff1d(np.flatnonzero(vectors.any(axis=1)), list(repeats)).astype(np.intp)
    if len(judged) < _MIN_JUDGED:
        return Findings(repeats, {}, [], len(tracks) - len(repeats))
    fits = _fits(vectors[judged])
    worst = np.argsort(fits)[: (fits < _MIN_FIT).sum()]
    misfits = dict(zip(judged[worst].tolist(), fits[worst].tolist(), strict=True))
    centres = _two_means(vectors[judged[fits >= _MIN_FIT]])
    parts = [] if centres is None else _parts(tracks, vectors, centres)
    return Findings(repeats, misfits, parts, len(tracks) - len(repeats) - len(judged))


def _fits(vectors: Vectors) -> NDArray[np.float32]:
    """Each track's mean cosine with its nearest neighbours, as a share of the median."""
    sample = even_sample(len(vectors), _MAX_COMPARED)
    cosines = vectors @ vectors[sample].T
    cosines[sample, np.arange(len(sample))] = -1
    k = max(3, round(_NEIGHBOUR_SHARE * len(sample)))
    fits = np.partition(cosines, -k, axis=1)[:, -k:].mean(axis=1).clip(0)
    return (fits + 1e-6) / (np.median(fits) + 1e-6)


def _two_means(vectors: Vectors) -> Vectors | None:
    """The centroids of spherical 2-means, if both clusters are large, tight and far apart."""
    centred = vectors - vectors.mean(axis=0)
    second = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1] > 0
    for _ in range(10):
        members = np.stack([~second, second]).astype(np.float32)
        centres = to_unit_length(members @ vectors)
        second = vectors @ (centres[1] - centres[0]) > 0
    sizes = members.sum(axis=1)
    if sizes.min() < max(_SMALLEST_PART * len(vectors), _MIN_JUDGED / 2):
        return None
    within = (((members @ vectors) ** 2).sum(axis=1) - sizes) / (sizes * (sizes - 1))
    return (
        centres
        if centres[0] @ centres[1] < _MAX_COSINE_BETWEEN and within.min() > _MIN_COSINE_WITHIN
        else None
    )


def _parts(tracks: Sequence[Track], vectors: Vectors, centres: Vectors) -> list[Part]:
    # A track that is not known goes with the known one before it.
    known = np.flatnonzero(vectors.any(axis=1))
    before = (np.searchsorted(known, np.arange(len(tracks)), "right") - 1).clip(0)
    side = (vectors[known] @ centres.T).argmax(axis=1)[before]
    parts = []
    for places in (np.flatnonzero(side == side[0]), np.flatnonzero(side != side[0])):
        artists = Counter(filter(None, (tracks[place].artist_label for place in places.tolist())))
        parts.append(Part(places.tolist(), [name for name, _ in artists.most_common(2)]))
    return parts
