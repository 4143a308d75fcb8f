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

from engine.audio.collection import Collection
from engine.audio.transitions.measures import Ruler, ranks
from engine.encoders import registry
from engine.features.corpus import Corpus
from engine.library.store import Library
from engine.model.index import Index
from engine.model.ranking import rank
from engine.model.segment import IndexSegment
from engine.progress import ignore
from engine.ragged import offsets_of
from engine.settings import Settings

_CUTS, _FEWEST = 5, 6


def halves_of(albums: Corpus, seed: int) -> Corpus:
    """Playlists 2n and 2n + 1 are one album."""
    albums, random = albums.keeping(albums.first_plays()), np.random.default_rng(seed)
    whole = (each for each in np.split(albums.entries, albums.offsets[1:]) if len(each) >= _FEWEST)
    halves = [half for each in whole for half in np.array_split(random.permutation(each), 2)]
    return replace(
        albums,
        names=[""] * len(halves),
        offsets=offsets_of(list(map(len, halves))),
        entries=np.concatenate(halves),
        artist_of=0 * albums.artist_of,
    )


def by_the_model(halves: Corpus) -> list[NDArray[np.intp]]:
    """The rank of each one's partner by vectors, which draw the map, and among its neighbours."""
    with TemporaryDirectory() as folder:
        registry.learn(halves, Settings().resolved(), Path(folder), ignore)
        vectors = registry.method("contrastive").load(Path(folder)).encode(halves)
    ids, bags = np.arange(len(halves)), halves.bags
    segment = IndexSegment(
        ids, vectors, vectors[:, :2], bags.components(), Index(vectors).pack(), bags
    )
    found = (
        rank([segment], bags.rows(ids[[n]]), vectors[n], len(ids), n)[0].tolist()
        for n in ids.tolist()
    )
    places = [near.index(n ^ 1) + 1 if n ^ 1 in near else ids[-1] for n, near in enumerate(found)]
    return [ranks(vectors @ vectors.T)[ids, ids ^ 1], np.array(places)]


def by_mean_tags(halves: Corpus, music: Collection) -> NDArray[np.intp]:
    row_of = {track.id: row for row, track in enumerate(music.tracks)}
    rows = np.array([row_of[track] for track in halves.track_of[halves.entries]])
    means = np.stack([music.overall[r].mean(axis=0) for r in np.split(rows, halves.offsets[1:-1])])
    ids = np.arange(len(halves))
    return ranks(-Ruler(means, "cosine", music.whitening)(means))[ids, ids ^ 1]


if __name__ == "__main__":
    with Library(sys.argv[1]) as library:
        cuts = [halves_of(library.corpus(), seed) for seed in range(_CUTS)]
        collection = Collection.of(library)
    print(f"{len(cuts[0])} halves, cut {_CUTS} times")
    by_vectors, by_neighbours = np.hstack([by_the_model(cut) for cut in cuts])
    for name, places in (
        ("Chance", np.arange(1, len(cuts[0]))),
        ("The model's vectors", by_vectors),
        ("Its neighbours", by_neighbours),
        ("Cosine of mean tags", np.ravel([by_mean_tags(cut, collection) for cut in cuts])),
    ):
        first, near = ((places <= most).mean() for most in (1, 5))
        print(f"{name:22}mean rank {places.mean():4.1f}, first {first:.0%}, top five {near:.0%}")
