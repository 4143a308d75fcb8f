from itertools import pairwise, permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import engine
from engine.audio.analysis.metadata import FileMetadata
from engine.audio.sound import Sound
from engine.audio.store import MusicFile, open_sound_store
from engine.compose import tsp
from engine.compose.ordering import order
from engine.compose.tidying import tidy
from engine.features.bags import TAGS_PER_TRACK
from engine.library.audio_tags import save_audio_tags
from tests.tables import HEADER


def cost(costs, path):
    return sum(costs[a, b] for a, b in pairwise(path))


@given(st.integers(1, 12), st.integers(0, 999))
def test_each_move_changes_the_cost_by_what_it_says(size, seed):
    along = np.pad(np.random.default_rng(seed).random((size, size)), 1)
    start = np.arange(size + 2)
    for move, least, changes in tsp._changes(along):
        for first, last in zip(*np.triu_indices(size, least), strict=True):
            moved = start.copy()
            moved[first + 1 : last + 2] = move(start[first + 1 : last + 2])
            assert changes[first, last] == pytest.approx(cost(along, moved) - cost(along, start))


def test_paths_keep_their_pins_and_come_close_to_the_best():
    random, excess = np.random.default_rng(0), []
    for _ in range(30):
        costs, fixed, start = random.random((7, 7)), random.random(7) < 0.15, np.arange(7)
        found = tsp.improved(costs, tsp.greedy(costs, start, fixed), fixed)
        assert sorted(found) == list(start)
        assert (found == start)[fixed].all()
        pinned = np.flatnonzero(fixed).tolist()
        allowed = (p for p in permutations(range(7)) if all(p[n] == n for n in pinned))
        excess.append(cost(costs, found) / min(cost(costs, path) for path in allowed))
    assert np.mean(excess) < 1.1


@pytest.fixture
def jumble(tracks_of):
    lists = (tracks_of(f"{scene}-1")[:10] for scene in ("blues", "salsa", "rock"))
    return [track for three in zip(*lists, strict=True) for track in three]


def test_ordering_gathers_scenes_keeps_artists_apart_and_obeys_pins(atlas, jumble, scenes):
    found = order(atlas, jumble, pins={4: 0, 8: -1})
    assert found.tracks == [jumble[place] for place in found.places]
    assert sorted(found.places) == list(range(30))
    assert scenes(found.tracks) == ["salsa"] * 10 + ["blues"] * 10 + ["rock"] * 10
    assert (found.places[0], found.places[-1]) == (4, 8)
    assert sum(found.steps) < 0.6 * sum(found.steps_before)

    def runs(**how):
        return sum(a.artist == b.artist for a, b in pairwise(order(atlas, jumble, **how).tracks))

    assert runs() == 0 < runs(artists_apart=False)
    assert order(atlas, jumble[:1]).places == [0]


def test_an_arc_shapes_the_tempo(atlas, jumble, tracks_of):
    rising = order(atlas, jumble + tracks_of("mystery-1")[:3], arc="rising")
    assert rising.levels.count(None) == 3
    tempos = [level for level in rising.levels if level]
    assert np.corrcoef(tempos, range(30))[0, 1] > 0.9
    peak = order(atlas, jumble, arc="peak", pins={0: 1})
    assert peak.places[1] == 0
    assert 14 < np.argmax(peak.levels) < 26
    assert np.mean(peak.levels[:5]) < np.mean(peak.levels[-5:]) < np.mean(peak.levels[17:22])


def test_analysed_tracks_are_ordered_by_their_sound(library, add):
    """Each planted sound ends as the next one begins, and nothing else tells the tracks apart."""
    rows = [(p, "", f"Band {n}", f"Song {n}", f"/m/{n}.mp3") for p in "ab" for n in range(8)]
    add([*rows, *((p, "", "Other", p, "") for p in "abcd")], [*HEADER, "path"])
    engine.train(library, engine.Settings(preset="quick"))
    tracks, chain = library.tracks(library.find("a"))[:8], [3, 6, 0, 5, 2, 7, 1, 4]
    with open_sound_store(library.folder) as store:
        for step, place in enumerate(chain):
            tags = 0.02 + 0.9 * np.eye(50, dtype=np.float32)[[step, step + 1, step + 1]]
            sound = Sound(np.arange(4.0), tags, np.ones(64), -10, None, place / 10)
            store.save(MusicFile(tracks[place].path, str(place), FileMetadata.of({})), None, sound)
        store.link({track.path: track.spelling for track in tracks})
    save_audio_tags(library.folder, {track.spelling: range(TAGS_PER_TRACK) for track in tracks})
    atlas = engine.open_atlas(library)
    found = order(atlas, tracks)
    assert (found.places, found.analysed) == (chain, 8)
    assert order(atlas, tracks, arc="falling", by="energy").places[::7] == [7, 0]


def test_what_cannot_be_ordered_is_refused(atlas, jumble):
    for tracks, how, cause in (
        (jumble, {"arc": "rising", "by": "energy"}, "energy of only 0"),
        (jumble, {"arc": "wavy"}, "one of"),
        (jumble, {"pins": {30: 0}}, "outside"),
        (jumble, {"pins": {1: 29, 2: -1}}, "one track"),
        (jumble * 70, {}, "2,000"),
    ):
        with pytest.raises(engine.PlayscapeError, match=cause):
            order(atlas, tracks, **how)


def test_tidying_finds_the_repeat_the_stranger_and_the_seam(atlas, tracks_of):
    rock = tracks_of("rock-3")
    assert str(tidy(atlas, rock)) == "Found no repeats and no misfits."
    found = tidy(atlas, [*rock[:5], tracks_of("mystery-3")[0], *rock[5:], rock[2]])
    assert (found.repeats, list(found.misfits), found.parts) == ({17: 2}, [5], [])
    journey = tidy(atlas, tracks_of("journey"), atlas.library.find("journey"))
    assert [part.places for part in journey.parts] == [list(range(16)), list(range(16, 32))]
    assert not journey.misfits
    assert tidy(atlas, rock[:3]).unjudged == 3
