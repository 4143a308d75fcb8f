"""A file is the same track as its path."""

import shutil

import pytest

import engine
from engine.audio.analysis.pipeline import analyse
from engine.audio.lookup import sounds_of
from tests.music import analysed, music, prepared  # noqa: F401

HEADER = ["playlist_name", "artist", "title", "path", "duration_ms"]


def import_m3u(library, file, lines):
    file.write_text("\n".join(map(str, lines)), "utf-8")
    engine.import_files(library, file)
    return library.find(file.stem)


def described(tracks):
    return [(t.id, t.artist, t.title, t.album, t.path, t.duration_ms) for t in tracks]


def test_bare_paths_and_exports_get_the_tags_and_analysis_of_their_files(analysed, tmp_path):  # noqa: F811
    files = [track for playlist in analysed for track in analysed.tracks(playlist)]
    assert any(track.artist is None for track in files)
    bare = import_m3u(analysed, tmp_path / "bare.m3u", [track.path for track in files])
    assert described(analysed.tracks(bare)) == described(files)
    engine.export_playlist("own", files, tmp_path / "own.m3u8")
    engine.import_files(analysed, tmp_path / "own.m3u8")
    for playlist in (bare, analysed.find("own")):
        tracks = analysed.tracks(playlist)
        assert [track.id for track in tracks] == [track.id for track in files]
        assert len(sounds_of(analysed, tracks)) == len(files)


def test_paths_that_came_before_the_analysis_get_it_too(library, music, tmp_path):  # noqa: F811
    folder = shutil.copytree(music / "Anvil", tmp_path / "Anvil")
    names = [f"Anvil/{name}" for name in ("9.mp3", "8.flac", "7.m4a", "6.opus")]
    bare = import_m3u(library, tmp_path / "bare.m3u", names)
    analyse(library, folder)
    tracks = library.tracks(bare)
    assert described(tracks) == described(library.tracks(library.find("Anvilers – Anvil")))
    assert len(sounds_of(library, tracks)) == 4


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        (("A", "Run", "D:\\Music\\x.mp3", ""), ("", "x", "d:/music/X.mp3", ""), True),
        (("A", "Run", "/m/\u00e9.mp3", ""), ("", "e\u0301", "/m/e\u0301.mp3", ""), True),
        (("A", "Run", "/m/x.mp3", ""), ("", "X", "/m/X.mp3", ""), False),
        (("A", "Run", "01.mp3", ""), ("", "01", "01.mp3", ""), False),
        (("A", "Run", "/usb/01.mp3", ""), ("B", "Walk", "/usb/01.mp3", ""), False),
        (("A", "Run", "/usb/Run.mp3", "9000"), ("B", "Run", "/usb/Run.mp3", "9000"), False),
        (("", "Run", "/m/mix.mp3", ""), ("", "Walk", "/m/mix.mp3", ""), False),
        (("A", "Run", "/usb/01.mp3", "100000"), ("", "01", "/usb/01.mp3", "200000"), False),
    ],
)
def test_only_one_song_at_one_absolute_path_is_one_track(library, add, one, other, same):
    add([("p", *one)], HEADER)
    add([("q", *other)], HEADER)
    assert (library.tracks(1)[0].id == library.tracks(2)[0].id) == same


def test_a_file_s_name_does_not_chain_its_tags_to_another_recording(library, add, tmp_path):
    add([("p", "Adele", "Hello", "", "")], HEADER)
    bare = import_m3u(library, tmp_path / "bare.m3u", ["/m/Adele - Hello.mp3"])
    add([("q", "Adele", "Hello (Live)", "/m/Adele - Hello.mp3", "300000")], HEADER)
    studio, live = library.tracks(1)[0], library.tracks(3)[0]
    assert described(library.tracks(bare)) == described([live])
    assert studio.id != live.id
