"""Floors on Extend's NDCG and on the neighbours' overlap@10, on simulated held-out playlists.

The scenes overlap, most tracks are rare, and playlists differ in how often they repeat an artist,
so each signal of the two rankings adds to a score. A floor lies a little below what several
training seeds reach. These figures guard against regressions, and say nothing about real music.
"""

import numpy as np
import pytest

import engine
from engine.evaluation.metrics import CUTOFF, continuation
from tests.tables import write_table

SCENES, ARTISTS_PER_SCENE, TRACKS_PER_ARTIST = 12, 60, 12
ARTISTS = SCENES * ARTISTS_PER_SCENE
TRAINING, QUERIES = 1500, 100
KINDS = ("fan", "radio")


def simulate(random, kind):
    """Track numbers. A fan's playlist returns to its artists, and a radio show never does."""
    scene_of, rank = np.divmod(np.arange(ARTISTS), ARTISTS_PER_SCENE)
    home, second = random.integers(SCENES, size=2)
    taste = (0.02 + (scene_of == home) + 0.4 * (scene_of == second)) / (rank + 2)
    length = random.integers(10, 41)
    count = length if kind == "radio" else length // 2
    artists = random.choice(ARTISTS, count, replace=False, p=taste / taste.sum())
    artists = np.append(artists, random.choice(artists, length - count))
    hits = 1 / np.arange(1, TRACKS_PER_ARTIST + 1)
    songs = random.choice(TRACKS_PER_ARTIST, length, p=hits / hits.sum())
    return random.permutation(np.unique(artists * TRACKS_PER_ARTIST + songs))


def table(file, playlists):
    rows = [
        (number, "", f"Artist {track // TRACKS_PER_ARTIST}", f"Song {track}")
        for number, tracks in enumerate(playlists)
        for track in tracks
    ]
    return write_table(file, rows)


@pytest.fixture(scope="module")
def training():
    random = np.random.default_rng(0)
    return [simulate(random, KINDS[number % 2]) for number in range(TRAINING)]


@pytest.fixture(scope="module")
def atlas(training, tmp_path_factory):
    folder = tmp_path_factory.mktemp("floors")
    with engine.Library(folder / "library") as library:
        engine.import_files(library, table(folder / "training.csv", training))
        engine.train(library, engine.Settings(layout_steps=50))
        yield engine.open_atlas(library)


def held_out(scenario, training, count=QUERIES):
    """The seen parts and the hidden parts of new playlists."""
    random = np.random.default_rng(1)

    def query():
        tracks = simulate(random, scenario if scenario in KINDS else "radio")
        if scenario == "borrowed":  # Half of it comes from a playlist of the library.
            borrowed = training[random.integers(TRAINING)]
            tracks = random.permutation(np.union1d(tracks[::2], borrowed[::2]))
        if scenario == "obscure artist":  # Among a radio show's tracks, several by one of them.
            artist = random.integers(SCENES) * ARTISTS_PER_SCENE + random.integers(30, 60)
            own = artist * TRACKS_PER_ARTIST + np.arange(6)
            tracks = random.permutation(np.union1d(tracks, own))
        return np.split(tracks, [1 if scenario == "one track" else len(tracks) // 2])

    return zip(*(query() for _ in range(count)), strict=True)


@pytest.mark.parametrize(
    ("scenario", "floor"),
    [
        ("fan", 0.335), ("radio", 0.238), ("borrowed", 0.375), ("obscure artist", 0.214),
        ("one track", 0.19),
    ],
)  # fmt: skip
def test_extend_reaches_its_ndcg(atlas, training, tmp_path, scenario, floor):
    seen, hidden = held_out(scenario, training)
    seeds = engine.Seed.in_file(atlas.library, table(tmp_path / "seen.csv", seen))
    scores = []
    for (_, seed), wanted in zip(seeds, hidden, strict=True):
        found = engine.extend(atlas, seed, CUTOFF, plain=True)
        ranked = np.array([int(each.track.title.split()[1]) for each in found])
        scores.append(continuation(ranked, wanted).ndcg)
    assert np.mean(scores) > floor


def test_neighbours_reach_their_overlap(atlas, training, tmp_path):
    seen, hidden = held_out("radio", training, 3 * QUERIES)
    answers = atlas.model.neighbours_of_file(table(tmp_path / "seen.csv", seen), k=10)
    total = 0
    for (_, neighbours), wanted in zip(answers, hidden, strict=True):
        for tracks in (training[int(each.playlist.source_id)] for each in neighbours):
            total += np.isin(wanted, tracks).sum() / (len(wanted) * len(tracks)) ** 0.5
    assert total / (10 * len(hidden)) > 0.033
