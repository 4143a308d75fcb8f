import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import engine
from engine.features.words import words_of
from engine.library.metadata import artist_genres
from engine.library.schema import FORMAT_VERSION


@pytest.fixture
def named(library, add):
    names = [
        "Road Trip",
        "road trip",
        "Café del Mar",
        "Twin",
        "Twin",
        "🔥🔥",
        "2016",
        "夜のドライブ",
    ]
    add([(f"id{n}", name, "A", f"T{n}") for n, name in enumerate(names)])
    return library


@pytest.mark.parametrize(
    ("asked", "id"),
    [(3, 3), ("3", 3), ("road trip", 2), ("café del MAR", 3), ("2016", 7), ("id5", 6)],
)
def test_find_takes_an_id_a_name_or_a_source_id(named, asked, id):
    assert named.find(asked).id == id


@pytest.mark.parametrize(
    ("asked", "message"),
    [("Twin", "ids: 4, 5"), ("cafe", "Close to it: 'Café del Mar'"), ("9" * 30, "No playlist")],
)
def test_find_says_why_it_cannot(named, asked, message):
    with pytest.raises(engine.PlayscapeError, match=message):
        named.find(asked)


@pytest.mark.parametrize(
    ("text", "ids"),
    [("tri ro", [1, 2]), ("CAFE", [3]), ("🔥", [6]), ("id6", [7]), ('mar" OR', []), ("夜", [8])],
)
def test_search(named, text, ids):
    assert [playlist.id for playlist in named.search(text)] == ids


def test_sorting(named):
    assert named.ids("name").tolist()[:3] == [7, 3, 1]


def test_any_text_can_be_searched_for(named):
    @given(st.text(max_size=10))
    def searches(text):
        assert len(named.search(text, limit=3)) <= 3

    searches()


def test_the_order_mark_can_be_changed(named):
    named.set_ordered(1, False)
    with engine.Library(named.folder) as again:
        assert not again.sources()[0].ordered


def test_a_library_from_a_newer_version_is_refused_untouched(named):
    named.db.execute("PRAGMA user_version = 99")
    named.close()
    before = (named.folder / "library.sqlite").read_bytes()
    with pytest.raises(engine.PlayscapeError, match="newer Playscape"):
        engine.Library(named.folder)
    assert (named.folder / "library.sqlite").read_bytes() == before


def stored_library(folder, version):
    with closing(sqlite3.connect(folder / "library.sqlite")) as db:
        db.executescript(Path(__file__).with_name(f"format_{version}.sql").read_text("utf-8"))
    return engine.Library(folder)


def test_what_a_person_said_in_format_2_is_kept(tmp_path):
    with stored_library(tmp_path, 2) as library:
        notes = library.notes
        assert (notes.selections(), notes.genre_set) == ({"Both": 2}, "thesis")
        assert notes.genre_corrections()["Rock"].tolist() == [2]
        assert [(named.name, named.sample.tolist()) for named in notes.region_names()] == [
            ("Home", [1, 2])
        ]
        assert artist_genres(library).rows() == [("Björk", "art pop")]
        assert not library.sources()[0].own


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_library_of_each_format_opens_whole_and_still_matches_imports(tmp_path, version):
    here = Path(__file__).parent
    with stored_library(tmp_path, version) as library:
        if version >= 4:  # From then on, a library has a history.
            assert [track.title for track in library.tracks(2)] == ["Track 01", "Help"]
            assert engine.undo(library).description == "Save over “Gym”"
            assert [track.title for track in library.tracks(2)] == ["Help", "Track 01"]
        assert [(p.name, p.length) for p in library] == [("Café", 3), ("Gym", 2)]
        assert [t.title for t in library.tracks(1)] == ["Jóga", "Help! - Remastered 2009", "Jóga"]
        assert [playlist.id for playlist in library.search("cafe")] == [1]
        assert engine.import_files(library, here / "format_1.csv").playlists == 0
        (tmp_path / "new.csv").write_text("artist,title\nbjork,JOGA\n")
        engine.import_files(library, tmp_path / "new.csv")
        assert library.tracks(3)[0].id == library.tracks(1)[0].id
        library.notes.save_selection("Pair", [2, 1])
    with engine.Library(tmp_path) as library:
        assert library.notes.selection("pair").tolist() == [1, 2]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("My 1980's Hip-Hop & R&B playlist vol. 2", ["80s", "hiphop", "rnb"]),
        ("March 2016", []),
        ("Música para DORMIR", ["para", "dormir"]),
    ],
)
def test_words_of_a_name(name, words):
    assert words_of(name) == words


def test_rejected_songs_are_remembered_once_until_they_are_forgotten(named):
    for playlist in (2, 1, 2):
        named.notes.reject(named.tracks(playlist)[0])
    with engine.Library(named.folder) as again:
        assert again.notes.rejected() == [("A", "T1"), ("A", "T0")]
        again.notes.forget_rejections()
    assert named.notes.rejected() == []
