"""The window by keyboard alone, on a small screen."""

import re

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu, QMessageBox

from explorer.dialogs.library.sources import SourcesDialog
from explorer.dialogs.prompts import confirm
from tests.explorer.gestures import CTRL, SHIFT, Key, listed, press


@pytest.fixture
def window(explorer):
    explorer.resize(1350, 704)
    explorer.selection_state.choose(listed(explorer)[0])
    QApplication.processEvents()
    return explorer


def round_trip(window, key, *modifiers):
    stops = [window.focusWidget()]
    while press(key, *modifiers) or window.focusWidget() not in stops:
        stops.append(window.focusWidget())
    assert window.focusWidget() is stops[0]
    return stops


def names(stops):
    return list(filter(None, (stop.accessibleName() for stop in stops)))


def test_tab_and_f6_go_round_in_reading_order(window):
    stops = round_trip(window, Key.Key_Tab)
    assert names(stops) == [
        "Map", "Colour by", "Legend", "Neighbours", "Tracks", "Search", "Model", "Playlists",
    ]  # fmt: skip
    assert round_trip(window, Key.Key_Backtab, SHIFT)[:0:-1] == stops[1:]
    parts = ["Map", "Legend", "Neighbours", "Search", "Playlists"]
    assert names(round_trip(window, Key.Key_F6)) == parts


def test_every_stop_shows_that_it_has_the_keyboard(window):
    stops = round_trip(window, Key.Key_Tab)
    window.search.setFocus()
    for stop in (each for each in stops if each is not window.search):
        before = stop.grab().toImage()
        while not stop.hasFocus():
            press(Key.Key_Tab)
        assert stop.grab().toImage() != before, stop
        window.search.setFocus()


def test_the_keyboard_never_stays_in_a_panel_out_of_sight(qtbot, window):
    editor = window.menus.make.editor
    press(Key.Key_E)
    QApplication.processEvents()
    assert editor.rows.hasFocus()
    assert window.details.neighbours not in round_trip(window, Key.Key_Tab)
    window.selection_state.choose(listed(window)[1])
    qtbot.waitUntil(window.map.hasFocus)
    press(Key.Key_4, CTRL)
    assert editor.rows.hasFocus()
    window.playlists.table.setFocus()
    press(Key.Key_1, CTRL)
    assert window.map.hasFocus()


def test_the_panels_below_share_their_room_and_leave_the_editor_its_height(qtbot, window):
    press(Key.Key_3, CTRL)
    assert "choose Compare" in window.comparison.shared.text()
    press(Key.Key_E)
    press(Key.Key_L, CTRL | SHIFT)
    qtbot.waitUntil(lambda: not window.menus.sound.panel.flows.busy)
    assert window.tabifiedDockWidgets(window.docks.comparison) == [
        window.menus.sound.panel.parent()
    ]
    assert window.menus.make.editor.rows.height() > window.height() / 3


def test_a_comparison_does_not_inherit_the_flow_panels_height(qtbot, window):
    press(Key.Key_L, CTRL | SHIFT)
    panel = window.menus.sound.panel
    qtbot.waitUntil(lambda: not panel.flows.busy)
    assert panel.height() > window.height() / 2
    panel.parent().hide()
    press(Key.Key_C)
    qtbot.waitUntil(lambda: window.map.height() > window.comparison.height())
    assert window.comparison.isVisible() and window.comparison.height() <= window.height() / 3


def test_no_two_entries_of_a_menu_share_a_letter(window):
    for menu in (window.menuBar(), *window.menuBar().findChildren(QMenu)):
        letters = re.findall("&(.)", " ".join(each.text().lower() for each in menu.actions()))
        assert len(letters) == len(set(letters)), letters


def test_f1_lists_the_keys_that_no_menu_shows(window):
    press(Key.Key_F1)
    assert "K keeps a track" in window.findChild(QMessageBox).text()


def test_the_arrows_reach_a_sources_ticks(window):
    dialog = SourcesDialog(window, window.workflow)
    dialog.show()
    for key in (Key.Key_Home, Key.Key_Right, Key.Key_Right, Key.Key_Space):
        QTest.keyClick(dialog.table, key)
    assert not window.session.library.sources()[0].ordered


def test_the_arrows_start_from_the_model_in_use(window):
    window.menus.model.models.trigger()
    assert "in use" in window.models_dialog.table.currentItem().text(0)


def test_enter_alone_confirms_nothing(window):
    QTimer.singleShot(0, lambda: QTest.keyClick(window.findChild(QMessageBox), Key.Key_Return))
    assert not confirm(window, "Remove everything?")


def test_the_list_is_sorted_from_the_menu(window):
    unsorted, sorts = listed(window), window.menus.view.sorts
    sorts["1"].trigger()
    lengths = [playlist.length for playlist in window.session.library.playlists(listed(window))]
    assert lengths == sorted(lengths) and listed(window) != unsorted
    sorts["-1"].trigger()
    assert listed(window) == unsorted
