import subprocess
import sys

import numpy as np
import pytest

import engine
from engine.model import folders
from tests.tables import scene_of, song, write_table


def place(model, playlist):
    return model.xy[np.searchsorted(model.ids, playlist.id)]


def test_neighbours_are_of_the_same_scene_and_ranked(trained):
    model = engine.open_model(trained)
    for playlist in list(trained)[:160:7]:
        neighbours = model.neighbours(playlist)
        scores = [near.score for near in neighbours]
        assert {scene_of(near.playlist) for near in neighbours} == {scene_of(playlist)}
        assert playlist not in [near.playlist for near in neighbours]
        assert len(scores) == 10
        assert scores == sorted(scores, reverse=True)


def test_every_playlist_is_on_the_map_and_scenes_lie_apart(trained):
    model = engine.open_model(trained)
    assert model.ids.tolist() == [playlist.id for playlist in trained]
    xy = model.xy[:160]
    nearest = (np.linalg.norm(xy[:, None] - xy, axis=2) + 9 * np.eye(160)).argmin(axis=1)
    assert (nearest // 40 == np.arange(160) // 40).all()
    assert np.isfinite(model.xy).all()


def test_a_one_track_playlist_has_neighbours_and_a_loner_has_none(trained):
    model, loner = engine.open_model(trained), trained.find("Zzyzx")
    assert scene_of(model.neighbours(trained.find("jazz-short"))[0].playlist) == "jazz"
    assert model.neighbours(loner) == []
    assert np.hypot(*place(model, loner)) > 1
    assert loner not in [near.playlist for near in model.neighbours(1, k=1000)]


def test_a_later_playlist_is_placed_without_retraining(trained, tmp_path):
    model = engine.open_model(trained)
    before = model.xy.copy()
    rows = [("salsa-new", "New", *song("salsa", n)) for n in range(8)]
    engine.import_files(trained, write_table(tmp_path / "new.csv", rows))
    new = trained.find("New")
    assert new.id not in engine.open_model(trained, follow=False)

    neighbours = model.neighbours(new)
    assert {scene_of(near.playlist) for near in neighbours} == {"salsa"}
    assert new in [near.playlist for near in model.neighbours(neighbours[0].playlist, 40)]
    closest = np.linalg.norm(before - place(model, new), axis=1).argmin()
    assert scene_of(list(trained)[closest]) == "salsa"
    assert (model.xy[:-1] == before).all()
    assert (engine.open_model(trained, follow=False).xy == model.xy).all()


def test_a_changed_playlist_moves_and_appears_once(trained, tmp_path):
    id = "37i9dQZF1DXcBWIGoYBM5M"
    own = (id, "M", "Only", "Here")
    engine.import_files(
        trained, write_table(tmp_path / "a.csv", [(id, "M", *song("jazz", 1)), own])
    )
    model = engine.train(trained)
    engine.import_files(
        trained, write_table(tmp_path / "b.csv", [(id, "M", *song("metal", 1)), own])
    )
    moved = trained.find("M")
    assert len(model.ids) == len(model.xy) == len(trained)
    assert {scene_of(near.playlist) for near in model.neighbours(moved)} == {"metal"}
    assert moved not in [near.playlist for near in model.neighbours(trained.find("jazz-short"))]


def test_newcomers_link_through_tracks_too_rare_to_learn(trained, tmp_path):
    rows = [
        ("a", "Friend", "Nobody", "Unheard 1"),
        ("b", "Pair", "Fresh", "Only ours"),
        ("c", "Mate", "Fresh", "Only ours"),
        ("d", "Third", "Fresh", "Only ours"),
    ]
    engine.import_files(trained, write_table(tmp_path / "new.csv", rows))
    model = engine.open_model(trained)
    expected = {"Friend": {"Zzyzx"}, "Zzyzx": {"Friend"}, "Third": {"Pair", "Mate"}}
    for name, others in expected.items():
        assert {near.playlist.name for near in model.neighbours(trained.find(name))} == others
    assert np.ptp(model.xy[-3:], axis=0).max() < 0.05


def test_a_file_is_answered_and_not_stored_and_a_twin_comes_first(trained, tmp_path):
    original = trained.find("metal 3")
    rows = [("q", original.name, t.artist, t.title) for t in trained.tracks(original)]
    before = list(trained.db.iterdump())
    [(query, found)] = engine.open_model(trained).neighbours_of_file(
        write_table(tmp_path / "q.csv", rows), k=3
    )
    assert (query.id, query.source_id, len(found)) == (None, "q", 3)
    assert (found[0].playlist, found[0].score) == (original, pytest.approx(1))
    assert list(trained.db.iterdump()) == before


def test_bare_ids_in_a_file_need_their_source(library, add, tmp_path):
    header = ["playlist_id", "track_id"]
    add([(1, 1), (1, 2), (2, 1), (2, 2), (2, 3)], header, name="corpus.csv")
    model = engine.train(library)
    query = write_table(tmp_path / "query.csv", [(9, 2), (9, 3)], header)
    assert model.neighbours_of_file(query)[0][1] == []
    assert model.neighbours_of_file(query, source=1)[0][1][0].playlist.id == 2
    assert model.neighbours_of_file(tmp_path / "corpus.csv")[0][1][0].playlist.id == 1


def test_five_playlists_make_a_sensible_map(library, add):
    songs = {"a": "123", "b": "234", "c": "567", "d": "678", "e": "9"}
    add([(id, "", f"Artist {n}", f"Song {n}") for id, held in songs.items() for n in held])
    model = engine.train(library)
    found = [[near.playlist.source_id for near in model.neighbours(id)] for id in range(1, 6)]
    assert found == [["b"], ["a"], ["d"], ["c"], []]
    apart = np.linalg.norm(model.xy[:, None] - model.xy, axis=2)
    assert 0.05 < apart[0, 1] < apart[0, 2:].min()
    assert 0.05 < apart[2, 3] < apart[2, [0, 1, 4]].min()


@pytest.mark.parametrize("songs", [["1"], ["1", "2"], ["12", "12"], ["1"] * 50])
def test_degenerate_libraries_train(library, add, songs):
    add([(id, "", f"Artist {n}", f"Song {n}") for id, held in enumerate(songs) for n in held])
    model = engine.train(library)
    assert len(np.unique(model.xy, axis=0)) == len(songs)
    assert np.abs(model.xy).max() < 1.15
    assert len(model.neighbours(1, 100)) == songs.count(songs[0]) - 1


def test_the_same_seed_gives_the_same_map_and_models_live_side_by_side(trained):
    first = engine.open_model(trained)
    previews = []
    again = engine.train(trained, report=lambda now: previews.append(now.preview), previews=True)
    other = engine.train(trained, engine.Settings(seed=1, name="Other"))
    assert any(previews)
    assert (again.xy == first.xy).all()
    assert (other.xy != first.xy).any()
    assert [info.id for info in engine.models(trained)] == [1, 2, 3]
    assert engine.open_model(trained).info.name == "Other"
    engine.use_model(trained, 1)
    assert engine.open_model(trained).info.id == 1


@pytest.mark.parametrize("stage", ["Learning", "Laying out", "Saving"])
def test_cancelled_training_leaves_no_trace(trained, stage):
    def cancel(progress):
        if progress.stage.startswith(stage):
            raise KeyboardInterrupt

    before = sorted(trained.folder.glob("models/**/*.*"))
    with pytest.raises(KeyboardInterrupt):
        engine.train(trained, report=cancel)
    assert sorted(trained.folder.glob("models/**/*.*")) == before
    assert folders.current(trained) == 1


@pytest.mark.parametrize("file", ["model.json", "trained/xy.npy", "encoder/table.npy"])
def test_a_damaged_model_asks_for_training(trained, file):
    damaged = trained.folder / "models" / "1" / file
    damaged.write_bytes(damaged.read_bytes()[:150])
    with pytest.raises(engine.PlayscapeError, match=r"damaged.*Train again"):
        engine.open_model(trained)


def test_training_and_asking_never_import_torch_here(trained):
    script = """if True:
        import sys, engine
        engine.train(engine.Library(sys.argv[1])).neighbours(1)
        sys.exit(bool({"torch", "gensim", "PySide6"} & set(sys.modules)))"""
    assert subprocess.run([sys.executable, "-c", script, trained.folder]).returncode == 0
