"""The editor, and the tools that open in it."""

from itertools import pairwise

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMenu, QMessageBox

import engine
from explorer.editor.chooser import PlaylistChooser
from explorer.state.selection import Selection
from tests.described import in_scene
from tests.explorer.gestures import (
    CTRL,
    LEFT,
    NO_KEY,
    Key,
    click_row,
    drag,
    finish_jobs,
    press,
    spots_of,
)


@pytest.fixture
def make(explorer):
    return explorer.menus.make


def rows(window):
    return window.state.draft_state.draft.rows


def bands(window):
    return [row.track.artist.split()[0] for row in rows(window)]


def pick(window, source_id):
    playlist = window.session.library.find(source_id)
    window.selection_state.choose(playlist.id)
    return playlist


def click_button(view, name, row):
    view.scrollTo(view.model().index(row, 0))
    QTest.mouseClick(view.viewport(), LEFT, NO_KEY, view.buttons_of(row)[name].center())


def test_keep_reject_and_undo_leave_the_original_alone(explorer, make, qtbot, answer, monkeypatch):
    library, playlist, view = explorer.session.library, pick(explorer, "rock-1"), make.editor.rows
    original = library.tracks(playlist)
    explorer.map.setFocus()
    press(Key.Key_E)
    first = rows(explorer)
    assert make.editor.isVisible()
    assert [row.track for row in first[:16]] == original
    assert [row.is_open and bool(row.reason) for row in first] == [False] * 16 + [True] * 10

    click_button(view, "keep", 17)
    click_button(view, "reject", 18)
    assert [n for n, row in enumerate(rows(explorer)) if row != first[n]] == [17, 18]
    make.draft.others.trigger()
    assert {row.track for row in rows(explorer)[16:]} & {row.track for row in first} == {
        first[17].track
    }
    assert all(a.track.artist != b.track.artist for a, b in pairwise(rows(explorer)[15:]))
    click_row(view, 0)
    press(Key.Key_Delete)
    assert len(rows(explorer)) == 25
    for _ in range(4):
        press(Key.Key_Z, CTRL)
    assert rows(explorer) == first
    make.draft.redo.trigger()
    assert rows(explorer)[17].kept

    monkeypatch.setattr(QMessageBox, "exec", lambda _: QMessageBox.StandardButton.No)
    answer("Rockier")
    make.draft.save_over.trigger()
    make.draft.save.trigger()
    assert library.tracks(playlist) == original
    assert library.find("Rockier").length == 26
    explorer.activateWindow()
    click_row(view, 3)
    press(Key.Key_End, CTRL)
    make.draft.more.trigger()
    assert rows(explorer)[-1].track == original[3]
    monkeypatch.setattr(QMessageBox, "exec", lambda _: QMessageBox.StandardButton.Yes)
    make.draft.save_over.trigger()
    assert library.find("Rockier").length == len(rows(explorer)) > 26
    explorer.jobs.cancel()
    finish_jobs(qtbot, explorer)


def test_drag_pin_order_tidy_and_split(explorer, make, qtbot):
    pick(explorer, "journey")
    make.tidy.trigger()
    view, before = make.editor.rows, rows(explorer)
    assert "two playlists" in make.editor.note.text()
    qtbot.waitUntil(lambda: view.viewport().height() > 200)
    start, end = (
        view.visualRect(view.model().index(row, 0)).topLeft() + QPoint(40, 4) for row in (0, 3)
    )
    QTest.mousePress(view.viewport(), LEFT, NO_KEY, start)
    QTest.mouseMove(view.viewport(), end)
    QTest.mouseRelease(view.viewport(), LEFT, NO_KEY, end)
    assert rows(explorer)[:4] == (before[1], before[2], before[0], before[3])
    assert not make.draft.split.isEnabled()

    click_row(view, 20)
    press(Key.Key_Home, CTRL)
    make.draft.order.trigger()
    assert rows(explorer)[0].track == before[20].track
    assert bands(explorer) == ["Sol"] * 16 + ["Delta"] * 16
    make.draft.arcs["energy", "peak"].trigger()
    assert "too few for an arc" in make.editor.note.text()

    make.editor.search_field.setFocus()
    QTest.keyClicks(make.editor.search_field, before[5].track.title)
    QTest.keyClick(make.editor.search_field, Key.Key_Return)
    make.draft.tidy.trigger()
    assert rows(explorer)[32].warning == f"Repeats “{before[5].track.title}”"
    make.draft.remove_flagged.trigger()
    make.draft.tidy.trigger()
    make.draft.split.trigger()
    assert [explorer.session.library.find(f"Journey ({n})").length for n in (1, 2)] == [16, 16]
    explorer.jobs.cancel()
    finish_jobs(qtbot, explorer)


def test_a_title_starts_a_playlist_whose_dot_follows_its_tracks(explorer, make, answer, tmp_path):
    atlas, mark = explorer.session.atlas, explorer.map.draft_mark

    def scene_at_dot():
        nearest = np.linalg.norm(atlas.sheet.xy - mark.place, axis=1).argmin()
        return atlas.library.playlists([atlas.ids[nearest]])[0].source_id.split("-")[0]

    make.new.trigger()
    QTest.keyClicks(make.editor.name, "rainy <b>night")
    QTest.keyClick(make.editor.name, Key.Key_Return)
    assert bands(explorer) == ["Delta"] * 20
    assert scene_at_dot() == "blues"
    before = rows(explorer)
    make.editor.adventure_slider.setValue(10)
    assert rows(explorer) != before
    make.editor.owned.click()
    own = set(atlas.library.tracks(atlas.library.find("own")))
    assert {row.track for row in rows(explorer)} <= own
    make.editor.owned.click()
    assert len(rows(explorer)) == 20

    explorer.selection_state.select(Selection(np.array(in_scene(atlas.library, "mystery"))))
    make.typical.trigger()
    assert scene_at_dot() == "mystery"
    assert "could not be found" in make.editor.note.text()
    answer(tmp_path / "made.csv")
    make.draft.export.trigger()
    assert (tmp_path / "made.csv").read_text().count("Fog Song") == len(rows(explorer)) == 20
    assert not explorer.grab().isNull()
    engine.remove_source(atlas.library, 1)
    explorer.session.refresh()
    assert rows(explorer) == ()


def test_a_bridge_is_chosen_in_a_dialog_and_a_path_is_drawn(explorer, make):
    pick(explorer, "blues-1")
    make.tools["bridge"].trigger()
    chooser = explorer.findChild(PlaylistChooser)
    assert not chooser.start.isEnabled()
    QTest.keyClicks(chooser.search_field, "salsa porch 1")
    QTest.keyClick(chooser.search_field, Key.Key_Return)
    chooser.reverse.click()
    QTest.keyClick(chooser.search_field, Key.Key_Return)
    assert bands(explorer)[::19] == ["Sol", "Delta"]
    click_button(make.editor.rows, "reject", 18)
    assert bands(explorer)[18] == "Delta"
    assert len(explorer.map.draft_mark.trail) > 2

    explorer.activateWindow()
    library, canvas = explorer.session.library, explorer.map.viewport()
    spots = spots_of(explorer, [library.find(f"{scene}-1").id for scene in ("rock", "mystery")])
    make.path.trigger()
    for spot in spots:
        QTest.mouseClick(canvas, LEFT, NO_KEY, QPointF(*spot).toPoint())
    QTest.mouseDClick(canvas, LEFT, NO_KEY, QPointF(*spots[1]).toPoint())
    assert bands(explorer)[::19] == ["Amp", "Fog"]
    assert explorer.map.tool == "move"
    make.path.trigger()
    drag(explorer, np.linspace(spots[1], spots[0], 30))
    assert bands(explorer)[::19] == ["Fog", "Amp"]


def test_a_draft_outlasts_the_window(explorer, make, open_window, described):
    pick(explorer, "rock-1")
    make.extend.trigger()
    make.editor.row_actions["keep"].trigger()
    before = [(row.track, row.suggested, row.kept) for row in rows(explorer)]
    explorer.close()
    again = open_window(described.folder)
    assert not again.docks.editor.isVisible()
    again.menus.make.last.trigger()
    assert [(row.track, row.suggested, row.kept) for row in rows(again)] == before
    assert before[16][1:] == (True, True)
    assert again.menus.make.editor.name.text() == "rock porch 1"


def test_generating_offers_to_train_its_model(explorer, make, monkeypatch):
    monkeypatch.setattr(QMessageBox, "exec", lambda _: QMessageBox.StandardButton.Yes)
    make.generate.trigger()
    assert explorer.training.isVisible()
    assert explorer.training.form.settings().in_use() == engine.Settings(encoder="vae").in_use()


def test_a_right_click_makes_a_playlist_from_that_spot(explorer, make):
    [spot] = spots_of(explorer, [explorer.session.library.find("salsa-2").id])
    explorer.map.customContextMenuRequested.emit(QPointF(*spot).toPoint())
    menu = explorer.map.findChild(QMenu)
    menu.actions()[0].trigger()
    menu.close()
    assert bands(explorer).count("Sol") == 20
    assert make.editor.name.text().startswith("Near ")
