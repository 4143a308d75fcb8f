"""Nothing that a person had is lost by an import, a removal or a save."""

import json
import os
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

import engine
from engine.library.history import undo_redo
from engine.library.history.removal import erase_sources
from tests.tables import HEADER, planted_rows, song, write_table


def contents(library):
    return {p.id: (p.name, "".join(t.title for t in library.tracks(p))) for p in library}


def m3u(folder, name, titles, saved=1_700_000_000):
    folder.mkdir(exist_ok=True)
    (file := folder / name).write_text(
        "#EXTM3U\n" + "".join(f"#EXTINF:1,Band - {t}\n/music/Band/{t}.mp3\n" for t in titles)
    )
    os.utime(file, (saved, saved))
    return file


def download(file, year, **playlists):
    """A zip like Spotify's, with the liked songs in a file of their own."""
    liked = [{"artist": "Band", "track": title} for title in playlists.pop("liked")]
    lists = [
        {"name": name, "items": [{"track": {"artistName": "Band", "trackName": t}} for t in titles]}
        for name, titles in playlists.items()
    ]
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in (
            ("Playlist1", {"playlists": lists}),
            ("YourLibrary", {"tracks": liked}),
        ):
            member = zipfile.ZipInfo(f"data/{name}.json", (year, 1, 1, 0, 0, 0))
            archive.writestr(member, json.dumps(content))
    return file


@pytest.mark.parametrize("names", [("Eminem.m3u8", "Eminem.m3u8"), ("Set (1).m3u", "Set (2).m3u")])
def test_a_namesake_is_kept_beside_mine_and_can_be_merged(library, tmp_path, names):
    engine.import_files(library, m3u(tmp_path / "mine", names[0], "abcd"))
    report = engine.import_files(library, m3u(tmp_path / "his", names[1], "xcba", 1_800_000_000))
    assert [titles for _, titles in contents(library).values()] == ["abcd", "xcba"]
    assert (report.updated, report.namesakes) == (0, [(1, 2)])
    engine.merge_playlists(library, 1, 2)
    assert [titles for _, titles in contents(library).values()] == ["abcdx"]
    engine.undo(library)
    assert [titles for _, titles in contents(library).values()] == ["abcd", "xcba"]


def test_an_older_file_at_the_same_path_replaces_nothing(library, tmp_path):
    for titles, saved in (("abcd", 200_000), ("abc", 100_000), ("abcde", 300_000)):
        engine.import_files(library, m3u(tmp_path, "Mix.m3u", titles, saved))
    assert contents(library) == {1: ("Mix", "abcde"), 2: ("Mix", "abc")}


def test_a_newer_download_updates_the_account_and_an_older_or_a_friends_does_not(library, tmp_path):
    engine.import_files(
        library, download(tmp_path / "a.zip", 2020, A="abc", B="def", C="ghi", liked="jkl")
    )
    newer = download(tmp_path / "b.zip", 2022, A="abcx", B="def", C="ghi", liked="jkly")
    report = engine.import_files(library, newer)
    mine = {1: ("A", "abcx"), 2: ("B", "def"), 3: ("C", "ghi"), 4: ("Liked Songs", "jkly")}
    assert (report.updated, report.namesakes, contents(library)) == (2, [], mine)
    for other in (
        download(tmp_path / "friend.zip", 2024, A="abcz", D="mno", liked="pqr"),
        download(tmp_path / "older.zip", 2021, A="abcw", B="def", C="ghi", liked="jklw"),
    ):
        assert engine.import_files(library, other).updated == 0
        assert mine.items() <= contents(library).items()


def test_a_small_slice_of_a_corpus_is_not_the_persons_own(library, tmp_path):
    playlists = [{"pid": 0, "name": "Gym", "tracks": [{"artist_name": "A", "track_name": "x"}]}]
    (tmp_path / "slice.json").write_text(json.dumps({"playlists": playlists}))
    engine.import_files(library, [tmp_path / "slice.json", m3u(tmp_path, "Mine.m3u", "abc")])
    assert [source.own for source in library.sources()] == [False, True]


def test_a_playlist_stays_while_any_source_holds_it(library, add):
    shared = [("s", "Shared", "A", "x")]
    add([*shared, ("o", "Only", "A", "y")])
    add(shared)
    library.notes.save_selection("Both", [1, 2])
    plan = engine.plan_removal(library, 1)
    assert (plan.playlists.tolist(), plan.kept, plan.selections) == ([2], 1, {"Both": 1})
    assert engine.remove_source(library, 1) == 1
    assert contents(library) == {1: ("Shared", "x")}
    assert [(source.id, source.playlists) for source in library.sources()] == [(2, 1)]
    engine.remove_source(library, 2)
    assert not len(library)


def test_a_selection_is_whole_again_once_its_source_is_imported_again(library, add):
    rows = [("1", "One", "A", "x"), ("2", "Two", "A", "y")]
    add(rows)
    library.notes.save_selection("Second", [2])
    engine.remove_source(library, 1)
    assert library.notes.selections() == {"Second": 0}
    engine.clear_history(library)
    add(rows)
    assert [p.name for p in library.playlists(library.notes.selection("Second"))] == ["Two"]


def test_earlier_versions_are_listed_and_restored_after_a_restart(library, tmp_path):
    engine.import_files(library, m3u(tmp_path, "Mix.m3u", "abc"))
    engine.import_files(library, m3u(tmp_path, "Mix.m3u", "abd", 1_800_000_000))
    engine.save_playlist(library, "Short", library.tracks(1)[:1], replacing=1)
    engine.remove_source(library, 1)
    with engine.Library(library.folder) as again:
        found = engine.versions(again, 1)
        assert ["".join(track.title for track in each.tracks) for each in found] == [
            "abc",
            "abd",
            "a",
        ]
        assert found[1].replaced_by.description == "Save over “Mix”"
        engine.restore_version(again, 1, 1)
        assert contents(again) == {1: ("Mix", "abc")}
        assert len(engine.versions(again, 1)) == 4
        with pytest.raises(engine.PlayscapeError, match="no earlier version 4"):
            engine.restore_version(again, 1, 4)


def state(library):
    return (
        [(playlist, library.tracks(playlist)) for playlist in library],
        library.sources(),
        library.search("mix"),
        library.db.execute("SELECT * FROM track_key").fetchall(),
    )


entries = st.lists(
    st.tuples(st.integers(0, 1), st.integers(0, 4), st.integers(1, 5)), min_size=1, max_size=6
)
steps = st.tuples(
    st.sampled_from(["import", "import", "remove", "save", "merge"]), st.integers(0, 1), entries
)


@given(st.lists(steps, min_size=2, max_size=5))
def test_undo_and_redo_pass_through_every_earlier_state(tmp_path_factory, steps):
    folder = tmp_path_factory.mktemp("undo")
    with engine.Library(folder / "library") as library:
        states = [state(library)]
        for kind, n, rows in steps:
            ids = library.ids().tolist()
            if kind == "import" or len(ids) < 2:
                rows = [(p, f"Mix {p}", "A", f"Song {t}", f"GBAYE160000{i}") for p, t, i in rows]
                engine.import_files(
                    library, write_table(folder / f"{n}.csv", rows, [*HEADER, "isrc"])
                )
            elif kind == "remove":
                engine.remove_source(library, library.sources()[-n].id)
            elif kind == "save":
                engine.save_playlist(
                    library, "Saved", library.tracks(ids[0]), ids[1] if n else None
                )
            else:
                engine.merge_playlists(library, ids[n], ids[1 - n])
            if len(engine.changes(library)) == len(states):
                states.append(state(library))
        for step, expected in [(engine.undo, s) for s in states[-2::-1]] + [
            (engine.redo, s) for s in states[1:]
        ]:
            revision = library.next_revision
            step(library)
            assert state(library) == expected
            assert library.next_revision > revision


def test_only_the_last_changes_are_kept(library, add, monkeypatch):
    monkeypatch.setattr(undo_redo, "MAX_CHANGES", 2)
    for title in "abc":
        add([(title, title, "A", title)])
    engine.undo(library)
    engine.undo(library)
    with pytest.raises(engine.PlayscapeError, match="nothing to undo"):
        engine.undo(library)
    assert contents(library) == {1: ("a", "a")}


def test_a_table_of_genres_can_be_undone(library, add):
    add([("Björk", "art pop")], ["artist", "genre"])
    revision = library.notes.genre_revision
    engine.undo(library)
    assert not library.db.execute("SELECT * FROM artist_genre").fetchall()
    assert library.notes.genre_revision > revision


def test_the_history_of_a_corpus_does_not_double_the_library(library, add):
    def size():
        library.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        return (library.folder / "library.sqlite").stat().st_size - empty

    empty = 0
    empty = size()
    add([(n // 10, f"List {n // 10}", f"Band {n % 999}", f"Song {n}") for n in range(30_000)])
    imported = size()
    for step in (lambda: engine.remove_source(library, 1), lambda: engine.undo(library)):
        step()
        assert size() < 1.4 * imported
    assert len(library) == 3000
    engine.undo(library)
    assert size() < 0.5 * imported


def test_erasing_a_source_leaves_no_trace_of_it_and_the_rest_of_the_history(library, add, tmp_path):
    add([("1", "Mine", "A", "x")])
    (tmp_path / "api").mkdir()
    for titles in (["Secretsong", "Both"], ["Both", "Secretlater"]):
        add([("1", "Quixotic", "A", title) for title in titles], name="api/t.csv")
    engine.remove_source(library, 1)
    erase_sources(library, str(tmp_path.resolve() / "api"))
    stored = b"".join(file.read_bytes() for file in library.folder.iterdir()).lower()
    assert b"secret" not in stored
    assert b"quixotic" not in stored
    engine.undo(library)
    assert contents(library) == {1: ("Mine", "x")}


def test_the_map_follows_a_removal_that_is_undone(library, add):
    add(planted_rows(10))
    add([("m", "Mine", *song("jazz", n)) for n in range(8)])
    add([(f"later {id}", *rest) for id, *rest in planted_rows(10, seed=1)])
    before = engine.train(library, engine.Settings(preset="quick")).neighbours(41, 3)
    engine.remove_source(library, 2)
    assert 41 not in engine.open_atlas(library).ids
    engine.undo(library)
    atlas = engine.open_atlas(library)
    assert atlas.ids.tolist() == list(range(1, 82))
    assert atlas.traits.source.tolist() == [1] * 40 + [2] + [3] * 40
    assert atlas.model.neighbours(41, 3)[0].playlist == before[0].playlist


@pytest.mark.parametrize(
    ("first", "second", "artist"),
    [
        ({"encoding": "cp1252"}, {"encoding": "cp1251"}, "Кино"),
        ({"encoding": "cp1251"}, {"encoding": "cp1251", "title_first": True}, "Звезда"),
        ({"encoding": "cp1252"}, {"encoding": "cp1251", "title_first": True}, "Звезда"),
    ],
)
def test_another_reading_takes_the_place_of_the_first(library, tmp_path, first, second, artist):
    (file := tmp_path / "Mix.txt").write_text("Кино - Звезда\nАлиса - Небо\n", "cp1251")
    engine.import_files(library, file, **first)
    library.notes.save_selection("Mine", [1])
    before = contents(library)
    assert engine.import_files(library, file, **second).replaced == ['Mix.txt replaced "Mix".']
    assert (len(library), library.tracks(1)[0].artist) == (1, artist)
    assert library.notes.selections() == {"Mine": 1}
    engine.undo(library)
    assert (contents(library), library.notes.selections()) == (before, {"Mine": 1})


def test_an_encoding_drops_no_other_file_with_the_same_path_and_time(library, tmp_path):
    engine.import_files(library, m3u(tmp_path, "Mix.m3u", "abc"))
    engine.import_files(library, m3u(tmp_path, "Mix.m3u", "xyz"), encoding="utf-8")
    assert contents(library) == {1: ("Mix", "abc"), 2: ("Mix", "xyz")}


def test_undo_and_redo_keep_a_mark_that_was_set_later(library, tmp_path):
    for titles, saved in (("abc", 100_000), ("abcd", 200_000)):
        engine.import_files(library, m3u(tmp_path, "Mix.m3u", titles, saved))
    library.set_own(1, False)
    engine.undo(library)
    assert (contents(library), library.own_sources()) == ({1: ("Mix", "abc")}, [])
    library.set_own(1, True)
    engine.redo(library)
    assert (contents(library), library.own_sources()) == ({1: ("Mix", "abcd")}, [1])


def test_a_merge_puts_the_kept_playlist_in_the_others_selections(library, tmp_path):
    engine.import_files(library, [m3u(tmp_path, f"{t}.m3u", t) for t in ("ab", "cd", "ef")])
    library.notes.save_selection("Mine", [3])
    for step, members in (
        (lambda library: engine.merge_playlists(library, 2, 3), [2]),
        (lambda library: engine.merge_playlists(library, 1, 2), [1]),
        (engine.undo, [2]),
        (engine.undo, [3]),
        (engine.redo, [2]),
        (engine.redo, [1]),
        (lambda library: engine.remove_source(library, library.sources()[-1].id), []),
    ):
        step(library)
        assert library.notes.selection("Mine").tolist() == members
