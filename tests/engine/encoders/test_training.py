import sys

import numpy as np
import pytest

import engine
from engine.encoders import registry
from engine.encoders.contrastive import encoder as contrastive
from engine.features.filters import apply_filters
from engine.progress import ignore_progress
from engine.settings import Settings
from engine.training.estimates import LibrarySize, estimate

needs_gensim = pytest.mark.skipif(bool(registry.why_unavailable("bow")), reason="needs gensim")


class StopError(Exception):
    pass


def test_a_capped_vocabulary_leaves_no_linked_playlist_out(trained, tmp_path, monkeypatch):
    monkeypatch.setattr(contrastive, "MAX_TABLE_FLOATS", 128)
    contrastive.fit(trained.corpus(), Settings().resolved(), tmp_path / "saved", ignore_progress)
    encoder = contrastive.load(tmp_path / "saved")
    assert len(encoder.keys) < 40
    assert (~encoder.encode(trained.corpus()).any(axis=1)).sum() == 1


def test_each_filter_counts_what_it_leaves_out(library, add):
    playlists = ["abcd", "abcda", "abc", "awxyz", "ddd"]
    add([(n, "", "Band", title) for n, titles in enumerate(playlists) for title in titles])
    left, removals = apply_filters(
        library.corpus(), Settings(preset="thesis", min_length=4).resolved()
    )
    assert [(each.playlists, each.entries) for each in removals] == [(0, 4), (1, 1), (0, 3), (2, 4)]
    assert np.diff(left.offsets).tolist() == [4, 4]
    with pytest.raises(engine.PlayscapeError, match="leave nothing"):
        engine.train(library, Settings(preset="thesis"))
    assert len(library) == 5


@needs_gensim
def test_filters_choose_what_is_learnt_and_every_playlist_is_still_mapped(trained):
    model = engine.train(trained, Settings(encoder="bow", preset="thesis", dimensions=16))
    assert model.info.notes[-1] == "Lengths outside 10 to 5,000: left out 1 playlist and 1 entry."
    assert len(model.ids) == len(trained)


@needs_gensim
def test_sif_follows_its_formula(trained, tmp_path, monkeypatch):
    corpus = trained.corpus()
    raw = {}
    real_load = np.load
    monkeypatch.setattr(
        np, "load", lambda file, **how: raw.setdefault(str(file), real_load(file, **how)).copy()
    )
    registry.fit_encoder(
        corpus, Settings(encoder="sif", dimensions=16).resolved(), tmp_path / "e", ignore_progress
    )
    encoder, table = (
        registry.encoder_module("sif").load(tmp_path / "e"),
        raw[str(tmp_path / "e" / "dataset" / "table.npy")],
    )
    tracks, known = (
        corpus.track_of[corpus.entries],
        dict(zip((encoder.keys >> 2).tolist(), table, strict=True)),
    )
    weighted = {
        track: 0.001 / (0.001 + (tracks == track).mean()) * vector
        for track, vector in known.items()
    }
    held = [
        [weighted[t] for t in each if t in known] for each in np.split(tracks, corpus.offsets[1:-1])
    ]
    means = np.array([np.mean(each, axis=0) if each else np.zeros(16) for each in held])
    common = np.linalg.svd(means)[2][0]
    expected = (means - np.outer(means @ common, common))[:160]
    assert encoder.encode(corpus)[:160] == pytest.approx(
        expected / np.linalg.norm(expected, axis=1)[:, None], abs=2e-3
    )


@pytest.mark.slow
def test_a_stopped_sequence_model_goes_on_to_the_same_result(trained):
    settings = Settings(encoder="gnmt", dimensions=16, epochs=3, cell="gru", init="random")
    whole, stages = engine.train(trained, settings).vectors, []

    def stop(progress):
        if progress.loss:
            raise StopError

    with pytest.raises(StopError):
        engine.train(trained, settings, stop)
    resumed = engine.train(trained, settings, lambda now: stages.append(now.stage))
    assert any("checkpoint" in stage for stage in stages)
    assert resumed.vectors == pytest.approx(whole, abs=1e-5)
    assert not list(trained.folder.glob("models/checkpoints/*/"))


def test_a_sequence_model_stops_early_and_says_that_a_source_has_no_order(trained):
    trained.set_ordered(1, False)
    settings = Settings(
        encoder="nmt",
        dimensions=16,
        epochs=30,
        optimiser="sgd",
        learning_rate=10,
        patience=1,
        init="random",
    )
    done = []
    model = engine.train(trained, settings, lambda now: done.append(now.done) if now.loss else None)
    assert max(done) < 0.45
    assert "no real order in planted.csv" in model.info.notes[0]


def test_what_cannot_fit_is_refused_before_it_starts(trained, monkeypatch):
    thesis_scale, settings = (
        LibrarySize(750_000, 62_000_000, 2_500_000),
        Settings(encoder="dbrnn", preset="thesis"),
    )
    assert estimate(thesis_scale, settings).gigabytes < 20
    monkeypatch.setattr(LibrarySize, "of", lambda _: LibrarySize(10**9, 10**11, 10**9))
    with pytest.raises(engine.PlayscapeError, match="GB of memory"):
        engine.train(trained, settings, lambda _: pytest.fail("It started"))


def test_an_estimate_counts_the_gpus_memory():
    size = LibrarySize(750_000, 62_000_000, 2_500_000)
    thesis = estimate(size, Settings(encoder="dbrnn", preset="thesis"))
    table = 2_500_000 * 256 * 4 / 1e9
    assert table < thesis.gpu_gigabytes < table + 1
    assert estimate(size, Settings(device="cpu")).gpu_gigabytes == 0
    assert estimate(size, Settings(encoder="bow")).gpu_gigabytes == 0


@pytest.mark.parametrize("encoder", ["bow", "sif"])
def test_without_gensim_the_averages_say_so(trained, tmp_path, monkeypatch, encoder):
    monkeypatch.setitem(sys.modules, "gensim", None)
    settings = Settings(encoder=encoder).resolved()
    with pytest.raises(engine.PlayscapeError, match=f"{encoder} encoder needs gensim"):
        engine.train(trained, settings, lambda _: pytest.fail("It started"))
    with pytest.raises(engine.PlayscapeError, match="needs gensim"):
        registry.fit_encoder(trained.corpus(), settings, tmp_path / "encoder", ignore_progress)


@needs_gensim
@pytest.mark.parametrize("encoder", ["bow", "sif"])
def test_one_worker_is_repeatable(library, add, tmp_path, monkeypatch, encoder):
    # gensim hands out 10,000 tokens at a time, so fewer would be repeatable with any workers.
    songs = np.random.default_rng(0).integers(300, size=(1000, 40)).tolist()
    add([(n, "", "Band", f"Song {song}") for n, row in enumerate(songs) for song in row])

    def table(seed, hash_seed):
        monkeypatch.setenv("PYTHONHASHSEED", hash_seed)
        settings = Settings(encoder=encoder, dimensions=8, epochs=2, workers=1, seed=seed)
        folder = tmp_path / hash_seed
        registry.fit_encoder(library.corpus(), settings.resolved(), folder, ignore_progress)
        return np.load(folder / "table.npy")

    first = table(5, "1")
    assert np.array_equal(first, table(5, "2"))
    assert not np.allclose(first, table(6, "3"))
