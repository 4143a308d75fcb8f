import random
from itertools import combinations

import numpy as np
import polars as pl
import pytest

import engine
from engine.analysis.dedup import group_duplicates
from tests.described import in_scene


def titles(library, playlist):
    return {track.title for track in library.tracks(playlist)}


def test_shared_and_distinctive_tracks_are_exact(atlas, described):
    a, b = described.find("Mixed 50 rising"), described.find("Pure 50 rising")
    found, first, second = engine.compare(atlas, a, b), titles(described, a), titles(described, b)
    assert {item.name for item in found.shared_tracks} == first & second != set()
    assert found.shared_track_count == len(first & second)
    assert [{t.name for t in side.tracks} for side in found.sides] == [
        first - second,
        second - first,
    ]
    assert {item.name[:5] for item in found.sides[0].artists} == {"Delta"}
    assert found.sides[0].genres == {"Rock": 0.5, "Blues": 0.5}


def test_closeness_is_a_share_of_all_pairs(atlas, described):
    sides = [described.find(name) for name in ("Copy 0", "Copy 1", "rock night 0")]
    twins, apart, _ = engine.compare(atlas, *sides).likeness
    vectors = atlas.model.vectors
    cosines = (vectors @ vectors.T)[np.triu_indices(len(vectors), 1)]
    assert apart.closer_than == pytest.approx((cosines <= apart.cosine).mean(), abs=0.001)
    assert str(twins).startswith("Closer than 99")


def test_groups_are_compared_and_summarised(atlas, described):
    blues, rock = (in_scene(described, scene) for scene in ("blues", "rock"))
    halves, unlike = (
        engine.compare(atlas, blues[:20], blues[20:]),
        engine.compare(atlas, blues, rock),
    )
    assert halves.likeness[0].closer_than > 0.7 > unlike.likeness[0].closer_than
    assert (halves.shared_artist_count, unlike.shared_artist_count) == (10, 0)
    summary = engine.summarise(atlas, rock)
    top = summary.artists[0]
    has_artist = [any(track.artist == top.name for track in described.tracks(id)) for id in rock]
    assert (top.name[:3], top.share) == ("Amp", np.mean(has_artist))
    assert (summary.genres, set(summary.lengths)) == ({"Rock": 1}, {16})


def test_a_trajectory_runs_from_the_first_scene_to_the_last(atlas, described):
    trajectory = engine.course_of(atlas, described.find("Journey"))
    assert trajectory.genres == ["Blues"] * 16 + ["Latin"] * 16
    nearest = np.linalg.norm(atlas.sheet.xy[:160] - trajectory.trail[[0, -1], None], axis=2).argmin(
        axis=1
    )
    assert [p.source_id[:5] for p in described.playlists(atlas.ids[nearest])] == ["blues", "salsa"]
    assert len(engine.course_of(atlas, described.find("My own")).trail) == 0


def test_the_heat_map_is_hot_where_scenes_agree(atlas, described):
    heat = engine.track_likeness(atlas, described.find("Journey"), described.find("salsa night 0"))
    assert heat.shape == (32, 16)
    assert heat[16:].mean() > heat[:16].mean() + 0.3


def test_neighbours_fold(atlas, described):
    groups = group_duplicates(atlas.model, atlas.model.neighbours(described.find("Copy 0"), 10))
    assert [near.playlist.name for near in groups[0]] == ["Copy 1", "Copy 2"]
    assert {len(group) for group in groups[1:]} == {1}


def test_near_duplicates_agree_with_comparing_every_pair(library, add):
    chance = random.Random(1)
    originals = [chance.sample(range(3000), 30) for _ in range(60)]
    edited = [old[n % 12 :] + chance.sample(range(3000), n % 3) for n, old in enumerate(originals)]
    playlists = list(map(set, originals + edited))
    add(
        [(n, track) for n, tracks in enumerate(playlists) for track in tracks],
        ["playlist_id", "track_id"],
    )
    expected = [
        [a + 1, b + 1]
        for (a, first), (b, second) in combinations(enumerate(playlists), 2)
        if len(first & second) / len(first | second) >= 0.7
    ]
    found = engine.near_duplicates(engine.train(library, engine.Settings(preset="quick")))
    assert sorted(ids.tolist() for ids in found) == expected
    assert 30 < len(expected) < 60


@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_exported_entries_import_as_the_same_playlists(described, library, tmp_path, ending):
    chosen = [described.find("Journey"), described.find("odd")]
    engine.save_entries(described, chosen, tmp_path / f"out.{ending}")
    engine.import_files(library, tmp_path / f"out.{ending}")
    for before, after in zip(chosen, library, strict=True):
        assert before.name == after.name
        assert [t.title for t in described.tracks(before)] == [
            t.title for t in library.tracks(after)
        ]


def test_a_table_of_playlists_keeps_their_order_and_a_failure_keeps_the_old_file(
    atlas, described, tmp_path
):
    file, chosen = tmp_path / "out.parquet", [described.find("salsa night 0"), described.find(1)]
    engine.save_playlists(atlas, chosen, file)
    with pytest.raises(engine.PlayscapeError, match="No playlist"):
        engine.save_entries(described, [*range(1, 30_000)], file)
    table = pl.read_parquet(file).select("name", "genre", "year")
    assert table.rows() == [
        ("salsa night 0", "Latin", 1994),
        ("blues night 0 rainy", "Blues", 1958),
    ]
