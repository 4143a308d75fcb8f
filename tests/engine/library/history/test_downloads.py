"""Which downloads update an account's playlists, and which are someone else's."""

import json
import os
import zipfile

import pytest

import engine
from tests.engine.library.history.test_history import contents, download

MINE = {"A": "abcd", "B": "efgh", "C": "ijkl", "liked": "mnop"}
OTHERS = {"W": "qr", "X": "st", "Y": "uv", "Z": "wx"}


def test_a_friend_with_two_namesakes_among_many_playlists_replaces_neither(library, tmp_path):
    engine.import_files(library, download(tmp_path / "mine.zip", 2020, **MINE))
    mine = contents(library)
    his = download(tmp_path / "his.zip", 2022, A="ab", B="ef", liked="yz", **OTHERS)
    assert engine.import_files(library, his).namesakes == [(1, 5), (2, 6)]
    assert mine.items() <= contents(library).items()


def test_an_account_that_has_grown_a_lot_is_still_updated(library, tmp_path):
    engine.import_files(library, download(tmp_path / "a.zip", 2020, **MINE))
    grown = MINE | OTHERS | {"A": "abcdy", "V": "yz"}
    engine.import_files(library, download(tmp_path / "b.zip", 2022, **grown))
    assert (contents(library)[1], len(library)) == (("A", "abcdy"), 9)


def test_a_friends_download_at_the_same_path_replaces_nothing(library, tmp_path):
    file = tmp_path / "my_spotify_data.zip"
    engine.import_files(library, download(file, 2020, **MINE))
    mine = contents(library)
    engine.import_files(library, download(file, 2022, A="abyz", liked="yz", **OTHERS))
    assert mine.items() <= contents(library).items()


@pytest.mark.parametrize("newer", ["his.zip", "his-2.zip"])
def test_a_friends_newer_download_leaves_a_playlist_that_we_both_have(library, tmp_path, newer):
    his = {"A": MINE["A"], "X": "stu", "liked": "xyz"}
    engine.import_files(library, download(tmp_path / "his.zip", 2020, **his))
    engine.import_files(library, download(tmp_path / "mine.zip", 2021, **MINE))
    edited = his | {"A": "abcq", "X": "stuv"}
    engine.import_files(library, download(tmp_path / newer, 2022, **edited))
    assert contents(library)[2] == ("X", "stuv")
    for source in library.sources():
        if "mine.zip" not in source.location:
            engine.remove_source(library, source.id)
    assert [titles for _, titles in contents(library).values()] == list(MINE.values())


def test_a_third_download_updates_a_playlist_that_the_second_left_unchanged(library, tmp_path):
    second = MINE | {"B": "efghq", "C": "ijklr", "liked": "mnops"}
    third = second | {"A": "abcdt"}
    for year, playlists in enumerate((MINE, second, third), start=2020):
        engine.import_files(library, download(tmp_path / f"{year}.zip", year, **playlists))
    assert [titles for _, titles in contents(library).values()] == list(third.values())


def unpacked(folder, saved, edited, **playlists):
    """A download whose files were written on day `saved` of 2027, and last edited on a date."""
    with zipfile.ZipFile(download(folder.with_suffix(".zip"), 2020, **playlists)) as archive:
        archive.extractall(folder)
    content = json.loads((file := folder / "data/Playlist1.json").read_text())
    content["playlists"][0]["lastModifiedDate"] = edited
    file.write_text(json.dumps(content))
    for file in folder.rglob("*.json"):
        os.utime(file, (1_798_761_600 + saved * 86_400,) * 2)
    return folder


@pytest.mark.parametrize("newer_first", [True, False])
@pytest.mark.parametrize(("saved", "edited"), [(9, "2023-01-01"), (1, "2024-06-01")])
def test_the_last_edit_and_then_the_files_time_say_which_download_is_newer(
    library, tmp_path, newer_first, saved, edited
):
    grown = MINE | {"A": "abcdy", "liked": "mnopz"}
    old = unpacked(tmp_path / "old", saved, edited, **MINE)
    new = unpacked(tmp_path / "new", 5, "2024-06-01", **grown)
    for folder in (new, old) if newer_first else (old, new):
        engine.import_files(library, folder)
    assert contents(library)[1] == ("A", "abcdy")
    assert ("Liked Songs", "mnopz") in contents(library).values()


@pytest.mark.parametrize("newer", ["old", "new"])
def test_a_download_without_the_playlist_edited_last_is_still_newer(library, tmp_path, newer):
    engine.import_files(library, unpacked(tmp_path / "old", 1, "2024-06-01", **MINE))
    rest = {"B": MINE["B"], "C": MINE["C"], "liked": "mnopz"}
    engine.import_files(library, unpacked(tmp_path / newer, 5, "2023-01-01", **rest))
    assert [titles for _, titles in contents(library).values()] == ["abcd", "efgh", "ijkl", "mnopz"]
    assert len(library.sources()) == (2 if newer == "old" else 3)
