"""What is shown of entries that have no artist, no title, or a placeholder for one."""

import pytest

import engine
from engine.analysis.dedup import group_duplicates
from engine.library.records import Track
from explorer.cli import main
from tests.tables import planted_rows

QUICK = engine.Settings(preset="quick")


def playlist(name, known, titles):
    rows = [("Queen", f"Song {n}") for n in known] + [("", title) for title in titles]
    return [(name, name, *row) for row in rows]


def numbered(word, count):
    return [f"{word} {n:02}" for n in range(count)]


@pytest.mark.parametrize(
    ("first", "second", "alike"),
    [
        (([0], numbered("Dirge", 19)), ([0], numbered("Jig", 19)), False),
        (([0], numbered("Track", 19)), ([0], numbered("Track", 19)), False),
        (([0], ["<MISSING>"] * 19), ([0], ["<MISSING>"] * 19), False),
        (([0], numbered("Dirge", 19)), ([0], numbered("Dirge", 18)), True),
        ((range(14), numbered("Dirge", 3)), (range(14), numbered("Jig", 3)), True),
        ((range(14), numbered("Dirge", 3)), (range(14), numbered("Jig", 4)), False),
    ],
)
@pytest.mark.parametrize("others", [0, 1000])
def test_every_entry_counts_toward_near_duplicates(library, add, first, second, alike, others):
    rest = [(n, "x", f"Band {n % 9}", f"Tune {n + k}") for n in range(others) for k in range(2)]
    add(playlist("a", *first) + playlist("b", *second) + playlist("c", [0, 90, 91], []) + rest)
    model = engine.train(library, QUICK)
    assert [ids.tolist() for ids in engine.near_duplicates(model)] == [[1, 2]] * alike
    neighbours = [near for near in model.neighbours(3) if near.playlist.id < 3]
    assert list(map(len, group_duplicates(model, neighbours))) == ([2] if alike else [1, 1])


@pytest.mark.parametrize(
    ("title", "artist_key", "path", "label"),
    [
        ("<MISSING>", 1, None, "Track id x1"),
        ("[none]", 1, "C:\\Music\\a b.mp3", "a b.mp3"),
        ("N/A", None, "/music/a.flac", "a.flac"),
        ("???", None, None, "Track id x1"),
        ("?", 1, None, "?"),
        ("Missing", None, None, "Missing"),
        ("Track 01", None, None, "Track 01"),
    ],
)
def test_a_missing_value_is_no_title(title, artist_key, path, label):
    assert Track("Someone", title, ("x1",), path, None, 1, artist_key).label == label


def test_a_missing_title_is_neither_shown_nor_suggested(library, add, capsys):
    gone = "<MISSING>", "<MISSING>", "2b2S9w60neGvaXD70DDDkT"
    rows = [(*row, "") for row in planted_rows(10)]
    rows += [(f"jazz-{n}", "", *gone) for n in range(1, 10)]
    add(rows, ["playlist_id", "playlist_name", "artist", "title", "track_id"])
    engine.train(library, QUICK)
    atlas, jazz = engine.open_atlas(library), [library.find(f"jazz-{n}") for n in range(10)]
    for found in (
        engine.extend(atlas, jazz[0]),
        engine.blend(atlas, jazz[1:3]),
        engine.make(atlas, jazz),
    ):
        assert found and "<MISSING>" not in [each.track.title for each in found]
    commonest = engine.summarise(atlas, jazz).tracks[0]
    assert (commonest.name, commonest.artist) == (f"Track id {gone[2]}", "")
    for command in (["show", "jazz-1"], ["compare", "jazz-1", "jazz-2"]):
        assert main([*command, "--library", str(library.folder)]) == 0
        shown = capsys.readouterr().out
        assert gone[2] in shown and "MISSING" not in shown


def test_untagged_files_that_two_playlists_hold_are_shared(library, tmp_path):
    for name, files in (("first", range(5)), ("second", range(2, 9))):
        file = tmp_path / f"{name}.m3u"
        file.write_text("".join(f"/music/take{n}.mp3\n" for n in files))
        engine.import_files(library, file)
    [near] = engine.train(library, QUICK).neighbours(1)
    [reason] = engine.explain(library, library.find(1), [near.playlist])
    assert str(reason) == "Shares 3 tracks"
    assert near.score > 0.1
