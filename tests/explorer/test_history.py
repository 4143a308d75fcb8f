"""Undo, versions, merging and encodings, through the window and the command line."""

import json

from PySide6.QtWidgets import QPushButton

import engine
from explorer.cli import main
from explorer.dialogs.library.encoding import EncodingDialog
from explorer.dialogs.library.history import HistoryDialog, VersionsDialog
from explorer.dialogs.library.import_report import ImportReportDialog
from tests.explorer.gestures import finish_jobs
from tests.tables import song, write_table

RUSSIAN = "Кино - Звезда по имени Солнце\nАквариум - Город золотой\nДДТ - Что такое осень\n"


def mix(file, numbers):
    return write_table(file, [song("salsa", n) for n in numbers], ["artist", "title"])


def click(dialog, text):
    next(button for button in dialog.findChildren(QPushButton) if text in button.text()).click()


def test_namesakes_are_merged_and_that_is_undone_in_the_window(
    qtbot, open_window, trained, tmp_path
):
    engine.import_files(trained, mix(tmp_path / "Set (1).csv", range(6)))
    window = open_window(trained.folder)
    finish_jobs(qtbot, window)
    window.workflow.import_files([str(mix(tmp_path / "Set (2).csv", range(1, 8)))])
    finish_jobs(qtbot, window)
    assert [playlist.length for playlist in trained.search("Set")] == [6, 7]
    click(window.findChild(ImportReportDialog), "Merge")
    finish_jobs(qtbot, window)
    [merged] = trained.search("Set")
    assert (merged.length, len(window.session.atlas.ids)) == (8, 163)

    window.selection_state.choose(merged.id)
    window.menus.file.versions.trigger()
    versions = window.findChild(VersionsDialog)
    assert versions.tracks.count() == 6
    versions.restore.click()
    finish_jobs(qtbot, window)
    assert len(window.selection_state.pick.tracks) == 6

    window.menus.file.history.trigger()
    history = window.findChild(HistoryDialog)
    for _ in ("the restoring", "the merge"):
        history.undo.click()
        finish_jobs(qtbot, window)
    assert [playlist.length for playlist in trained.search("Set")] == [6, 7]
    assert len(window.session.atlas.ids) == 164
    assert history.redo.isEnabled()


def test_a_file_is_read_again_in_another_encoding(qtbot, open_window, trained, tmp_path):
    (tmp_path / "Rock.txt").write_bytes(RUSSIAN.encode("cp1251"))
    window = open_window(trained.folder)
    window.workflow.import_files([str(tmp_path / "Rock.txt")], encoding="cp1252")
    finish_jobs(qtbot, window)
    report = window.findChild(ImportReportDialog)
    assert "Read Rock.txt as cp1252." in report.text.toPlainText()
    click(report, "Encoding of")
    window.findChild(EncodingDialog).start.click()
    finish_jobs(qtbot, window)
    assert trained.tracks(trained.find("Rock"))[0].artist == "Кино"


def test_the_commands_of_the_history(library, tmp_path, capsys):
    def run(*arguments):
        assert main(["--library", str(library.folder), "--json", *map(str, arguments)]) == 0
        out, err = capsys.readouterr()
        return json.loads(out), err

    run("import", mix(tmp_path / "Set (1).csv", range(6)))
    assert run("import", mix(tmp_path / "Set (2).csv", range(1, 8)))[0]["namesakes"] == [[1, 2]]
    assert run("merge", 1, 2)[0]["length"] == 8
    versions, _ = run("history", 1, "--restore", 1)
    assert [len(version["tracks"]) for version in versions] == [6, 8, 6]
    assert "takes 1 playlist" in run("sources", "--remove", 3, "--dry-run")[1]
    assert len(library) == 1
    run("sources", "--remove", 3)
    assert not len(library)
    assert run("undo")[0]["description"] == "Remove Made in Playscape"
    assert len(library) == 1
    assert [change["undone"] for change in run("history")[0]] == [False] * 4 + [True]
