import numpy as np
import pytest

import engine
from engine.model.model import pending_training
from engine.training.pipeline import model_from_vectors
from tests.tables import scene_of, song


def test_given_vectors_become_a_model_that_also_places_other_playlists(trained, tmp_path):
    playlists = list(trained)[:160]
    names, scenes = np.unique([scene_of(p) for p in playlists], return_inverse=True)
    noise = np.random.default_rng(0).normal(0, 0.1, (160, 12))
    ids, vectors = np.array([p.id for p in playlists]), 7 * (np.eye(12)[scenes] + noise)
    given = np.random.default_rng(0).permutation(160)[:120]
    model_from_vectors(trained, ids[given], vectors[given], "Mine")

    model = engine.open_model(trained)
    assert model.info.name == "Mine"
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    assert model.vectors_of(ids[given]) == pytest.approx(unit[given], abs=1e-6)
    assert (model.vectors_of(ids).argmax(axis=1) == scenes).all()
    assert {scene_of(n.playlist) for n in model.neighbours(trained.find("metal 3"))} == {"metal"}
    assert any("Latin" in region.name for region in engine.open_atlas(trained).sheet.regions)

    tracks, track_vectors = model.track_vectors()
    jazz = np.isin(tracks, [t.id for t in trained.tracks(trained.find("jazz 3"))])
    assert names[track_vectors[jazz].mean(axis=0).argmax()] == "jazz"
    engine.import_text(trained, "\n".join(" - ".join(song("salsa", n)) for n in range(9)), "New")
    assert names[model.vectors[-1].argmax()] == "salsa"

    engine.export_model(model, tmp_path / "mine.zip")
    imported = engine.import_model(trained, tmp_path / "mine.zip")
    assert names[imported.vectors[-1].argmax()] == "salsa"
    with pytest.raises(engine.PlayscapeError, match="cannot be trained again"):
        engine.train(trained, model.info.settings)


def test_playlists_may_share_nothing_and_a_growing_library_keeps_the_model(library, add):
    add([(n, "", f"Band {n}", "Song") for n in range(4)])
    model = model_from_vectors(library, library.ids(), np.eye(4, 8))
    assert model.vectors == pytest.approx(np.eye(4, 8))
    assert model.track_vectors()[1].shape == (0, 8)
    add([(n, "", "Band 2", f"Song {n}") for n in range(4, 9)])
    assert pending_training(library) is None
    assert model.vectors[-1] == pytest.approx(np.eye(8)[2])


@pytest.mark.parametrize(
    ("ids", "vectors", "cause"),
    [
        ([1, 1], np.ones((2, 8)), "without repeats"),
        ([1, 2], np.ones((3, 8)), "one row for each"),
        ([1, 2], np.full((2, 8), np.nan), "finite"),
        ([1, 2], np.ones((2, 2)), "Dimensions must be from 8"),
        ([1, 9999], np.ones((2, 8)), "No playlist has the id 9999"),
    ],
)
def test_bad_vectors_are_refused_and_leave_no_model(trained, ids, vectors, cause):
    with pytest.raises(engine.PlayscapeError, match=cause):
        model_from_vectors(trained, ids, vectors)
    assert len(engine.models(trained)) == 1
