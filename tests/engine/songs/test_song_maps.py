import numpy as np
import pytest

import engine
from engine.errors import PlayscapeError
from engine.library.records import Track
from engine.songs import maps
from engine.songs.maps import SongMap, map_songs
from engine.songs.space import open_songs
from tests import three_playlists


@pytest.fixture(scope="module")
def space(tmp_path_factory):
    with engine.Library(three_playlists.build(tmp_path_factory.mktemp("famous"))) as library:
        yield open_songs(library)


def leads(table):
    return set(table["lead"].str.to_lowercase())


def test_each_playlist_is_marked_in_a_region_named_after_its_music(space, tmp_path):
    map_songs(space).save(tmp_path)
    found = SongMap.load(tmp_path)
    assert len(found.sheet.xy) == 72
    words = {"Loud": ["metal"], "Late": ["jazz", "bop"], "<b>Rhymes</b>": ["hip hop", "rap", "bap"]}
    assert {mark.name for mark in found.marks} == set(words)
    for mark in found.marks:
        region = found.sheet.regions_at(mark.x, mark.y)[0]
        assert leads(found.dots[found.sheet.members(region)]) <= three_playlists.artists_in(
            mark.name
        )
        assert any(word in found.sheet.regions[region].name.lower() for word in words[mark.name])


def test_an_artists_dot_stands_for_their_songs(space):
    found = map_songs(space, "artists", playlists=[space.library.find("Late").id])
    assert leads(found.dots) == three_playlists.artists_in("Late")
    assert found.marks == []
    songs = found.songs_of(np.array([2, 0])).table
    assert songs["lead"].to_list() == [found.dots["lead"][2]] * 6 + [found.dots["lead"][0]] * 6


@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_few_songs_from_outside_the_library_get_a_dot_each(space, count):
    names = [("Adele", "Hello"), ("Nobody At All", "Hello"), (None, "No artist")][:count]
    tracks = [Track(artist, title, (), None, None, None, None) for artist, title in names]
    found = map_songs(space, tracks=tracks * 2)
    assert len(np.unique(found.sheet.xy, axis=0)) == count
    assert np.isfinite(found.sheet.xy).all()
    assert found.dots_of(found.holding(tracks[-1:])).tolist() == [count - 1]


def test_many_artists_with_no_genre_are_not_named_after_two_of_them(space):
    tracks = [Track(f"Qxz {n}", "Song", (), None, None, None, None) for n in range(200)]
    regions = map_songs(space, tracks=tracks).sheet.regions
    assert regions[0].name == "Unknown genre"
    assert len({region.name for region in regions}) == len(regions)


def test_too_many_songs_are_sampled_and_none_are_refused(space, monkeypatch):
    monkeypatch.setattr(maps, "MAX_SONGS", 30)
    found = map_songs(space)
    assert (len(found.dots), found.is_sample) == (30, True)
    with pytest.raises(PlayscapeError, match="no artists"):
        map_songs(space, "artists", tracks=[Track(None, "Alone", (), None, None, None, None)])
