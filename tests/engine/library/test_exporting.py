import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

import engine
from engine.library.records import Track

URI = "spotify:track:6YUTL4dYpB9xZO5qExPf05"
HEADER = ["playlist_name", "artist", "title", "album", "track_id", "isrc", "path", "duration_ms"]
NAME = "Café <&> night"
ROWS = [
    (NAME, "Calvin Harris", "Summer", "Motion", URI, "GBARL1400296", "", "222000"),
    (NAME, "Tyler, The Creator", '=SUM("a") - Live', "", "", "", "/m/100% #1 é.mp3", "1000"),
    (NAME, "Aimer", "春はゆく", "", "", "", "D:\\Music\\a b.flac", ""),
    (NAME, "+44", "155", "", "", "", "", ""),
    (NAME, "Calvin Harris", "Summer", "Motion", URI, "GBARL1400296", "", "222000"),
]
KEPT = {
    "txt": "artist title",
    "m3u8": "artist title album path duration_ms source_ids",
    **dict.fromkeys(("xspf", "jspf", "csv"), "artist title album path duration_ms source_ids isrc"),
}


def read_back(file):
    with engine.Library(file.with_name(f"from {file.name}")) as library:
        engine.import_files(library, file)
        return library.find(1).name, library.tracks(1)


@pytest.mark.parametrize("ending", KEPT)
def test_each_format_reads_back_the_same(library, add, tmp_path, ending):
    add(ROWS, HEADER)
    engine.export_playlist(NAME, library.tracks(1), file := tmp_path / f"out.{ending}")
    name, tracks = read_back(file)
    assert name == ("out" if ending == "txt" else NAME)
    for field in KEPT[ending].split():
        assert [vars(t)[field] for t in tracks] == [vars(t)[field] for t in library.tracks(1)]


words = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=8)


@given(st.lists(st.tuples(words, words), min_size=1, max_size=3), st.sampled_from(list(KEPT)[1:]))
def test_any_text_reads_back(tmp_path_factory, songs, ending):
    file = tmp_path_factory.mktemp("any") / f"out.{ending}"
    engine.export_playlist("x", [Track(*song, (), None, None, 1, 1) for song in songs], file)
    assert [(track.artist, track.title) for track in read_back(file)[1]] == songs


def test_no_cell_starts_like_a_formula(library, add, tmp_path):
    add(ROWS, HEADER)
    engine.export_playlist("@home", library.tracks(1), tmp_path / "out.csv")
    header, *rows = csv.reader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert header[:4] == ["title", "artist", "album", "isrc"]
    assert (rows[1][0], rows[1][4]) == ('\'=SUM("a") - Live', "'@home")


def test_a_refused_export_leaves_the_file_alone(library, add, tmp_path):
    add([("p", "17")], ["playlist_id", "track_id"])
    (file := tmp_path / "out.m3u8").write_text("mine")
    with pytest.raises(engine.PlayscapeError, match="Only CSV"):
        engine.export_playlist("p", library.tracks(1), file)
    assert file.read_text() == "mine"


OTHER = "spotify:track:" + "b" * 22


@pytest.mark.parametrize(
    ("title", "id", "isrc", "length", "exported"),
    [
        ("Summer", "", "", "", (URI, "GBARL1400296", "/m/a.mp3")),
        ("Summer - 2020 Remaster", "", "", "", (None, None, None)),
        ("Summer (feat. B)", "", "", "223000", (URI, "GBARL1400296", "/m/a.mp3")),
        ("Summer (feat. B)", "", "", "", (None, None, None)),
        ("Summer - Mono", "", "", "", (None, None, None)),
        ("Summer", "", "", "230000", (None, None, None)),
        ("Summer", "", "GBARL2000001", "222000", (None, "GBARL2000001", None)),
        ("Summer", OTHER, "", "", (OTHER, None, None)),
    ],
)
def test_an_export_borrows_only_from_the_same_recording(
    library, add, tmp_path, title, id, isrc, length, exported
):
    add([("p", "Calvin Harris", "Summer", "", URI, "GBARL1400296", "/m/a.mp3", "222000")], HEADER)
    add([("q", "Calvin Harris", title, "", id, isrc, "", length)], HEADER)
    engine.export_playlist("q", library.tracks(2), file := tmp_path / "out.csv")
    [track] = read_back(file)[1]
    assert (next(iter(track.source_ids), None), track.isrc, track.path) == exported
