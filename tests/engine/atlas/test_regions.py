import random
import shutil

import numpy as np
import pytest

import engine
from engine.atlas.building import map_again
from engine.progress import ignore_progress
from tests.described import in_scene


def region_of(atlas, scene):
    rows = atlas.rows_of(in_scene(atlas.library, scene))
    return int(np.bincount(atlas.sheet.region_of_each()[rows]).argmax())


def test_regions_are_named_after_their_music_and_never_after_repeated_names(atlas):
    names = [region.name for region in atlas.sheet.regions]
    for scene, word in (
        ("blues", "Blues"),
        ("rock", "Rock"),
        ("salsa", "Latin"),
        ("mystery", "Fog"),
    ):
        assert word in names[region_of(atlas, scene)]
    assert not any(word in name for name in names for word in ("Discover", "Weekly", "March"))
    assert len(set(names)) == len(names)


def test_regions_nest_and_have_contours(atlas):
    sheet = atlas.sheet
    assert {region.level for region in sheet.regions} >= {0, 2}
    for number, region in enumerate(sheet.regions):
        assert len(set(sheet.region_of_each()[atlas.rows_of(sheet.members(number))])) == 1
        assert region.level > 0 or number in sheet.borders.outline_regions


def test_bare_ids_give_numbered_regions(library, add):
    chance = random.Random(0)
    rows = [(n, n % 3 * 100 + t) for n in range(90) for t in chance.sample(range(40), 8)]
    add(rows, ["playlist_id", "track_id"])
    engine.train(library, engine.Settings(preset="quick"))
    names = [region.name for region in engine.open_atlas(library).sheet.regions]
    assert len(names) >= 3
    assert names == [f"Region {number + 1}" for number in range(len(names))]


def test_a_given_name_follows_its_playlists_into_the_next_model(atlas, described):
    sheet, region = atlas.sheet, region_of(atlas, "mystery")
    own = sheet.regions[region].name
    sheet.rename(region, "  Pea   soup ")
    with pytest.raises(engine.PlayscapeError, match="Another region"):
        sheet.rename(region_of(atlas, "rock"), "pea soup")
    engine.train(described, engine.Settings(seed=3))
    later = engine.open_atlas(described).sheet
    members = later.members(later.region_called("Pea soup"))
    assert np.isin(members, in_scene(described, "mystery")).mean() > 0.9
    sheet.rename(region, "")
    assert sheet.regions[region].name == own


def test_a_selection_gets_a_sheet_of_its_own(atlas, described, tmp_path):
    ids = np.array(in_scene(described, "rock") + in_scene(described, "salsa"))
    map_again(atlas, ids, tmp_path / "sheet", ignore_progress)
    sheet = atlas.open_sheet(tmp_path / "sheet")
    assert sheet.ids.tolist() == ids.tolist()
    atlas.sheet.rename(region_of(atlas, "blues"), "Mine")
    with pytest.raises(engine.PlayscapeError, match="another map"):
        sheet.rename(0, "mine")
    assert {"Rock", "Latin"} <= {region.name for region in sheet.regions}
    assert not set(sheet.region_of_each()[:40]) & set(sheet.region_of_each()[40:])


@pytest.mark.parametrize("damage", ["missing", "truncated"])
def test_an_atlas_is_drawn_up_again_with_the_same_result(atlas, described, damage):
    names, genres = atlas.sheet.regions, atlas.traits.genre.copy()
    [folder] = described.folder.glob("models/1/atlas-*")
    if damage == "missing":
        shutil.rmtree(folder)
    else:
        (folder / "atlas.json").write_text("{")
    again = engine.open_atlas(described)
    assert again.sheet.regions == names
    assert (again.traits.genre == genres).all()


@pytest.mark.parametrize(
    "rows", [[("1", "", "A", "B")], [("1", "x", "A", "B"), ("2", "x", "A", "B")]]
)
def test_the_smallest_libraries_have_an_atlas(library, add, rows):
    add(rows)
    engine.train(library, engine.Settings(preset="quick"))
    atlas = engine.open_atlas(library)
    assert len(engine.ask(atlas, "artist:a").ids) == len(rows)
    assert engine.compare(atlas, 1, len(rows)).shared_track_count == 1


@pytest.mark.slow
def test_the_streaming_map_shows_where_rap_latin_kpop_and_quiet_music_lie(library, real_data):
    files = [real_data / "corpora" / f"{name}.csv.gz" for name in ("archive", "tidytuesday")]
    engine.import_files(library, files)
    engine.train(library)
    atlas = engine.open_atlas(library)
    broad = atlas.sheet.region_of_each()
    for playlist, words in (
        ("Gangster Rap Workout", ["Hip Hop", "Rap"]),
        ("Los Cangri", ["Latin", "Reggaeton"]),
        ("K-Pop Daebak", ["K-pop"]),
        ("Peaceful Piano", ["Ambient", "Piano"]),
    ):
        region = atlas.sheet.regions[broad[atlas.rows_of(library.ids_named(playlist))[0]]]
        assert any(word in region.name for word in words)
