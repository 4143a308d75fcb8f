import json

import pytest

import engine
from explorer.cli import main
from tests.described import HEADER, song
from tests.tables import write_table

TRACK_FIELDS = ("artist", "title", "source_ids", "path", "duration_ms", "genre", "tempo")


@pytest.fixture
def run(described, capsys):
    """Gives the JSON, or the one line of a refusal."""

    def run_command(*arguments, status=0):
        assert main(["--library", str(described.folder), *map(str, arguments)]) == status
        assert capsys.readouterr().out or status
        if "--save" in arguments or "--split" in arguments:
            return None
        assert main(["--library", str(described.folder), "--json", *map(str, arguments)]) == status
        printed = capsys.readouterr()
        [line] = (printed.err if status else printed.out).splitlines()
        return line if status else json.loads(line)

    return run_command


def bands(tracks):
    return [track["artist"].split()[0] for track in tracks]


def test_extend_answers_for_each_playlist_of_a_file_and_stores_nothing(run, described, tmp_path):
    rows = [(scene, "", *song(scene, n)) for scene in ("rock", "salsa") for n in range(5)]
    file = write_table(
        tmp_path / "asked.csv", [*rows, ("odd", "", "Nobody", "X", "", "", "")], HEADER
    )
    revision = described.revision
    rock, salsa, odd = run("extend", "--file", file, "-n", 40, "--plain")
    assert rock["query"] | {"source": ""} == {
        "id": None,
        "source_id": "rock",
        "name": "",
        "length": 5,
        "source": "",
    }
    assert rock["tracks"][0].keys() == {*TRACK_FIELDS, "score", "reason"}
    assert bands(salsa["tracks"]) == ["Sol"] * 40
    assert odd["tracks"] == []
    assert "too little" in odd["note"]
    assert described.revision == revision


def test_extend_takes_tracks_or_a_title_and_saves_a_copy(run, described, tmp_path):
    [answer] = run("extend", "--track", "Fog Band 1 - Fog Song 1", "--track", "Fog Song 2", "-n", 5)
    assert bands(answer["tracks"]) == ["Fog"] * 5
    assert bands(run("extend", "--title", "rainy night", "-n", 4)[0]["tracks"]) == ["Delta"] * 4
    before = described.tracks(described.find("rock-1"))
    run("extend", "rock-1", "-n", 4, "--save", "Longer", "--out", tmp_path / "longer.txt")
    assert (
        described.tracks(described.find("Longer"))[:-4]
        == before
        == described.tracks(described.find("rock-1"))
    )
    assert len((tmp_path / "longer.txt").read_text().splitlines()) == 20


def test_bridge_blend_and_make(run, described):
    atlas = engine.open_atlas(described)
    rock, fog = atlas.sheet.xy[atlas.rows_of(map(described.find, ("rock-1", "mystery-1")))]
    assert bands(run("bridge", "blues-1", "salsa-1", "-n", 8))[::7] == ["Delta", "Sol"]
    assert bands(run("bridge", "--via", *rock, "--via", *fog, "-n", 8))[::7] == ["Amp", "Fog"]
    assert {"Amp", "Fog"} <= set(bands(run("blend", "rock-1", "mystery-1", "-n", 8)))
    described.notes.save_selection("Two", atlas.ids[[80, 81]])
    for asked, band in (
        (["rainy"], "Delta"),
        (["--selection", "Two"], "Sol"),
        (["--spot", *fog], "Fog"),
    ):
        assert bands(run("make", *asked, "-n", 6)) == [band] * 6


def test_order_and_tidy(run, described):
    ordered = run("order", "journey", "--first", 20, "--last", 1, "--arc", "falling")
    assert [track["was"] for track in ordered][::31] == [20, 1]
    assert ordered[1]["level"] > ordered[-2]["level"]
    assert [set(bands(part)) for part in run("tidy", "journey")["parts"]] == [{"Delta"}, {"Sol"}]
    run("tidy", "journey", "--split")
    assert [described.find(name).length for name in ("Journey", "Journey (1)", "Journey (2)")] == [
        32,
        16,
        16,
    ]


def test_refusals(run):
    for arguments, cause in (
        (["extend"], "Give a playlist"),
        (["extend", "1", "-n", 0], "1 to 500"),
        (["extend", "--track", "Nothing"], "No track is called"),
        (["bridge", "1"], "two playlists"),
        (["make", "--region", "Nowhere"], "No region"),
        (["generate", "1"], "vae"),
        (["order", "1", "--first", 2, "--last", 2], "two different"),
    ):
        assert cause in run(*arguments, status=1)
