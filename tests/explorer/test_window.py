import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import (
    QAction,
    QDropEvent,
    QNativeGestureEvent,
    QPointingDevice,
    QTextDocument,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

import engine
from explorer.dialogs.library.sources import SourcesDialog
from tests.explorer.gestures import LEFT, NO_BUTTON, NO_KEY, PATIENCE, finish_jobs, spot_of
from tests.tables import planted_rows, scene_of, song, write_table


@pytest.fixture
def window(open_window, trained):
    return open_window(trained.folder)


def drop(window, file):
    files = QMimeData()
    files.setUrls([QUrl.fromLocalFile(file)])
    window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, files, LEFT, NO_KEY))


def start_training(qtbot, window, epochs):
    window.menus.model.train.trigger()
    window.training.form.editors["epochs"].setValue(epochs)
    qtbot.mouseClick(window.training.start, LEFT)


def test_from_first_launch_to_neighbours(qtbot, open_window, tmp_path, monkeypatch):
    window = open_window(tmp_path / "own")
    finish_jobs(qtbot, window)
    assert len(window.session.model.ids) > 2000
    assert "simulated" in window.cards.notice.text()
    assert "simulated" in window.windowTitle()

    table = write_table(tmp_path / "mine.csv", planted_rows())
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([str(table)], ""))
    qtbot.mouseClick(window.cards.offer, LEFT)
    qtbot.waitUntil(lambda: window.map.preview.xy is not None, timeout=PATIENCE)
    finish_jobs(qtbot, window)
    library = window.session.library
    assert [source.name for source in library.sources()] == ["mine.csv"]
    assert window.playlists.rows.rowCount() == len(window.session.model.ids) == 160

    start_training(qtbot, window, epochs=30)
    assert window.training.progress.isVisible()
    finish_jobs(qtbot, window)
    assert len(window.training.curve.getData()[1]) > 10
    assert window.training.map_preview.preview.xy is not None
    assert (window.session.model.info.id, window.session.model.info.settings.epochs) == (2, 30)
    assert window.models.count() == 2

    wanted = library.find("salsa 5")
    qtbot.mouseClick(window.map.viewport(), LEFT, pos=spot_of(window, wanted))
    assert window.details.title.text() == "salsa 5"
    assert window.details.tracks.rowCount() == 13
    rows = window.details.neighbours.neighbours.rows
    assert {scene_of(near.neighbour.playlist) for near in rows} == {"salsa"}
    assert str(rows[0].reason).startswith("Shares")
    assert len(window.map.renderer.picked_points) == len(rows) + 1

    view = window.details.neighbours
    qtbot.mouseClick(view.viewport(), LEFT, pos=view.visualRect(view.model().index(0)).center())
    assert window.selection_state.pick.playlist == rows[0].neighbour.playlist


def test_hover_shows_the_name_and_top_artists(qtbot, window, trained):
    qtbot.mouseMove(window.map.viewport(), spot_of(window, trained.find("metal 7")))
    qtbot.waitUntil(window.map.hover.isVisible)
    assert window.map.hover.name.text() == "metal 7"
    assert "Iron Band" in window.map.hover.about.text()


def test_wheel_and_pinch_zoom_around_the_pointer(window, trained):
    canvas, playlist = window.map.viewport(), trained.find("jazz 3")
    at, before = QPointF(spot_of(window, playlist)), window.map.view.scale
    phase, turn = Qt.ScrollPhase.NoScrollPhase, QPoint(0, 240)
    QApplication.sendEvent(
        canvas,
        QWheelEvent(at, canvas.mapToGlobal(at), QPoint(), turn, NO_BUTTON, NO_KEY, phase, False),
    )
    wheeled = window.map.view.scale
    kind, device = Qt.NativeGestureType.ZoomNativeGesture, QPointingDevice.primaryPointingDevice()
    QApplication.sendEvent(canvas, QNativeGestureEvent(kind, device, 2, at, at, at, 0.5, QPointF()))
    assert wheeled > 1.2 * before
    assert window.map.view.scale == pytest.approx(1.5 * wheeled)
    assert (spot_of(window, playlist) - at.toPoint()).manhattanLength() <= 3


def test_dragging_pans_and_picks_nothing(qtbot, window, trained):
    canvas, playlist = window.map.viewport(), trained.find("jazz 3")
    start = spot_of(window, playlist)
    qtbot.mousePress(canvas, LEFT, pos=start)
    for step in (20, 40, 60):
        qtbot.wait(30)
        qtbot.mouseMove(canvas, start + QPoint(step, step))
    qtbot.mouseRelease(canvas, LEFT, pos=start + QPoint(60, 60))
    assert (spot_of(window, playlist) - start - QPoint(60, 60)).manhattanLength() <= 2
    assert window.selection_state.pick is None


def test_search_picks_from_the_keyboard_and_a_loner_says_so(qtbot, window):
    qtbot.keyClick(window, Qt.Key.Key_F, Qt.KeyboardModifier.ControlModifier)
    qtbot.keyClicks(QApplication.focusWidget(), "zzy\r")
    assert window.playlists.rows.rowCount() == 1
    assert window.details.title.text() == "Zzyzx"
    assert "in common" in window.details.note.text()
    assert not window.details.neighbours.isVisible()
    qtbot.keyClick(window, Qt.Key.Key_Escape)
    assert window.selection_state.pick is None


def test_the_table_sorts_and_picks(qtbot, window):
    table = window.playlists.table
    table.horizontalHeader().setSortIndicator(1, Qt.SortOrder.AscendingOrder)
    qtbot.mouseClick(
        table.viewport(), LEFT, pos=table.visualRect(table.model().index(0, 0)).center()
    )
    assert window.selection_state.pick.playlist.source_id == "jazz-short"


@pytest.mark.parametrize("ending", ["cancel", "kill"])
def test_a_stopped_job_leaves_the_previous_model(qtbot, window, trained, ending):
    start_training(qtbot, window, epochs=1000)
    with qtbot.waitSignal(
        window.jobs.progressed, timeout=PATIENCE, check_params_cb=lambda p: bool(p.loss)
    ):
        qtbot.mouseClick(window.map.viewport(), LEFT, pos=spot_of(window, trained.find(3)))
    assert window.selection_state.pick.neighbours
    if ending == "cancel":
        qtbot.mouseClick(window.training.progress.cancel, LEFT)
    else:
        window.jobs._worker.kill()
    finish_jobs(qtbot, window)
    assert [info.id for info in engine.models(trained)] == [window.session.model.info.id] == [1]
    assert (window.findChild(QMessageBox) is not None) == (ending == "kill")
    qtbot.waitUntil(lambda: not list(trained.folder.glob("models/scratch/*/")))


def test_a_dropped_file_lands_on_the_map_and_its_html_stays_text(qtbot, window, tmp_path):
    name = "<b>Bold</b> & <img src=x>"
    drop(window, write_table(tmp_path / "new.csv", [("n", name, *song("techno", 2))]))
    finish_jobs(qtbot, window)
    assert (window.session.model.info.id, window.session.model.newcomers) == (1, 1)
    window.search.setText("bold")
    window.playlists.table.selectRow(0)
    assert scene_of(window.selection_state.pick.neighbours[0].neighbour.playlist) == "techno"
    assert window.details.title.textFormat() == Qt.TextFormat.PlainText
    tip = QTextDocument()
    tip.setHtml(window.playlists.rows.index(0, 0).data(Qt.ItemDataRole.ToolTipRole))
    assert tip.toPlainText().startswith(name)


def test_playlists_imported_elsewhere_are_offered_a_place(qtbot, window, trained, tmp_path):
    engine.import_files(trained, write_table(tmp_path / "n.csv", [("n", "N", *song("jazz", 2))]))
    window.session.refresh()
    assert window.cards.offer.text() == "Update the map"
    qtbot.mouseClick(window.cards.offer, LEFT)
    finish_jobs(qtbot, window)
    assert len(window.map.renderer.cloud.xy) == len(trained)
    assert not window.cards.offer.isVisible()


def test_a_bad_file_is_explained(qtbot, window, tmp_path):
    drop(window, write_table(tmp_path / "bad.csv", [("1", "cut")]))
    finish_jobs(qtbot, window)
    assert "bad.csv, line 2" in window.findChild(QMessageBox).text()


def test_a_damaged_model_is_offered_for_training(open_window, trained):
    (trained.folder / "models" / "1" / "trained" / "xy.npy").unlink()
    window = open_window(trained.folder)
    assert window.playlists.rows.rowCount() == len(trained)
    assert window.cards.offer.isVisible()
    assert window.cards.offer.text() == "Train a model…"


def test_the_theme_repaints_the_map_and_the_layout_is_remembered(open_window, window, trained):
    def lightness():
        return window.map.grab().toImage().pixelColor(3, 3).lightness()

    window.appearance.choose("light")
    assert lightness() > 200
    window.appearance.choose("dark")
    assert lightness() < 50
    window.docks.playlists.toggleViewAction().trigger()
    window.close()
    again = open_window(trained.folder)
    assert again.appearance.theme.dark
    docks = again.docks.playlists, again.docks.details, again.docks.comparison
    assert [dock.isVisible() for dock in docks] == [False, True, False]


def test_a_source_can_be_marked_unordered(window, trained):
    dialog = SourcesDialog(window, window.workflow)
    dialog.table.topLevelItem(0).setCheckState(2, Qt.CheckState.Unchecked)
    assert not trained.sources()[0].ordered


def test_no_two_commands_share_a_shortcut(window):
    keys = [key.toString() for action in window.findChildren(QAction) for key in action.shortcuts()]
    assert len(keys) > 30
    assert [key for key in keys if keys.count(key) > 1] == []
