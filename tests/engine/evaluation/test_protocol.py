import numpy as np
import pytest

from engine.evaluation import metrics
from engine.evaluation.splits import Split, split
from engine.features.corpus import Corpus
from engine.ragged import offsets_of


def corpus_of(playlists, names=None):
    entries = np.concatenate(playlists).astype(np.int32)
    names = names or [str(number) for number in range(len(playlists))]
    offsets = offsets_of([len(playlist) for playlist in playlists])
    return Corpus(names, offsets, entries, np.arange(1, 501), np.zeros(500, np.int64))


def test_families_and_duplicates_stay_on_one_side_and_halves_are_disjoint():
    random = np.random.default_rng(0)
    playlists = [random.choice(500, 12, replace=False).repeat(2) for _ in range(200)]
    ids = [f"family{number // 2}@{number}" for number in range(200)]
    corpus = corpus_of([*playlists, playlists[0][::-1], [1, 2, 3]])
    held_out = []
    for fold in range(10):
        held = split(corpus, [*ids, "copy", "short"], fold)
        names = set(map(int, held.hidden.names))
        assert all(name ^ 1 in names for name in names - {200})
        assert (0 in names) == (200 in names)
        assert names.isdisjoint(map(int, held.training.names))
        assert set(np.diff(held.seen.offsets)) == set(np.diff(held.hidden.offsets)) == {6}
        assert metrics.track_matrix(held.seen).multiply(metrics.track_matrix(held.hidden)).nnz == 0
        held_out += names
    assert sorted(held_out) == list(range(201))


def test_scores_match_a_worked_example():
    training = corpus_of([[0, 1, 2, 3], [9]], ["Blue jazz", "Metal"])
    hidden = corpus_of([[0], [9, 8, 7, 6], [5]], ["jazz", "pop", "pop"])
    held = Split(training, hidden, hidden, np.array([4, 4, 7]))
    found = np.array([[0, 1], [1, -1], [0, 1]])
    overlap = metrics.overlap(held, found)
    assert overlap == pytest.approx([0.25, 0.25, 0])
    assert metrics.per_family(held, overlap) == pytest.approx([0.25, 0])
    assert metrics.name_agreement(held, found) == pytest.approx([0.5, 0, 0])
