"""Runs the scripts of docs/research.md as they are printed, on simulated playlists and sounds."""

import re
import shutil

import numpy as np
import polars as pl
import pytest

import engine
from engine.evaluation.custom_encoders import corpus_encoder
from engine.evaluation.scores import CLICKS
from tests.engine.audio.test_given_levels import analyse
from tests.music import RATE, write_music
from tests.tables import planted_rows, scene_of, write_table


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("research")
    with engine.Library(folder / "library") as library:
        engine.import_files(library, write_table(folder / "t.csv", planted_rows(each=60)))
        library.set_ordered(1, False)  # The order tasks are most of a scorecard's time.
        engine.train(library, engine.Settings(preset="quick"))
    return library.folder


@pytest.fixture
def library(built, tmp_path):
    with engine.Library(shutil.copytree(built, tmp_path / "my-library")) as opened:
        yield opened


@pytest.fixture
def run(library, pytestconfig, tmp_path, monkeypatch):
    """Runs the script under a heading, and returns its variables."""
    monkeypatch.chdir(tmp_path)
    page = (pytestconfig.rootpath / "docs/research.md").read_text("utf-8")

    def run_script(heading):
        script = re.search(rf"## {heading}\n.*?```python\n(.*?)```", page, re.DOTALL)[1]
        exec(script, variables := {"__name__": "__main__"})
        return variables

    return run_script


def test_an_own_encoder_gets_every_task(run):
    result = run("Score your own encoder")
    card, titles = result["card"], [score.title for score in result["baseline"].scores]
    assert (card.label, [score.title for score in card.scores]) == ("Lsa (held out)", titles)
    for title in ("Neighbours, overlap@10", "Continuation, NDCG", "Continuation, R-precision"):
        assert card.score(title).value > card.score(title).chance + card.score(title).margin
    clicks = card.score(CLICKS)
    assert clicks.value < clicks.chance
    assert str(clicks).startswith(f"{clicks.value:.1f} ±")


def test_own_vectors_become_a_model(run, library):
    result = run("Make a map of your own vectors")
    vectors = result["vectors"] / np.linalg.norm(result["vectors"], axis=1, keepdims=True)
    assert engine.open_model(library).vectors == pytest.approx(vectors, abs=1e-5)
    assert result["xy"].shape == (240, 2)
    assert [scene_of(each.playlist) for each in result["neighbours"]] == ["jazz"] * 5
    card = engine.Bench(engine.open_atlas(library)).score_model(engine.open_model(library))
    assert card.label == "2. SVD of counts (as given)"


def test_vectors_segments_and_tags_come_as_arrays(run, library, tmp_path):
    noise = np.random.default_rng(0).uniform(-0.1, 0.1, RATE)
    file = write_music(tmp_path / "music/1.flac", noise, artist="Blue Band 1", title="Blue Song 1")
    analyse(library, [file])
    result = run("Track vectors, segments and tags")
    tracks, vectors, index = result["tracks"], result["vectors"], result["index"]
    assert [track.id for track in tracks] == result["ids"].tolist()
    assert tracks[index].title == "Blue Song 1"
    assert tracks[np.argsort(vectors @ vectors[index])[-2]].title.startswith("Blue")
    assert result["boundaries"].tolist() == [0, 100, 200]
    assert result["tags"].shape == (2, len(engine.TAGS))


@pytest.mark.slow
def test_a_sweep_varies_with_the_seed_and_repeats_with_the_same_one(run, library):
    pytest.importorskip("gensim")
    result = run("Sweep seeds and dimensions")
    ndcg = pl.read_csv("sweep.csv").filter(task="Continuation, NDCG")
    assert ndcg["dimensions"].to_list() == [16, 64]
    assert (ndcg["deviation"] > 0).all()
    again = engine.Bench(engine.open_atlas(library)).score_settings(result["settings"]).scores
    assert [score.value for score in again] == [row[-1] for row in result["rows"][-len(again) :]]


def test_an_own_encoder_is_fitted_on_nothing_that_it_is_scored_on(library):
    class Recorder:
        def fit(self, playlists):
            self.fitted, self.encoded = playlists, []

        def encode(self, playlists):
            self.encoded.append(playlists)
            return [[1, 2]] * len(playlists)

    engine.Bench(engine.open_atlas(library)).score(recorder := Recorder())
    fitted, scored = recorder.fitted, recorder.encoded[0]
    assert len(fitted) + len(scored) == 240
    assert set(map(tuple, fitted.sequences())).isdisjoint(map(tuple, scored.sequences()))
    assert set(scored.names) == {""}
    assert len({each.matrix().shape[1] for each in (fitted, *recorder.encoded)}) == 1


def test_the_arrays_of_a_worked_example():
    offsets, tracks = np.array([0, 4, 4, 5]), np.array([2, 0, 1, 2, 3])
    playlists = engine.PlaylistArrays(["a", "b", "c"], offsets, tracks, tracks * 0, 4)
    assert playlists.matrix().toarray().tolist() == [[0, 1, 2, 0], [0] * 4, [0, 0, 0, 1]]
    assert [each.tolist() for each in playlists.sequences()] == [[2, 0, 1, 2], [], [3]]


def test_a_function_s_vectors_are_scaled_in_a_copy(library):
    own = np.tile(np.float32([3, 4]), (240, 1))
    assert corpus_encoder(lambda _: own, 1)(library.corpus())[0] == pytest.approx([0.6, 0.8])
    assert own[0].tolist() == [3, 4]


@pytest.mark.parametrize(
    ("encoder", "cause"),
    [
        (lambda p: np.ones((3, 2)), "one row for each"),
        (lambda p: np.full((len(p), 2), np.nan), "not finite"),
        (lambda p: p.matrix(), "dense array"),
        (lambda p: np.ones((len(p), len(p))), "same number of dimensions"),
        (object(), "fit and encode"),
    ],
)
def test_a_bad_encoder_is_told_its_fault(library, encoder, cause):
    with pytest.raises(engine.PlayscapeError, match=cause):
        engine.Bench(engine.open_atlas(library)).score(encoder)
