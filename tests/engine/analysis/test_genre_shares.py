import pytest

import engine
from engine.analysis import summary


@pytest.mark.parametrize("max_rows", [20_000, 100])
def test_genres_are_shares_of_tracks_and_not_of_playlists(library, add, monkeypatch, max_rows):
    monkeypatch.setattr(summary, "_MAX_MIX_ROWS", max_rows)
    rows = [("long", f"MC {n % 9}", f"Rhyme {n}", "hip hop") for n in range(700)]
    rows += [(n // 2, f"Trio {n % 9}", f"Tune {n % 41}", "jazz") for n in range(300)]
    add(rows, ["playlist_id", "artist", "title", "genre"])
    engine.train(library, engine.Settings(preset="quick"))
    atlas, expected = engine.open_atlas(library), pytest.approx([0.7, 0.3], abs=0.005)
    assert list(engine.summarise(atlas, atlas.ids).genres.values()) == expected
    genres = engine.compare(atlas, atlas.ids, 1).sides[0].genres
    assert [name.lower() for name in genres] == ["hip hop", "jazz"]
    assert list(genres.values()) == expected
