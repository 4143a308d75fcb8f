import numpy as np
import pytest

from engine.arrays import to_unit_length
from engine.evaluation.metrics import neighbour_preservation
from engine.model import index, tsne
from engine.model.index import Index, nearest_graph
from engine.model.layout import lay_out


def clustered(count, clusters=20):
    random = np.random.default_rng(0)
    centres = random.normal(size=(clusters, 32))
    noise = random.normal(size=(count, 4)) @ random.normal(size=(4, 32))
    return to_unit_length((centres[np.arange(count) % clusters] + 0.2 * noise).astype(np.float32))


@pytest.mark.parametrize(("count", "spread"), [(6, 1), (800, 0.01), (800, 4)])
def test_the_grid_agrees_with_the_sum_over_all_pairs(count, spread):
    xy = np.random.default_rng(0).normal(0, spread, (count, 2)).astype(np.float32)
    apart = xy[:, None] - xy
    q = 1 / (1 + (apart**2).sum(axis=2))
    exact = (q[..., None] ** 2 * apart).sum(axis=1) / (q.sum() - count)
    assert np.linalg.norm(tsne.repulsion(xy) - exact) < 0.05 * np.linalg.norm(exact)


def test_the_map_keeps_neighbours_with_any_number_of_threads(monkeypatch):
    vectors = clustered(2000)
    xy = lay_out(vectors, 250, seed=0)
    assert neighbour_preservation(vectors, xy, 15) > 0.45
    assert neighbour_preservation(vectors, xy, 99) > 0.95
    assert np.hypot(*xy.T).max() == pytest.approx(1)
    monkeypatch.setattr(tsne, "_THREADS", 5)
    assert (lay_out(vectors, 250, seed=0) == xy).all()


def test_the_approximate_index_finds_the_true_neighbours_after_saving():
    vectors = clustered(6000)
    approximate = Index.unpack(vectors, Index.build(vectors, 0, exact_up_to=100).pack())
    queries = vectors[1:600:3]
    truly = np.argsort(-queries @ vectors.T)[:, :10]
    found = approximate.search(queries, 10)[0]
    assert len(approximate.pack()) > 0
    assert np.mean([len(set(a) & set(b)) for a, b in zip(truly, found, strict=True)]) >= 9.8


def test_the_approximate_graph_agrees_with_the_exact_one(monkeypatch):
    vectors = clustered(3000)
    exact = nearest_graph(vectors, 5, 0)
    monkeypatch.setattr(index, "_EXACT_GRAPH_UP_TO", 0)
    assert (nearest_graph(vectors, 5, 0) == exact).mean() > 0.95
    assert (exact != np.arange(3000)[:, None]).all()
