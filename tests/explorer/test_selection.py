import numpy as np
import polars as pl
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox

from explorer.state.selection import Selection
from tests.described import in_scene
from tests.explorer.gestures import (
    ALT,
    CTRL,
    LEFT,
    SHIFT,
    Key,
    click_map,
    click_row,
    drag,
    finish_jobs,
    listed,
    press,
    selected,
    spots_of,
)


def box_around(window, ids):
    """Two corners, and every playlist between them."""
    spots, everyone = spots_of(window, ids), window.session.sheet.ids
    low, high = spots.min(axis=0).round() - 2, spots.max(axis=0).round() + 2
    at = spots_of(window, everyone)
    return low, high, everyone[((at > low) & (at < high)).all(axis=1)].tolist()


def select(window, ids, title=""):
    window.selection_state.select(Selection(np.array(ids), title))


def test_box_and_lasso_select_add_and_subtract(explorer, described):
    low, high, rock = box_around(explorer, in_scene(described, "rock"))
    press(Key.Key_B)
    drag(explorer, [low, high])
    assert selected(explorer) == sorted(listed(explorer)) == rock

    (left, top), (right, bottom), salsa = box_around(explorer, in_scene(described, "salsa"))
    press(Key.Key_L)
    drag(explorer, [(left, top), (right, top), (right, bottom), (left, bottom)], SHIFT)
    assert selected(explorer) == sorted({*rock, *salsa})
    press(Key.Key_B)
    drag(explorer, [high, low], CTRL)
    assert selected(explorer) == sorted(set(salsa) - set(rock))


def test_clicks_add_and_subtract_and_the_rest_fades_but_stays(explorer, described):
    a, b, c = (described.find(f"{scene} porch 9") for scene in ("rock", "salsa", "blues"))

    def ink(playlist):
        picture, (x, y) = (
            explorer.map.viewport().grab().toImage(),
            spots_of(explorer, [playlist.id])[0],
        )
        return abs(
            picture.pixelColor(int(x), int(y)).lightness() - picture.pixelColor(1, 1).lightness()
        )

    explorer.map.renderer._labels.draw = lambda *_: {}
    explorer.map.zoom(0.99)
    before = ink(c)
    click_map(explorer, a)
    click_map(explorer, b, SHIFT)
    assert selected(explorer) == [a.id, b.id]
    assert 5 < ink(c) < 0.6 * before
    click_map(explorer, a, CTRL)
    assert selected(explorer) == [b.id]


def test_the_table_and_the_charts_share_the_selection(qtbot, explorer, described):
    click_row(explorer.playlists.table, 0)
    click_row(explorer.playlists.table, 2, SHIFT)
    assert selected(explorer) == [1, 2, 3]
    assert len(listed(explorer)) == len(described)

    blues, salsa = in_scene(described, "blues"), in_scene(described, "salsa")[:10]
    select(explorer, blues + salsa)
    genres = explorer.details.summary.charts["genre"]
    qtbot.waitUntil(
        lambda: [(bar.label, bar.share) for bar in genres.bars] == [("Blues", 0.8), ("Latin", 0.2)]
    )
    assert explorer.details.summary.charts["artist"].bars[0].label.startswith("Delta")
    qtbot.wait(20)
    click_row(genres, 1)
    assert selected(explorer) == listed(explorer) == salsa

    click_row(explorer.playlists.table, 3)
    assert (explorer.selection_state.pick.playlist.id, selected(explorer)) == (salsa[3], salsa)
    press(Key.Key_Escape)
    assert explorer.details.summary.isVisible()


def test_an_artists_bar_narrows_to_those_who_have_the_artist(qtbot, explorer, described):
    select(explorer, rock := in_scene(described, "rock"))
    artists = explorer.details.summary.charts["artist"]
    qtbot.waitUntil(lambda: bool(artists.bars))
    artists.setFocus()
    bar = artists.bars[0]
    press(Key.Key_Return)
    assert selected(explorer) == [
        id for id in rock if bar.label in {t.artist for t in described.tracks(id)}
    ]


def test_back_and_forward_retrace_a_walk(explorer, described):
    click_map(explorer, described.find("rock porch 9"))
    walk = [explorer.selection_state.pick.playlist]
    for row in (2, 5):
        click_row(explorer.details.neighbours, row)
        walk.append(explorer.selection_state.pick.playlist)
    for key, place in ((Key.Key_Left, 1), (Key.Key_Left, 0), (Key.Key_Right, 1)):
        press(key, ALT)
        assert explorer.details.title.text() == walk[place].label
    click_map(explorer, described.find("salsa porch 9"))
    assert not explorer.menus.view.forward.isEnabled()


def test_the_keyboard_draws_a_box_picks_and_selects_regions(explorer):
    canvas, sheet = explorer.map, explorer.session.sheet

    def middle():
        return canvas.view.to_map((canvas.view.width / 2, canvas.view.height / 2))

    press(Key.Key_B)
    for key in [Key.Key_Left, Key.Key_Up] * 4:
        press(key)
    low = middle()
    press(Key.Key_Space)
    for key in [Key.Key_Right] * 8 + [Key.Key_Down] * 4:
        press(key)
    press(Key.Key_Return)
    assert (
        selected(explorer)
        == sheet.ids[((sheet.xy > low) & (sheet.xy < middle())).all(axis=1)].tolist()
        != []
    )

    press(Key.Key_Space)
    press(Key.Key_Escape)
    assert selected(explorer) != []
    press(Key.Key_M)
    canvas.box.translateBy(sheet.xy[7] - middle())
    press(Key.Key_Return)
    assert explorer.selection_state.pick.playlist.id == 8
    press(Key.Key_R)
    assert explorer.selection_state.region == sheet.region_of_each()[7]
    press(Key.Key_V)
    assert 8 in selected(explorer)


def test_a_selection_is_saved_exported_and_restored(
    qtbot, open_window, explorer, described, answer, tmp_path
):
    select(explorer, [3, 50, 90])
    answer("Rock & <b>roll")
    press(Key.Key_D, CTRL)
    answer(tmp_path / "chosen.csv")
    press(Key.Key_E, CTRL)
    finish_jobs(qtbot, explorer)
    assert pl.read_csv(tmp_path / "chosen.csv")["playlist_id"].unique().sort().to_list() == [
        3,
        50,
        90,
    ]
    explorer.close()

    again = open_window(described.folder)
    menu = again.menus.select
    menu.menu.aboutToShow.emit()
    assert menu.saved.actions()[0].text() == "Rock && <b>roll (3)"
    menu.saved.actions()[0].trigger()
    assert selected(again) == [3, 50, 90]


def test_a_selection_is_mapped_on_its_own_and_left_again(qtbot, explorer, described):
    select(explorer, ids := in_scene(described, "rock") + in_scene(described, "salsa"))
    press(Key.Key_R, CTRL)
    finish_jobs(qtbot, explorer)
    assert explorer.map.renderer.sheet.ids.tolist() == ids
    click_map(explorer, described.find("salsa porch 9"))
    assert explorer.details.title.text() == "salsa porch 9"
    press(Key.Key_2, ALT)
    assert {label for _, label, *_ in explorer.state.colour_state.colouring.legend()} == {
        "Rock",
        "Latin",
    }
    explorer.search.setText("porch")
    assert set(listed(explorer)) < set(ids)
    QTest.mouseClick(explorer.cards.leave_sheet, LEFT)
    assert len(explorer.map.renderer.sheet.ids) == len(described)


def test_near_duplicates_are_found_and_folded(qtbot, explorer, described):
    explorer.menus.select.duplicates.trigger()
    finish_jobs(qtbot, explorer)
    assert [p.name for p in described.playlists(listed(explorer))] == ["Copy 0", "Copy 1", "Copy 2"]
    click_row(explorer.playlists.table, 0)
    rows = explorer.details.neighbours.neighbours
    assert [len(near.copies) for near in rows.rows[:2]] == [1, 0]
    explorer.details.fold.click()
    assert [near.neighbour.playlist.name for near in rows.rows[:2]] == ["Copy 1", "Copy 2"]
    assert explorer.findChild(QMessageBox) is None
