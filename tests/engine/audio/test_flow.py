from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from engine import PlayscapeError
from engine.audio import mixing
from engine.audio.collection import AudioCollection
from engine.audio.sequencing import Flow, flow
from engine.audio.settings import MEASURES, ORDERS, FlowSettings, TransitionSettings
from engine.audio.sound import Sound
from engine.audio.store import open_sound_store
from engine.audio.transitions.dataset import build_dataset
from engine.audio.transitions.history import History
from engine.audio.transitions.measures import DISCOUNTS, TagDistance, Whitening, ranks
from engine.audio.transitions.predictors import load_predictor
from engine.audio.transitions.training import train_transitions
from engine.library.records import Track
from tests.music import excerpt, write_music


def albums(steps):
    return [step.track.album for step in steps]


def simulated(segments):
    """A collection of tracks with these tags. Each file is this one, so that it exists."""
    contours = np.eye(len(segments), dtype=np.float32)
    sounds = [
        Sound(np.arange(len(tags) + 1, dtype=np.float32), np.float32(tags), contour, -18, None, 0)
        for tags, contour in zip(segments, contours, strict=True)
    ]
    tracks = [Track(None, str(n), (), __file__, None, n + 1, None) for n in range(len(sounds))]
    return AudioCollection(tracks, sounds, Whitening.of(sounds))


def rows(collection, waypoints, **settings):
    predictor = load_predictor(Path("nowhere"), "last", collection.whitening.mean_tags)
    return [
        step.row
        for step in Flow(collection, predictor, FlowSettings(**settings)).generate(waypoints)
    ]


def hue(place):
    """Simulated tags that change smoothly along a line."""
    return np.exp(-(((np.arange(50) - place) / 4) ** 2)) * 0.6


@pytest.mark.parametrize("measure", MEASURES)
def test_metal_leads_to_metal_and_no_song_comes_twice(analysed, music, measure):
    steps = flow(analysed, music / "Anvil" / "9.mp3", FlowSettings(length=30, measure=measure))
    assert set(albums(steps[:6])) == {"Anvil", "Forge"}
    titles = {step.track.title for step in steps}
    # The copy has no metadata, another format and another level.
    assert len(steps) == len(titles) == 16 and len(titles & {"copy", "Nebula 60"}) == 1


def test_a_flow_passes_its_waypoints_and_ends_where_it_is_told(analysed, music):
    seed, via, end = music / "Anvil/9.mp3", music / "Orbit/9.m4a", music / "Forge/9.ogg"
    steps = flow(analysed, seed, FlowSettings(length=9), via=[via], to=end)
    assert [Path(step.track.path) for step in steps[::4]] == [seed, via, end]
    with pytest.raises(PlayscapeError, match="would come twice"):
        flow(analysed, via, to=music / "Loose" / "copy.mp3")
    with pytest.raises(PlayscapeError, match="do not fit"):
        flow(analysed, seed, FlowSettings(length=2), via=[via], to=end)


def test_a_seed_from_elsewhere_is_analysed_and_not_stored(analysed, tmp_path):
    seed = write_music(tmp_path / "new.flac", excerpt("armygeddon", 60, 20))
    first, second = flow(analysed, seed, FlowSettings(length=2))
    assert first.track.path == str(seed) and second.track.album in ("Anvil", "Forge")
    assert len(AudioCollection.of(analysed)) == 17


def test_the_pull_stops_a_drift_and_a_waypoint_bends_the_trajectory():
    # Each track ends where the next one opens, and so leads away from the first.
    line = simulated([[hue(n), hue(n), hue(n + 2)] for n in range(48)])
    assert rows(line, {0: 20}, length=8, pull=0) == list(range(20, 36, 2))
    assert max(rows(line, {0: 20}, length=8, pull=0.8)) <= 26
    back = rows(line, {0: 30, 7: 16}, length=8)
    assert back[-2] < 20 < back[1]


def test_the_track_before_a_waypoint_is_chosen_for_its_ending():
    alike = [[hue(10), hue(30), hue(20), hue(10)], [hue(10), hue(20), hue(10), hue(30)]]
    collection = simulated([[hue(10)], *alike, [hue(30)], [hue(10), hue(20)]])
    assert rows(collection, {0: 0, 2: 3}, length=3) == [0, 2, 3]


def test_a_missing_file_is_never_chosen():
    line = simulated([[hue(n)] for n in range(5)])
    line.tracks[1] = replace(line.tracks[1], path="gone.mp3")
    assert rows(line, {0: 0}, length=3) == [0, 2, 3]


def test_dcg_does_not_keep_choosing_the_track_with_the_most_tags():
    openings = np.float32([*map(hue, range(0, 50, 5)), np.full(50, 0.45)])
    predicted = openings[:-1]
    assert set((DISCOUNTS[ranks(predicted)] @ openings.T).argmax(axis=1)) == {10}
    whitening = simulated(openings[:, None]).whitening
    assert TagDistance(openings, "dcg", whitening)(predicted).argmin(axis=1).tolist() == list(
        range(10)
    )


def test_summaries_never_look_ahead():
    tags = np.random.default_rng(0).random((9, 50), np.float32) / 20
    history, mean_tags = History.of([tags[:4], tags[4:]]), tags[0]
    assert history[:5].summaries(mean_tags) == pytest.approx(
        history.summaries(mean_tags)[:5], abs=1e-6
    )
    backward = History.of([tags[:4], tags[4:]], backward=True)
    assert (backward.tags == tags[::-1]).all() and backward.is_first.nonzero()[0].tolist() == [0, 5]


def test_album_order_is_learnt_from_and_validation_is_whole_other_albums(analysed):
    collection = AudioCollection.of(analysed)
    # Every track needs a transition of its own to be of use.
    collection.sounds[:] = [replace(s, tags=np.tile(s.tags, (2, 1))) for s in collection.sounds]
    album_of = {
        sound.tags[0].tobytes(): track.album
        for track, sound in zip(collection.tracks, collection.sounds, strict=True)
    }
    alone, in_order = (
        build_dataset(analysed, collection, TransitionSettings(order)) for order in ORDERS
    )
    assert max(map(len, alone.runs)) == 1 and max(map(len, in_order.runs)) == 4
    training = {album_of[tags[0].tobytes()] for run in in_order.runs for tags in run}
    validation = {album_of[history.tags[0].tobytes()] for history in in_order.validation}
    assert validation and not validation & training


@pytest.mark.slow
def test_the_lstm_learns_a_planted_rule_both_ways_and_becomes_the_default(analysed):
    # Simulated: in every track tag 0 rises from segment to segment, which no mean can foresee.
    random, ramp = np.random.default_rng(0), np.linspace(0.2, 0.8, 7)
    with open_sound_store(analysed.folder) as store:
        for file in (files := store.files()):
            tags = np.column_stack([ramp, np.tile(random.random(49) / 20, (7, 1))])
            sound = replace(store.sound(file.fingerprint), tags=tags, times=np.arange(8) * 5)
            store.save(replace(file, fingerprint=f"planted {file.path}"), None, sound)
        store.link({file.path: file.spelling for file in files})
    trained = train_transitions(analysed, TransitionSettings(epochs=8))
    assert trained.errors["lstm"] < trained.errors["blend"] / 2 and trained.best == "lstm"

    collection = AudioCollection.of(analysed)
    predictor = load_predictor(analysed.folder, "auto", collection.whitening.mean_tags)
    tags = collection.sounds[0].tags
    after, before = predictor([History.of([tags[:4]]), History.of([tags[3:]], backward=True)])
    assert before[0] < ramp[3] < after[0]
    weights = trained.folder / "weights" / "lstm.weight_hh_l1.npy"
    assert np.load(weights).shape == (4 * 512, 512)


def test_a_transition_is_the_end_of_one_file_and_the_start_of_the_next(analysed, music):
    waypoints = music / "Anvil" / "8.flac", music / "Forge" / "8.wav"
    steps = flow(analysed, waypoints[0], FlowSettings(length=2), to=waypoints[1])
    ending, opening = (
        np.concatenate([*part.blocks()]) for part in mixing.transition_passages(steps, 1)
    )
    assert ending.shape[1] == 2 and len(opening) == 8 * mixing.PLAYBACK_RATE
    for rendered, real in (
        (ending[::-1], excerpt("chaos_god", 100, 40)[::-1]),
        (opening, excerpt("internal_degeneration", 100, 40)),
    ):
        ours, theirs = (
            np.abs(samples[: 7 * rate]).reshape(35, -1).mean(axis=1)
            for samples, rate in ((rendered, mixing.PLAYBACK_RATE), (real, 16_000))
        )
        assert np.corrcoef(ours[1:], theirs[1:])[0, 1] > 0.8
