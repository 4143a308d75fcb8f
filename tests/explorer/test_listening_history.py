"""A listening history, in the commands and in the real window."""

import json

import numpy as np
import pytest

import engine
from explorer.cli import main
from tests import three_playlists
from tests.explorer.gestures import PATIENCE

DAY = 86_400
METAL, JAZZ = ("Slayer", "Slayer piece A"), ("Bill Evans", "Bill Evans piece A")


@pytest.fixture
def folder(tmp_path):
    """Three playlists, and 110 sessions: metal in 2020, and nine times as much jazz in 2021."""
    plays = [(1_580_000_000 + day * DAY, *METAL) for day in range(100)]
    plays += [(1_620_000_000 + day * DAY, *(JAZZ if day else METAL)) for day in range(10)]
    lines = ["uts,artist,track", *(",".join(map(str, play)) for play in plays)]
    (tmp_path / "scrobbles.csv").write_text("\n".join(lines))
    with engine.Library(three_playlists.build(tmp_path)) as library:
        engine.import_files(library, tmp_path / "scrobbles.csv")
    return library.folder


@pytest.mark.parametrize(
    ("options", "count"), [([], 3), (["--search", "2021"], 0), (["--sessions"], 110)]
)
def test_the_command_lists_sessions_only_when_asked(folder, capsys, options, count):
    assert main(["list", *options, "--library", str(folder), "--json"]) == 0
    assert len(json.loads(capsys.readouterr().out)) == count


def test_the_window_shows_plays_and_years_but_lists_no_sessions(qtbot, open_window, folder):
    window = open_window(folder)
    song_map = window.state.song_map
    qtbot.waitUntil(lambda: bool(song_map.map or song_map.error), timeout=PATIENCE)
    window.map.grab()
    assert window.playlists.rows.ids.tolist() == [1, 2, 3]
    assert window.playlists.count.text() == "3 playlists"

    window.songs.order.setCurrentText("Most played")
    rows = map(window.songs.rows.texts, range(3))
    assert [row.plays for row in rows] == ["101 plays", "9 plays", ""]
    metal, jazz = song_map.map.sheet.xy[window.songs.rows.ids[:2]]
    [(years, points)] = window.map.renderer.trails
    assert years == ["2020", "2021"]
    np.testing.assert_allclose(points, [metal, 0.1 * metal + 0.9 * jazz], atol=1e-4)
