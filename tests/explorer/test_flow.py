import json
import subprocess
import sys
from pathlib import Path

import miniaudio
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QMessageBox

from engine.audio import mixing
from engine.audio.transitions.training import trained_transitions
from explorer.cli import main
from explorer.flow import player
from tests.explorer.gestures import LEFT, PATIENCE, Key, click_row, finish_jobs
from tests.music import analysed, music, prepared  # noqa: F401

# ruff: noqa: F811


@pytest.fixture
def show_panel(qtbot, monkeypatch):
    monkeypatch.setattr(player, "BACKENDS", [miniaudio.Backend.NULL])

    def show(window):
        window.menus.sound.flow.trigger()
        return settled(qtbot, window.menus.sound.panel)

    return show


def settled(qtbot, panel):
    qtbot.waitUntil(lambda: not panel.flows.busy, timeout=PATIENCE)
    return panel


def choose(box, typed):
    box.setFocus()
    box.lineEdit().selectAll()
    QTest.keyClicks(box, typed)
    for key in (Key.Key_Down, Key.Key_Return):
        QTest.keyClick(box.completer().popup(), key)


def titles(panel):
    return [step.track.title for step in panel.steps]


def told(window):
    return " ".join(box.text() for box in window.findChildren(QMessageBox))


def paths_in(file):
    return [line for line in file.read_text("utf-8").splitlines() if not line.startswith("#")]


def test_from_a_folder_to_a_map_and_an_exported_playlist(
    qtbot, open_window, show_panel, analysed, music, answer, monkeypatch, tmp_path
):
    window = open_window(analysed.folder)
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(music))
    window.menus.sound.analyse.trigger()
    finish_jobs(qtbot, window)
    assert len(window.session.atlas.ids) == 5
    assert "3 files could not be used" in told(window) and "silent.wav: it is silent" in told(
        window
    )

    panel = show_panel(window)
    assert [len(figure.steps) for figure in panel.figures.values()] == [12, 12, 12]
    answer(tmp_path / "out.m3u8")
    panel.export.trigger()
    assert paths_in(tmp_path / "out.m3u8") == [step.track.path for step in panel.steps]
    answer("Evening")
    panel.save.trigger()
    assert [track.title for track in analysed.tracks(analysed.find("Evening"))] == titles(panel)
    assert not panel.flows.busy


def test_choosing_swapping_and_hearing(qtbot, open_window, show_panel, analysed, monkeypatch):
    panel = show_panel(open_window(analysed.folder))
    controls, figure = panel.controls, panel.figures["dcg"]
    choose(controls.seed, "armygeddon 100")
    choose(controls.via, "COHERENCE")
    choose(controls.end, "space")
    controls.length.setValue(7)
    assert titles(settled(qtbot, panel))[::3] == [
        "armygeddon 100", "Coherence 60", "Through Space 60",
    ]  # fmt: skip
    assert figure.caption_at(QPoint(2, 20))[0].split()[0] in ("metal", "electronic", "rock")
    assert not figure.grab().isNull()

    click_row(figure, 1)
    before, offered = titles(panel), panel.runners_up.actions()[0]
    wanted = offered.text()
    offered.trigger()
    after = titles(settled(qtbot, panel))
    assert panel.measure == "dcg" and wanted.endswith(after[1]) and after[1] != before[1]
    assert after[::3] == before[::3] and len(set(after)) == 7

    monkeypatch.setattr(mixing, "EXCERPT_SECONDS", 0.7)
    heard = []
    panel.player.moved.connect(lambda: heard.append(figure.playing and figure.playing[0]))
    QTest.keyClick(figure, Key.Key_Return)
    qtbot.waitUntil(lambda: not panel.stop.isEnabled(), timeout=PATIENCE)
    assert heard[1] == 0 and set(heard) <= {None, 0, 1} and heard[-1] is None
    panel.play.trigger()
    assert panel.status.text().startswith("Playing") and figure.playing[0] == 1
    controls.length.setValue(2)
    assert "do not fit" in settled(qtbot, panel).status.text()
    assert panel.player.position is None and not panel.export.isEnabled()


def test_a_seed_is_typed_and_entered_at_once(qtbot, open_window, show_panel, analysed):
    window = open_window(analysed.folder)
    panel = show_panel(window)
    wanted = titles(panel)[-1]
    assert window.focusWidget() is panel.controls.seed
    QTest.keyClicks(panel.controls.seed, wanted)
    QTest.keyClick(panel.controls.seed.completer().popup(), Key.Key_Return)
    assert titles(settled(qtbot, panel))[0] == wanted
    via = panel.controls.via
    via.setFocus()
    QTest.keyClicks(via, titles(panel)[-1])
    QTest.keyClick(via.completer().popup(), Key.Key_Return)
    assert len(panel.controls.stops) == 2 and not settled(qtbot, panel).flows.error


@pytest.mark.slow
def test_training_transitions_from_the_dialog(qtbot, open_window, show_panel, analysed):
    window = open_window(analysed.folder)
    panel, dialog = show_panel(window), window.training
    panel.controls.predictor.setCurrentText("lstm")
    assert "not been trained" in settled(qtbot, panel).status.text()
    window.menus.sound.train.trigger()
    dialog.transitions_form.editors["epochs"].setValue(2)
    QTest.mouseClick(dialog.start, LEFT)
    finish_jobs(qtbot, window)
    assert len(dialog.curve.getData()[1]) == 2 and not dialog.isVisible()
    errors = trained_transitions(analysed.folder).errors
    # It starts as the blend, so keeping the best pass means that it cannot end up worse.
    assert errors["lstm"] == pytest.approx(min(errors["blend"], *dialog.curve.getData()[1]), 1e-4)
    assert "Flows will use" in told(window)
    assert "what the LSTM predicted" in settled(qtbot, panel).status.text()


def test_the_panel_without_music_offers_to_analyse_some(explorer, show_panel):
    panel = show_panel(explorer)
    assert "no analysed music" in panel.empty_hint.text() and panel.empty_hint.isVisible()
    assert not any(figure.isVisible() for figure in panel.figures.values())
    assert explorer.focusWidget().text() == "Analyse a folder…"
    assert not (panel.controls.isEnabled() or panel.play.isEnabled())
    explorer.menus.sound.train.trigger()
    assert not explorer.training.start.isEnabled()


def test_on_the_command_line(analysed, music, tmp_path, capsys):
    def run(*arguments):
        status = main([*map(str, arguments), "--library", str(analysed.folder), "--json"])
        out, errors = capsys.readouterr()
        return json.loads(out) if status == 0 else errors

    report = run("analyse", music / "Orbit")
    assert report == {"files": 4, "analysed": 0, "albums": 5, "skipped": []}
    seed, out = music / "Comet" / "9.mp3", tmp_path / "out.m3u8"
    tracks = run("flow", seed, "-n", 5, "--measure", "l2", "--export", out, "--save", "Mine")
    assert len(tracks) == 5 and Path(tracks[0]["path"]) == seed
    assert tracks[0].keys() >= {"artist", "title", "source_ids", "path"}
    assert paths_in(out) == [track["path"] for track in run("show", "Mine")["tracks"]]
    assert run("flow", seed, "-n", 0) == "playscape: Length must be from 1 to 500\n"
    assert run("flow", tmp_path / "no.mp3").endswith("no.mp3: there is no such file\n")


def test_the_panel_and_the_lookup_import_no_torch():
    code = "import sys, explorer.flow.panel, engine.audio.lookup; print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
