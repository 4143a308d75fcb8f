"""What every encoder must do, on playlists with planted scenes."""

import numpy as np
import pytest

import engine
from engine import encoders
from engine.library.importing import read_file
from engine.progress import ignore
from engine.settings import ENCODERS, Settings
from tests.tables import scene_of, song, write_table


@pytest.fixture(scope="module", params=ENCODERS)
def fitted(request, trained_once, tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoder") / "saved"
    method, losses = encoders.method(request.param), []
    with engine.Library(trained_once) as library:
        settings = Settings(encoder=request.param, epochs=40).resolved()
        method.fit(library.corpus(), settings, folder, lambda now: losses.append(now.loss))
        yield method.load(folder), library, [loss for loss in losses if loss is not None]


def test_the_loss_falls(fitted):
    losses = fitted[2]
    assert np.mean(losses[-5:]) < losses[0] - 0.1


def test_the_nearest_playlist_is_of_the_same_scene(fitted):
    encoder, library, _ = fitted
    vectors = encoder.encode(library.corpus())[:160]
    scenes = np.array([scene_of(playlist) for playlist in library])[:160]
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert (scenes[(vectors @ vectors.T - np.eye(160)).argmax(axis=1)] == scenes).all()


def test_a_vector_does_not_depend_on_the_other_playlists_asked(fitted):
    encoder, library, _ = fitted
    alone = encoder.encode(library.corpus(np.array([7])))
    assert alone[0] == pytest.approx(encoder.encode(library.corpus())[6], abs=1e-6)


@pytest.mark.parametrize(
    ("row", "scene"),
    [
        (("1", "", song("metal", 3)[0], "Never heard"), "metal"),
        (("1", "Salsa!", "Unheard of", "Never heard"), "salsa"),
        (("1", "Qqq", "Unheard of", "Never heard"), None),
    ],
)
def test_unseen_tracks_are_placed_by_artist_or_name(fitted, tmp_path, row, scene):
    encoder, library, _ = fitted
    [(_, corpus)] = read_file(library, write_table(tmp_path / "new.csv", [row]))
    [vector] = encoder.encode(corpus)
    nearest = list(library)[(encoder.encode(library.corpus()) @ vector).argmax()]
    assert (scene_of(nearest) if vector.any() else None) == scene


def test_a_capped_vocabulary_leaves_no_linked_playlist_out(trained, tmp_path, monkeypatch):
    method = encoders.method("contrastive")
    monkeypatch.setattr(method, "_MOST_NUMBERS", 128)
    method.fit(trained.corpus(), Settings().resolved(), tmp_path / "saved", ignore)
    encoder = method.load(tmp_path / "saved")
    assert len(encoder.keys) < 40
    assert (~encoder.encode(trained.corpus()).any(axis=1)).sum() == 1
