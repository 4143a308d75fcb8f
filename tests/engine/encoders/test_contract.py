"""What every encoder must do, on playlists with planted scenes."""

import shutil
import zipfile
from dataclasses import replace

import numpy as np
import pytest

import engine
from engine.encoders.registry import ENCODERS, why_unavailable
from engine.features.bags import FeatureKind
from engine.library.importer.files import read_file
from engine.settings import Settings
from tests.tables import scene_of, song, write_table

BAGS = ("contrastive", "weave")


@pytest.fixture(scope="module", params=ENCODERS)
def fitted(request, trained_once, tmp_path_factory):
    if reason := why_unavailable(request.param):
        pytest.skip(reason)
    losses = []
    with engine.Library(
        shutil.copytree(trained_once, tmp_path_factory.mktemp("fitted") / "l")
    ) as library:
        epochs = 6 if "layers" in ENCODERS[request.param].settings else 40
        settings = Settings(encoder=request.param, dimensions=48, epochs=epochs)
        model = engine.train(library, settings, lambda now: losses.append(now.loss))
        yield model, library, [loss for loss in losses if loss is not None]


def encoded(model, folder, rows):
    [(_, corpus)] = read_file(model.library, write_table(folder / "new.csv", rows))
    return model.encoder.encode(corpus)


def test_the_loss_falls(fitted):
    losses = fitted[2]
    assert np.mean(losses[-5:]) < losses[0] - 0.1


def test_the_nearest_playlist_is_of_the_same_scene(fitted):
    model, library, _ = fitted
    vectors = model.vectors[:160]
    scenes = np.array([scene_of(playlist) for playlist in library])[:160]
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert (scenes[(vectors @ vectors.T - np.eye(160)).argmax(axis=1)] == scenes).mean() > 0.97
    assert not model.vectors_of(np.array([library.find("Zzyzx").id])).any()


def test_it_gives_neighbours_regions_and_answers(fitted):
    model, library, _ = fitted
    atlas = engine.open_atlas(library)
    assert {scene_of(near.playlist) for near in model.neighbours(library.find("metal 3"))} == {
        "metal"
    }
    assert any("Latin" in region.name for region in atlas.sheet.regions)
    for query in ('like:"salsa 5"', "salsa evening"):
        assert {scene_of(match.playlist) for match in engine.ask(atlas, query, k=10).matches} == {
            "salsa"
        }


def test_a_vector_does_not_depend_on_the_other_playlists_asked(fitted, tmp_path):
    model, library, _ = fitted
    alone = model.encoder.encode(library.corpus(np.array([7])))
    assert alone[0] == pytest.approx(model.vectors[6], abs=1e-5)
    short, long = ([(n, "", *song("jazz", t % 80)) for t in range(n)] for n in (3, 5000))
    both = encoded(model, tmp_path, long + short)
    assert both[1] == pytest.approx(encoded(model, tmp_path, short)[0], abs=1e-5)
    assert scene_of(list(library)[(model.vectors @ both[0]).argmax()]) == "jazz"


def test_only_those_that_read_order_feel_it(fitted, tmp_path):
    model, songs = fitted[0], [song(scene, n) for scene in ("jazz", "metal") for n in range(4)]
    rows = [("a", "", *each) for each in songs] + [
        ("b", "", *each) for each in songs[::2] + songs[1::2]
    ]
    first, second = encoded(model, tmp_path, rows)
    assert (
        np.allclose(first, second, atol=1e-4) != ENCODERS[model.info.settings.encoder].reads_order
    )


def test_unseen_tracks_are_placed_by_artist_or_name_if_the_encoder_knows_those(fitted, tmp_path):
    model, library, _ = fitted
    rows = [
        ("1", "", song("metal", 3)[0], "Never heard"),
        ("2", "Salsa!", "Nobody2", "New"),
        ("3", "Qqq", "Nobody2", "New"),
    ]
    scenes = [
        scene_of(list(library)[(model.vectors @ vector).argmax()]) if vector.any() else None
        for vector in encoded(model, tmp_path, rows)
    ]
    assert scenes == (
        ["metal", "salsa", None] if model.info.settings.encoder in BAGS else [None] * 3
    )


def test_it_moves_to_a_library_that_numbers_tracks_differently(fitted, library, add, tmp_path):
    model, home, _ = fitted
    engine.export_model(model, tmp_path / "model.zip")
    playlists = list(home)[:160:4][::-1]
    add(
        [
            (p.source_id, p.name, t.artist.upper(), t.title)
            for p in playlists
            for t in home.tracks(p)
        ]
    )
    moved = engine.import_model(library, tmp_path / "model.zip")
    nameless = replace(home.corpus(), names=[""] * len(home)).take([p.id - 1 for p in playlists])
    assert moved.vectors == pytest.approx(model.encoder.encode(nameless), abs=1e-5)
    assert moved.info.imported


def test_its_export_holds_no_word_of_a_playlists_name(fitted, tmp_path):
    model, library, _ = fitted
    keys = library.corpus().bags.keys
    words = keys[FeatureKind.WORD.among(keys)]
    assert np.isin(words, model.encoder.keys).any() == (model.info.settings.encoder in BAGS)
    engine.export_model(model, tmp_path / "model.zip")
    with zipfile.ZipFile(tmp_path / "model.zip") as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    assert not any(word.tobytes() in content for word in words)


def test_a_track_vector_is_that_of_a_playlist_of_the_track_alone(fitted, tmp_path):
    model, library, _ = fitted
    ids, vectors = model.track_vectors()
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert library.tracks(library.find("Zzyzx"))[0].id not in ids
    track = next(t for t in library.tracks(library.find("jazz 3")) if t.id in ids)
    [(_, corpus)] = read_file(
        library, write_table(tmp_path / "one.csv", [(1, "", track.artist, track.title)])
    )
    alone = model.encoder.encode(replace(corpus, names=[""]))[0]
    assert vectors[np.searchsorted(ids, track.id)] == pytest.approx(alone, abs=1e-5)
