import polars as pl
import pytest
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QMessageBox

import engine
from engine.training.estimates import LibrarySize
from explorer.dialogs.statistics import StatisticsDialog
from tests.described import in_scene
from tests.explorer.gestures import CTRL, LEFT, SHIFT, Key, finish_jobs, press, selected


def click(qtbot, window, text):
    button = window.models_dialog.buttons[text]
    qtbot.waitUntil(button.isEnabled)
    QTest.mouseClick(button, LEFT)
    finish_jobs(qtbot, window)
    qtbot.wait(10)


def names(dialog):
    return [
        dialog.table.topLevelItem(row).text(0) for row in range(dialog.table.topLevelItemCount())
    ]


def test_the_form_follows_the_encoder_and_refuses_what_cannot_fit(explorer, monkeypatch):
    press(Key.Key_T, CTRL)
    dialog, form = explorer.training, explorer.training.form
    cheap = dialog.cost.text()
    form.editors["encoder"].setCurrentText("dbrnn")
    form.editors["preset"].setCurrentText("thesis")
    assert form.settings().in_use() == engine.Settings(encoder="dbrnn", preset="thesis").in_use()
    assert form.editors["temperature"].isHidden() and not form.editors["layers"].isHidden()
    assert "GB of memory" in cheap != dialog.cost.text()
    assert "GB of the GPU's memory" in dialog.cost.text()
    monkeypatch.setattr(LibrarySize, "of", lambda _: LibrarySize(10**9, 10**11, 10**9))
    dialog.present()
    assert "the computer has" in dialog.cost.text()
    assert not dialog.start.isEnabled()


@pytest.mark.slow
def test_a_sequence_model_is_trained_and_set_beside_another(
    qtbot, explorer, described, answer, tmp_path
):
    explorer.search.setText("name:rock")
    explorer.state.search.select_all()
    press(Key.Key_T, CTRL)
    editors = explorer.training.form.editors
    editors["encoder"].setCurrentText("nmt")
    editors["dimensions"].setValue(32)
    editors["epochs"].setValue(3)
    QTest.mouseClick(explorer.training.start, LEFT)
    finish_jobs(qtbot, explorer)
    assert explorer.session.model.info.settings.encoder == "nmt"
    assert selected(explorer) == in_scene(described, "rock")

    explorer.selection_state.choose(described.find("Journey").id)
    explorer.state.comparison_state.add_current()
    assert len(explorer.map.renderer.trails) == 1
    explorer.menus.model.models.trigger()
    dialog = explorer.models_dialog
    assert "no real order in mine.csv" in dialog.about.text()
    dialog.tabs.setCurrentIndex(3)
    assert (dialog.tabs.neighbours.rowCount(), dialog.tabs.neighbours.columnCount()) == (12, 2)

    dialog.table.selectAll()
    click(qtbot, explorer, "Evaluate")
    assert [card.name for card in dialog.tabs.cards] == [
        "1. Contrastive, balanced",
        "2. NMT, balanced",
    ]
    for name in ("report.csv", "report.png"):
        answer(tmp_path / name)
        click(qtbot, explorer, "Save the report…")
    assert pl.read_csv(tmp_path / "report.csv").filter(task="Bigram shift")["value"].count() == 2
    assert QImage(str(tmp_path / "report.png")).width() == 2400


def test_a_model_is_renamed_exported_deleted_and_imported(
    qtbot, explorer, answer, tmp_path, monkeypatch
):
    press(Key.Key_M, CTRL | SHIFT)
    dialog = explorer.models_dialog
    answer("<b>Mine")
    click(qtbot, explorer, "Rename…")
    assert (names(dialog), explorer.models.currentText()) == (["1. <b>Mine (in use)"], "1. <b>Mine")
    answer(tmp_path / "mine")
    asked = []
    monkeypatch.setattr(
        QMessageBox, "exec", lambda box: asked.append(box.text()) or QMessageBox.StandardButton.Yes
    )
    click(qtbot, explorer, "Export…")
    assert "which tracks and artists it learnt" in asked[0]
    click(qtbot, explorer, "Delete…")
    assert (names(dialog), explorer.map.renderer) == ([], None)
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(tmp_path / "mine.zip"), ""))
    click(qtbot, explorer, "Import…")
    assert names(dialog) == ["2. <b>Mine (in use)"]
    assert explorer.map.renderer is not None


def test_the_librarys_statistics(qtbot, explorer, described, answer, tmp_path):
    explorer.menus.model.statistics.trigger()
    finish_jobs(qtbot, explorer)
    dialog = explorer.findChild(StatisticsDialog)
    assert (
        f"Playlists {len(described)}, entries {sum(p.length for p in described):,}"
        in dialog.numbers.text()
    )
    assert set(dialog._statistics["track_map"]) == {"Blues", "Rock", "Latin"}
    answer(tmp_path / "plots")
    QTest.mouseClick(dialog.save, LEFT)
    assert QImage(str(tmp_path / "plots.png")).width() == 2400
