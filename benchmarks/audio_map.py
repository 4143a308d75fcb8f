"""Whether half of an album finds the other half by sound alone.

python -m benchmarks.audio_map LIBRARY

Each album of six tracks or more is cut at random into two playlists with no name and no artists.
The default encoder learns from those alone, and is never told which belong together.
"""

import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray

from engine.audio.collection import AudioCollection
from engine.audio.transitions.measures import TagDistance, ranks
from engine.encoders import registry
from engine.features.corpus import Corpus
from engine.library.store import Library
from engine.model.index import Index
from engine.model.ranking import rank_neighbours
from engine.model.segment import IndexSegment
from engine.progress import ignore_progress
from engine.ragged import offsets_of
from engine.settings import Settings

_SPLITS, _MIN_TRACKS = 5, 6


def halves_of(albums: Corpus, seed: int) -> Corpus:
    """Playlists 2n and 2n + 1 are one album."""
    albums, random = albums.select_entries(albums.first_occurrences()), np.random.default_rng(seed)
    tracks = (
        each for each in np.split(albums.entries, albums.offsets[1:]) if len(each) >= _MIN_TRACKS
    )
    halves = [half for each in tracks for half in np.array_split(random.permutation(each), 2)]
    return replace(
        albums,
        names=[""] * len(halves),
        offsets=offsets_of(list(map(len, halves))),
        entries=np.concatenate(halves),
        artist_of=0 * albums.artist_of,
    )


def ranks_by_model(halves: Corpus) -> list[NDArray[np.intp]]:
    """The rank of each half's partner by cosine, which draws the map, and among its neighbours."""
    with TemporaryDirectory() as folder:
        registry.fit_encoder(halves, Settings().resolved(), Path(folder), ignore_progress)
        vectors = registry.encoder_module("contrastive").load(Path(folder)).encode(halves)
    ids, bags = np.arange(len(halves)), halves.bags
    segment = IndexSegment(
        ids, vectors, vectors[:, :2], bags.components(), Index(vectors).pack(), bags
    )
    rankings = (
        rank_neighbours([segment], bags.rows(ids[[n]]), vectors[n], len(ids), n)[0].tolist()
        for n in ids.tolist()
    )
    found = [near.index(n ^ 1) + 1 if n ^ 1 in near else ids[-1] for n, near in enumerate(rankings)]
    return [ranks(vectors @ vectors.T)[ids, ids ^ 1], np.array(found)]


def ranks_by_tags(halves: Corpus, music: AudioCollection) -> NDArray[np.intp]:
    row_of = {track.id: row for row, track in enumerate(music.tracks)}
    rows = np.array([row_of[track] for track in halves.track_of[halves.entries]])
    means = np.stack([music.overall[r].mean(axis=0) for r in np.split(rows, halves.offsets[1:-1])])
    ids = np.arange(len(halves))
    return ranks(-TagDistance(means, "cosine", music.whitening)(means))[ids, ids ^ 1]


if __name__ == "__main__":
    with Library(sys.argv[1]) as library:
        splits = [halves_of(library.corpus(), seed) for seed in range(_SPLITS)]
        collection = AudioCollection.of(library)
    print(f"{len(splits[0])} halves, cut {_SPLITS} times")
    by_vectors, by_neighbours = np.hstack([ranks_by_model(each) for each in splits])
    for name, found in (
        ("Chance", np.arange(1, len(splits[0]))),
        ("The model's vectors", by_vectors),
        ("Its neighbours", by_neighbours),
        ("Cosine of mean tags", np.ravel([ranks_by_tags(each, collection) for each in splits])),
    ):
        first, near = ((found <= k).mean() for k in (1, 5))
        print(f"{name:22}mean rank {found.mean():4.1f}, first {first:.0%}, top five {near:.0%}")
