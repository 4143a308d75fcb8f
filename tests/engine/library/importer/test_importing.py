import gzip
import zipfile

import pytest

import engine
from tests.tables import planted_rows, write_table

ROWS = [
    ("1", "One", "A", "x"), ("1", "One", "b", "Y"), ("1", "One", "A", "x"), ("2", "Two", "C", "z"),
]  # fmt: skip
BARE = ["playlist_id", "track_id"]
SPOTIFY = "37i9dQZF1DXcBWIGoYBM5M"


def titles(library):
    return [[track.title for track in library.tracks(playlist)] for playlist in library]


def test_order_repeats_and_spelling_are_kept(library, add):
    report = add(ROWS)
    assert (report.playlists, report.entries) == (2, 4)
    assert titles(library) == [["x", "Y", "x"], ["z"]]
    assert [(p.source_id, p.name, p.length) for p in library] == [("1", "One", 3), ("2", "Two", 1)]


@pytest.mark.parametrize("table", [(ROWS,), ([(1, 1), (1, 2), (2, 1)], BARE)])
def test_importing_twice_adds_nothing_even_from_a_packed_copy(library, tmp_path, table):
    file = write_table(tmp_path / "a.csv", *table)
    copy = tmp_path / "copy.csv.gz"
    copy.write_bytes(gzip.compress(file.read_bytes()))
    engine.import_files(library, file)
    before = list(library.db.iterdump())
    report = engine.import_files(library, [file, copy])
    assert (report.playlists, report.entries) == (0, 0)
    assert report.skipped == {"the playlist is already in the library": 2 * len(table[0])}
    assert list(library.db.iterdump()) == before


def test_a_failed_import_changes_nothing(library, add, tmp_path):
    add(ROWS)
    before = list(library.db.iterdump())
    good = write_table(tmp_path / "good.csv", planted_rows(2))
    bad = write_table(tmp_path / "bad.csv", [*ROWS, ("3", "cut")])
    with pytest.raises(engine.PlayscapeError, match=r"bad\.csv, line 6"):
        engine.import_files(library, [good, bad])
    assert list(library.db.iterdump()) == before


def test_an_interrupted_import_changes_nothing(library, tmp_path):
    def interrupt(progress):
        if progress.stage == "Storing playlists":
            raise KeyboardInterrupt

    before = list(library.db.iterdump())
    with pytest.raises(KeyboardInterrupt):
        engine.import_files(library, write_table(tmp_path / "a.csv", ROWS), interrupt)
    assert list(library.db.iterdump()) == before


def test_bare_playlist_ids_mean_nothing_outside_their_source(library, add):
    add(ROWS)
    add([("1", "One", "A", "x"), ("1", "One", "D", "new")])
    assert titles(library) == [["x", "Y", "x"], ["z"], ["x", "new"]]


def test_the_same_bare_numbers_in_another_file_are_another_playlist(library, add):
    add([(1, 1), (1, 2)], BARE)
    add([(1, 1), (1, 2), (2, 3)], BARE)
    assert len(library) == 3


def test_a_service_playlist_id_is_one_playlist_everywhere(library, add):
    add([(SPOTIFY, "Old name", "A", "x"), (SPOTIFY, "Old name", "b", "Y")])
    report = add([(f"spotify:playlist:{SPOTIFY}", "New name", "B", "y")])
    assert (report.playlists, report.updated) == (1, 1)
    assert [(p.id, p.name) for p in library] == [(1, "New name")]
    assert titles(library) == [["y"]]
    assert not library.search("old")


def test_parts_of_one_service_playlist_never_overwrite_each_other(library, add, tmp_path):
    parts = [
        write_table(
            tmp_path / f"{title}.csv", [(SPOTIFY, "P", "A", title), (SPOTIFY, "P", "A", "x")]
        )
        for title in "ab"
    ]
    engine.import_files(library, parts)
    assert engine.import_files(library, parts).playlists == 0
    add([(SPOTIFY, "P", "A", "c")])
    assert titles(library) == [["a", "x"], ["b", "x"], ["c"]]


def test_another_playlist_under_an_old_id_replaces_nothing(library, add):
    add([("1", "Gym", "A", "a"), ("1", "Gym", "B", "b")], name="mine.csv")
    add([("1", "Wedding", "A", title) for title in "ayz"], name="mine.csv")
    assert [playlist.name for playlist in library] == ["Gym", "Wedding"]


def test_an_edited_file_updates_its_playlists_and_keeps_the_rest(library, add):
    add(ROWS, name="mine.csv")
    add([*ROWS[:3], ("1", "One", "E", "more")], name="mine.csv")
    assert titles(library) == [["x", "Y", "x", "more"], ["z"]]
    assert len(library.sources()) == 1


def test_an_unrelated_file_at_the_same_path_overwrites_nothing(library, add):
    header = ["playlist_id", "track_id", "artist", "title"]
    add([(1, 1, "A", "x")], header, name="export.csv")
    add([(1, 1, "B", "y")], header, name="export.csv")
    assert titles(library) == [["x"], ["y"]]
    assert library.tracks(1)[0].id != library.tracks(2)[0].id


def test_folders_and_zips_are_read_past_a_bad_file(library, tmp_path):
    folder = tmp_path / "files"
    folder.mkdir()
    write_table(folder / "a.csv", ROWS)
    (folder / "notes.txt").write_text("Shopping list")
    with zipfile.ZipFile(folder / "more.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("inner/b.csv", "artist,title\nQ,R\n")
        archive.writestr("__MACOSX/._b.csv", b"\0\5")
    report = engine.import_files(library, folder)
    assert [playlist.name for playlist in library] == ["One", "Two", "b"]
    assert len(report.failed) == 1
    assert "notes.txt" in report.failed[0]


@pytest.mark.parametrize(
    ("corpus", "playlists", "entries", "ordered"),
    [("tidytuesday", 471, 32_833, False), ("triplej", 5_275, 133_642, True)],
)
def test_real_corpora(library, real_data, corpus, playlists, entries, ordered):
    report = engine.import_files(library, real_data / "corpora" / f"{corpus}.csv.gz")
    assert (report.playlists, report.entries, report.skipped) == (playlists, entries, {})
    assert library.sources()[0].ordered == ordered


def test_unidentified_tracks_do_not_reverse_a_djs_list(library):
    text = "0:00 Ana Ray - Steps [LABEL]\n1:00 Bo Lind - Now\nw/ ID - ID\n4:00 ID - ID\n"
    assert engine.import_text(library, text, "Set").reversed == []
    assert library.tracks(1)[0].artist == "Ana Ray"
