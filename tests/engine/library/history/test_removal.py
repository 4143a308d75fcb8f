import pytest
from hypothesis import given
from hypothesis import strategies as st

import engine
from tests.tables import HEADER, song, write_table

MINE = [("mine", "Quixotic", *song("jazz", n)) for n in range(6)]
MINE += [
    ("mine", "Quixotic", "Secretband", "Secretsong"),
    ("mine", "Quixotic", "Blue Band 1", "New"),
]


@pytest.fixture
def with_mine(trained, tmp_path):
    engine.import_files(trained, write_table(tmp_path / "mine.csv", MINE))
    return trained


def test_a_newcomer_says_how_much_of_it_is_known(with_mine):
    known = engine.coverage(engine.open_model(with_mine), with_mine.find("Quixotic"))
    assert (known.tracks, known.artists) == (6 / 8, 7 / 8)


@pytest.mark.parametrize("trained_with_it", [False, True])
def test_a_removed_source_leaves_no_trace_once_the_history_is_cleared_and_the_map_goes_on(
    with_mine, trained_with_it
):
    library, mine = with_mine, with_mine.find("Quixotic").id
    if trained_with_it:
        engine.train(library, engine.Settings(preset="quick"))
    before = engine.open_atlas(library)
    library.notes.save_selection("Two", [1, mine])
    assert engine.remove_source(library, 2) == 1

    for _ in ("catching up", "from what that saved"):
        atlas = engine.open_atlas(library)
        assert atlas.ids.tolist() == before.ids[:-1].tolist()
        assert (atlas.model.xy == before.model.xy[:-1]).all()
        assert len(atlas.traits.source) == len(library)
        assert len(atlas.model.neighbours(1, 30)) == 30
    assert library.notes.selection("Two").tolist() == [1]
    engine.clear_history(library)
    assert engine.open_model(library).ids.tolist() == before.ids[:-1].tolist()
    assert len(list(atlas.model.folder.glob("trained*"))) == 1
    stored = b"".join(file.read_bytes() for file in library.folder.rglob("*") if file.is_file())
    assert b"secret" not in stored.lower()
    assert b"quixotic" not in stored.lower()


def test_undoing_a_removal_gives_a_model_back_what_it_was_trained_on(with_mine):
    before = engine.train(with_mine, engine.Settings(preset="quick")).frozen()
    one, another = engine.open_model(with_mine), engine.open_model(with_mine)
    engine.remove_source(with_mine, 1)
    assert len(one.trained_ids) == len(another.trained_ids) == 1
    engine.undo(with_mine)
    for model in (one, engine.open_model(with_mine)):
        assert model.trained_ids.tolist() == before.ids.tolist()
        assert (model.without_newcomers().xy == before.xy).all()
        assert abs(model.xy - before.xy).mean() < 0.1 * before.xy.std()


def test_what_comes_after_a_removal_is_never_taken_for_what_went(with_mine, tmp_path):
    gone = with_mine.tracks(with_mine.find("Quixotic"))[6].id
    engine.remove_source(with_mine, 2)
    engine.import_files(with_mine, write_table(tmp_path / "mine.csv", MINE))
    again = with_mine.find("Quixotic")
    assert with_mine.tracks(again)[6].title == "Secretsong"
    assert with_mine.tracks(again)[6].id > gone
    assert engine.open_model(with_mine).neighbours(again)


def test_a_model_with_none_of_its_playlists_left_asks_for_training(with_mine):
    engine.remove_source(with_mine, 1)
    with pytest.raises(engine.PlayscapeError, match="were removed"):
        engine.open_model(with_mine)
    assert with_mine.tracks(with_mine.find("Quixotic"))[0].title == "Blue Song 0"


def test_a_playlist_that_was_saved_over_outlives_its_file(with_mine, tmp_path):
    mine = with_mine.find("Quixotic")
    saved = engine.save_playlist(with_mine, "Shorter", with_mine.tracks(mine)[5:], replacing=mine)
    assert engine.import_files(with_mine, tmp_path / "mine.csv").updated == 0
    engine.remove_source(with_mine, 2)
    assert with_mine.search("short") == [saved]
    assert [track.title for track in with_mine.tracks(mine)] == ["Blue Song 5", "Secretsong", "New"]


def grouping(library):
    tracks = [track.id for playlist in library for track in library.tracks(playlist)]
    return [tracks.index(track) for track in tracks]


pairs = st.lists(st.tuples(st.integers(0, 5), st.integers(1, 6)), min_size=1, max_size=5)


@given(st.lists(pairs, min_size=3, max_size=3), st.integers(0, 1))
def test_tracks_are_as_if_a_removed_source_had_never_come(tmp_path_factory, files, removed):
    folder, tables = tmp_path_factory.mktemp("parting"), []
    for n, rows in enumerate(files):
        rows = [(n, f"Mix {n}", "A", f"Song {a}", f"GBAYE160000{b}") for a, b in rows]
        tables.append(write_table(folder / f"{n}.csv", rows, [*HEADER, "isrc"]))
    with engine.Library(folder / "one") as library, engine.Library(folder / "other") as never:
        engine.import_files(library, tables[:2])
        engine.remove_source(library, removed + 1)
        engine.import_files(library, tables[2])
        engine.import_files(never, [tables[1 - removed], tables[2]])
        assert grouping(library) == grouping(never)


def test_other_links_outlast_a_table_with_shifted_ids(library, add):
    header, ids = [*HEADER, "track_id"], [f"spotify:track:{letter * 22}" for letter in "abc"]
    songs = [("The Internet", "Girl"), ("B", "Two"), ("C", "Three")]
    add([(1, "Right", *each, id) for each, id in zip(songs, ids, strict=True)], header)
    add([(2, "Alike", "The Internet, KAYTRANADA", "Girl")])
    add([(3, "Bare", "B", "Two", 7), (3, "Bare", "", "", 7)], header)
    before = [library.tracks(playlist) for playlist in library]
    assert grouping(library) == [0, 1, 2, 0, 1, 1]
    add([(4, "Wrong", *each, ids[n - 1]) for n, each in enumerate(songs)], header)
    assert set(grouping(library)) == {0}
    engine.remove_source(library, 4)
    assert [library.tracks(playlist) for playlist in library] == before
