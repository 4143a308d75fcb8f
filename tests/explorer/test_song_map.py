"""The map of songs and artists, in the real window."""

import json

import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest

from explorer.cli.app import main
from tests import three_playlists
from tests.explorer.gestures import LEFT, NO_KEY, PATIENCE, SHIFT, Key, click_row, drag, spots_of


def wait_for_map(qtbot, window):
    song_map = window.state.song_map
    qtbot.waitUntil(lambda: bool(song_map.map or song_map.error), timeout=PATIENCE)
    window.map.grab()
    return song_map.map


def listed(window):
    return [window.songs.rows.texts(row) for row in range(window.songs.rows.rowCount())]


def lit_artists(window):
    dots = window.state.song_map.map.dots.filter(window.map.renderer._highlighted)
    return set(dots["lead"].str.to_lowercase())


def click(window, point):
    QTest.mouseClick(window.map.viewport(), LEFT, NO_KEY, point.toPoint())


def test_a_small_library_opens_on_its_songs(qtbot, open_window, tmp_path):
    window = open_window(three_playlists.build(tmp_path))
    found, song_map = wait_for_map(qtbot, window), window.state.song_map
    library, pick = window.session.library, window.state.music_pick
    assert window.menus.view.subjects["songs"].isChecked()
    assert len(window.map.renderer.cloud.xy) == len(listed(window)) == 72

    late = library.find("Late")
    click(window, dict(window.map.renderer._playlist_areas)[late.id].center())
    assert window.selection_state.pick.playlist == late
    assert lit_artists(window) == three_playlists.artists_in("Late")

    window.search.setText("genre:metal tempo:164..170")
    assert lit_artists(window) == three_playlists.artists_in("Loud")
    window.songs.order.setCurrentText("Fastest first")
    assert [row.tempo for row in listed(window)] == ["165 BPM"] * 4 + ["164 BPM"] * 4
    click_row(window.songs.table, 0)
    assert pick.song.title == listed(window)[0].name
    assert (window.map.renderer.picked_points == found.sheet.xy[window.songs.rows.ids[0]]).all()
    window.search.setText("length:>10")
    assert "for playlists" in window.songs.note.text()
    window.search.clear()
    window.selection_state.choose(None)

    rhymes = library.tracks(library.find("<b>Rhymes</b>"))
    spots = spots_of(window, found.dots_of(found.holding(rhymes)))
    (left, top), (right, bottom) = spots.min(axis=0) - 4, spots.max(axis=0) + 4
    drag(window, [(left, top), (right, top), (right, bottom), (left, bottom)], SHIFT)
    assert song_map.selected_tracks() == rhymes
    assert len(listed(window)) == 24
    qtbot.keyClick(window, Key.Key_Escape)
    assert song_map.selection is None

    window.state.colour_state.colour_by("era")
    legend = window.state.colour_state.colouring.legend()
    assert [(label, size) for _, label, _, size in legend] == [
        ("Before 1970", 24), ("1980s", 24), ("1990s", 24),
    ]  # fmt: skip

    everything = [track for playlist in library for track in library.tracks(playlist)]
    song_map.show_parts(everything, [("Old", everything[:48]), ("New", everything[48:])])
    assert song_map.map is found
    window.map.grab()
    assert [part.name for part in window.map.renderer.parts] == ["Old", "New"]
    click_row(window.legend.classes, 1)
    assert song_map.selected_tracks() == rhymes
    song_map.show_parts(everything, None)
    assert not window.map.renderer.parts

    window.menus.view.subjects["artists"].trigger()
    found = wait_for_map(qtbot, window)
    assert {row.by for row in listed(window)} == {"6 songs"}
    renderer = window.map.renderer
    spots = [QPointF(*spot) for spot in spots_of(window, np.arange(12))]
    dot = next(n for n, at in enumerate(spots) if renderer.playlist_marked_at(at) is None)
    click(window, spots[dot])
    assert pick.artist == found.dots["lead"][dot]


def test_a_playlist_opens_as_its_songs_and_they_as_a_draft(qtbot, explorer, described):
    song_map, journey = explorer.state.song_map, described.find("Journey")
    assert not song_map.is_shown and explorer.songs.isHidden()
    explorer.selection_state.choose(journey.id)
    explorer.menus.select.map_songs.trigger()
    wait_for_map(qtbot, explorer)
    assert [row.name for row in listed(explorer)] == [t.title for t in described.tracks(journey)]

    explorer.search.setText("sol band")
    explorer.songs.select_all.click()
    explorer.menus.select.new_playlist.trigger()
    assert explorer.state.draft_state.draft.tracks == described.tracks(journey)[16:]

    explorer.cards.leave_sheet.click()
    assert explorer.map.renderer.sheet is explorer.session.sheet
    assert explorer.songs.isHidden()


@pytest.mark.parametrize(("of", "dots"), [("songs", 72), ("artists", 12)])
def test_the_command_draws_them_with_no_model(qapp, tmp_path, capsys, of, dots):
    file, library = tmp_path / "map.png", str(three_playlists.build(tmp_path))
    main(["map", str(file), "--of", of, "--size", "400", "--json", "--library", library])
    assert json.loads(capsys.readouterr().out)[of] == dots
    assert QImage(str(file)).width() == 400
