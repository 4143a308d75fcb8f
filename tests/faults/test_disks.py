"""A full disk, a read-only library and damaged files lose nothing, and say what to do."""

import shutil
import sys
import threading

import pytest
from PySide6.QtWidgets import QMessageBox

import engine
from explorer import log
from explorer.app import ErrorDialogs


def assert_refused(result, advice):
    assert result.returncode == 1
    assert advice in result.stderr.splitlines()[-1]
    assert "Traceback" not in result.stderr


def test_a_full_disk(precious, contents, finish, large_table, tmp_path):
    """Simulated by a limit on the size of files, which fails the same writes."""
    before, saved = contents(), tmp_path / "saved.csv"
    saved.write_text("earlier")
    for line in (["import", large_table], ["train"], ["map", saved, "--vectors"]):
        assert_refused(finish(*line, limit="--fsize=40000"), "Free some space")
    assert finish("neighbours", 1, limit="--fsize=0").returncode == 0
    assert (contents(), saved.read_text()) == (before, "earlier")
    with engine.Library(precious) as library:
        assert [model.id for model in engine.models(library)] == [1]


def test_a_read_only_library_can_be_browsed(precious, contents, finish, large_table):
    before, paths = contents(), [precious, *precious.rglob("*")]
    for path in paths:
        path.chmod(0o555)
    for line in (["neighbours", 1], ["query", "in:Mine"]):
        assert finish(*line).returncode == 0
    for line in (["import", large_table], ["train"], ["selections", "--forget", "Mine"]):
        assert_refused(finish(*line), "work on a copy")
    for path in paths:
        path.chmod(0o755)
    assert contents() == before


@pytest.mark.slow
def test_each_file_of_a_model_cut_short(precious, contents, tmp_path):
    before, model = contents(), precious / "models" / "1"
    whole, outcomes = shutil.copytree(model, tmp_path / "whole"), {}
    with engine.Library(precious) as library:
        expected = engine.ask(engine.open_atlas(library), "like:Made").everything.tolist()
        for name in sorted(file.relative_to(whole) for file in whole.rglob("*.*")):
            shutil.rmtree(model)
            content = (shutil.copytree(whole, model) / name).read_bytes()
            (model / name).write_bytes(content[:-3])
            try:
                assert (
                    engine.ask(engine.open_atlas(library), "like:Made").everything.tolist()
                    == expected
                )
            except engine.PlayscapeError as error:
                outcomes[name.parts[0]] = str(error).rpartition(". ")[2]
    # All the rest is made again without a word.
    assert outcomes == dict.fromkeys(("encoder", "model.json", "trained"), "Train again.")
    assert contents() == before


@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
def test_an_unforeseen_error_is_shown_once_and_logged(qtbot, open_window, precious, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    monkeypatch.setattr(threading, "excepthook", threading.excepthook)
    ErrorDialogs(window := open_window(precious))
    for _ in range(3):
        (thread := threading.Thread(target=lambda: {}["<b>absent</b>"])).start()
        thread.join()
    qtbot.waitUntil(lambda: window.findChild(QMessageBox) is not None)
    [box] = window.findChildren(QMessageBox)
    assert str(log.log_file()) in box.text()
    assert "KeyError: '<b>absent</b>'" in log.log_file().read_text()
