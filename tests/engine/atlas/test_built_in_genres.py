"""Genres in a library that says nothing of them itself."""

from dataclasses import replace

import numpy as np
import pytest

import engine
from engine.atlas.building import genres_without_built_in
from engine.atlas.inputs import AtlasInputs
from engine.atlas.opening import saved_atlas
from engine.query.completion import complete
from tests.tables import scene_of, write_table


def genres(atlas, playlist):
    return [atlas.genres[g] for g in atlas.genres_of_tracks(atlas.library.find(playlist).id)]


def scenes(atlas, query):
    return [scene_of(match.playlist) for match in engine.ask(atlas, query).matches]


def test_tags_win_over_the_table_which_gives_no_era(famous):
    atlas = engine.open_atlas(famous)
    assert genres(atlas, "rap-0") == ["Hip Hop"] * 6
    assert genres(atlas, "tagged-1")[:3] == ["Jazz", "Metal", "Metal"]
    assert np.isnan(atlas.traits.year).all()


@pytest.mark.parametrize("query", ["hip hop", "rap", "genre:hip hop"])
def test_a_genre_is_found_in_no_name_or_tag(famous, query):
    assert scenes(engine.open_atlas(famous), query) == ["rap"] * 4


def test_a_genre_that_is_not_there_finds_nothing(famous):
    assert scenes(engine.open_atlas(famous), "reggae") == []


def test_regions_are_named_after_their_genres(famous):
    atlas = engine.open_atlas(famous)
    for scene, word in {"rap": "hip hop", "kpop": "k-pop", "jazz": "jazz"}.items():
        region = atlas.sheet.region_of_each()[atlas.rows_of(famous.find(f"{scene}-0"))[0]]
        assert word in atlas.sheet.regions[region].name.lower()


def test_fine_genres_are_found_and_completed(famous):
    atlas = engine.open_atlas(famous)
    assert scenes(atlas, "genre:kpop>90%") == scenes(atlas, "K-Pop") == ["kpop"] * 4
    assert scenes(atlas, "genre:shoegaze") == ["tagged"]
    # The tag "Metal" is refined, and the tag "Jazz" is not contradicted.
    assert scenes(atlas, 'genre:"thrash metal"=50%') == ["tagged"]
    assert [each.text for each in complete(atlas, "genre:shoeg")] == ["genre:Shoegaze"]


def test_a_correction_wins_over_broad_and_fine_genres(famous):
    spellings = famous.entries(famous.find("kpop-0").id)
    famous.notes.correct_genres("default", {"Jazz": spellings})
    atlas = engine.open_atlas(famous)
    assert genres(atlas, "kpop-0") == ["Jazz"] * 6
    assert famous.find("kpop-0").id not in engine.ask(atlas, "genre:k-pop").ids


def test_an_imported_table_wins_and_alone_gives_the_evaluations_labels(famous, tmp_path):
    table = write_table(tmp_path / "g.csv", [("Nas", "country")], ["artist", "genre"])
    engine.import_files(famous, table)
    atlas = engine.open_atlas(famous)
    assert genres(atlas, "rap-0")[:3] == ["Country"] * 3
    inputs = AtlasInputs.read(famous, atlas.ids, famous.corpus())
    assert "Hip Hop" not in {atlas.genres[g] for g in genres_without_built_in(atlas, inputs)}
    assert replace(inputs, uses_built_in=False).genres.broad.sum() == 3 + 3


def test_an_atlas_from_other_knowledge_is_rebuilt_once(famous):
    [folder] = famous.folder.glob("models/1/atlas-*")
    folder.rename(folder.with_name("atlas-0"))
    assert saved_atlas(engine.open_model(famous)) is None
    engine.open_atlas(famous)
    assert list(famous.folder.glob("models/1/atlas-*")) == [folder]
    assert saved_atlas(engine.open_model(famous))
