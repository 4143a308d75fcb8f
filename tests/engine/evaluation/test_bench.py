"""Each task, on encoders that are known to hold its answer, or known not to."""

import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import engine
from engine.evaluation import metrics
from engine.evaluation.order_tasks import BIGRAM, rearrangement
from engine.evaluation.probes import Samples, run_probe
from engine.evaluation.scores import SHUFFLES, mean_and_margin
from engine.evaluation.splits import Split
from engine.features.corpus import Corpus
from engine.ragged import offsets_of
from tests.tables import write_table

TAGS = ["rock", "blues", "techno", "salsa", "jazz", "reggae", "metal", "country"]
SONGS = 90


@pytest.fixture(scope="module")
def atlas(tmp_path_factory):
    """Playlists rise by song number. Half keep to one genre, and the rest mix two to eight."""
    chance, rows, folder = random.Random(0), [], tmp_path_factory.mktemp("bench")
    for number in range(900):
        tags = chance.sample(TAGS, 1 if number % 2 else chance.randint(2, 8))
        for song in sorted(chance.sample(range(SONGS), chance.choice([10, 14, 18, 22]))):
            tag = chance.choice(tags)
            rows.append((number, len(rows), f"{tag} band {song % 15}", f"{tag} song {song}", tag))
    with engine.Library(folder / "library") as library:
        header = ["playlist_id", "position", "artist", "title", "genre"]
        engine.import_files(library, write_table(folder / "t.csv", rows, header))
        engine.train(library, engine.Settings(preset="quick"))
        yield engine.open_atlas(library)


def by_title(card):
    return {score.title: score for score in card.scores}


@pytest.fixture(scope="module")
def noise(atlas):
    chance = np.random.default_rng(0)
    encode = lambda corpus: chance.standard_normal((len(corpus), 8), np.float32)  # noqa: E731
    return by_title(engine.Bench(atlas).score_encoder("noise", encode))


@pytest.fixture(scope="module")
def weave(atlas):
    return by_title(
        engine.Bench(atlas).score_settings(engine.Settings(encoder="weave", dimensions=48))
    )


def test_noise_scores_no_better_than_chance(noise):
    set_tasks = [score for score in noise.values() if score.value is not None]
    assert len(set_tasks) >= 36
    assert [s.title for s in set_tasks if s.value > s.chance + 2 * s.margin + 0.01] == []


@pytest.mark.parametrize(
    "title",
    [
        "Genre", "Genre, by tags", "Genre diversity", "Genre switch", "Track genre", "Length",
        "Semantic pairs, length-matched", "Block shuffle, paired, 100%", "Reversal, unpaired, 100%",
        "Neighbours, overlap@10", "Continuation, NDCG", "Continuation, R-precision",
    ],
)  # fmt: skip
def test_an_encoder_that_holds_the_answer_scores_well_above_chance(weave, title):
    score = weave[title]
    assert score.value > score.chance + 2 * score.margin + 0.01
    assert score.samples >= 50


def test_a_task_without_data_says_so_and_a_handed_length_is_owned_up_to(weave):
    for title in ("Genre, by the file's column", "Neighbours, name words"):
        assert weave[title].value is None and weave[title].note
    assert "handed the length" in weave["Length"].note


@pytest.mark.slow
def test_a_bag_knows_songs_but_not_order_and_length_gives_away_only_unmatched_pairs(atlas):
    bench = engine.Bench(atlas, hold_out=False)
    bag = by_title(bench.score_baseline(256))
    assert bag["Song content"].value > 5 * bag["Song content"].chance
    assert bag["Reversal, paired, 100%"].value == pytest.approx(0.5, abs=0.01)
    assert bag["Neighbours, overlap@10"].value is None
    ruler = by_title(
        bench.score_encoder(
            "ruler", lambda c: np.log(np.diff(c.offsets), dtype=np.float32)[:, None]
        )
    )
    assert ruler["Semantic pairs"].value > 0.8
    assert ruler["Semantic pairs, length-matched"].value == pytest.approx(0.5)


def test_nothing_that_is_scored_is_trained_on_and_unordered_sources_are_left_out(atlas):
    atlas.library.set_ordered(1, False)
    bench, asked = engine.Bench(atlas), []
    atlas.library.set_ordered(1, True)
    card = by_title(
        bench.score_encoder("spy", lambda c: asked.append(c) or np.ones((len(c), 2), np.float32))
    )

    def contents(corpus):
        return {
            tuple(each) for each in np.split(corpus.track_of[corpus.entries], corpus.offsets[1:-1])
        }

    assert len(bench.training) + len(asked[0]) == 900
    assert contents(bench.training).isdisjoint(contents(asked[0]))
    assert (card[BIGRAM].value, card["Genre switch"].value) == (None, None)


@pytest.mark.parametrize("ending", ["npy", "parquet"])
def test_vectors_from_a_file(atlas, tmp_path, ending):
    engine.save_map(atlas.model, tmp_path / f"v.{ending}", vectors=True)
    card = by_title(engine.Bench(atlas).score_file(tmp_path / f"v.{ending}"))
    assert card["Genre"].value > 0.9
    assert "needs an encoder" in card[BIGRAM].note
    np.save(tmp_path / "short.npy", np.ones((5, 3)))
    with pytest.raises(engine.PlayscapeError, match="each of 900 playlists"):
        engine.Bench(atlas).score_file(tmp_path / "short.npy")


def test_a_probe_cannot_score_by_knowing_a_family():
    chance = np.random.default_rng(0)
    family = np.repeat(np.arange(60), 10)
    features, labels = (
        chance.standard_normal((60, 80), np.float32)[family],
        chance.integers(2, size=60)[family],
    )
    assert run_probe("leaky", lambda: Samples(features, labels, np.arange(600))).value > 0.95
    honest = run_probe("honest", lambda: Samples(features, labels, family))
    assert honest.value < 0.7 and honest.margin > 0.1


def test_the_interval_is_the_textbook_one_for_independent_samples():
    values = np.random.default_rng(0).random(200)
    assert mean_and_margin(values, np.arange(200))[1] == pytest.approx(
        1.96 * values.std(ddof=1) / 200**0.5
    )


@given(
    st.integers(8, 60), st.sampled_from([BIGRAM, *SHUFFLES]), st.floats(0, 1), st.integers(0, 99)
)
def test_a_rearrangement_moves_some_tracks_and_no_more_than_asked(length, kind, proportion, seed):
    order = rearrangement(length, kind, proportion, np.random.default_rng(seed))
    moved, most = (
        np.flatnonzero(order != np.arange(length)),
        2 if kind == BIGRAM else max(2, round(proportion * length)),
    )
    assert sorted(order) == list(range(length))
    assert 2 <= len(moved) <= most
    assert kind == "Scattered shuffle" or np.ptp(moved) < most


def test_ndcg_by_hand():
    def corpus(*playlists):
        tracks = np.arange(7)
        return Corpus(
            [""] * len(playlists),
            offsets_of(list(map(len, playlists))),
            np.concatenate(playlists),
            tracks,
            tracks * 0,
        )

    split = Split(corpus([1, 2, 3], [1, 3, 4]), corpus([1]), corpus([4, 6]), np.zeros(1))
    # The votes rank 3, 2 and 4, so the one hit is third.
    found = metrics.knn_continuation(split, np.array([[0, 1]]), np.array([[0.9, 0.5]], np.float32))
    assert found[0] == pytest.approx([(1 / np.log2(4)) / (1 + 1 / np.log2(3)), 0, 0])
