"""No output lands on a library or on a source, and no reading command starts a library."""

import zipfile

import pytest
from PySide6.QtWidgets import QFileDialog

import engine
from explorer.cli import main
from explorer.dialogs.prompts import TABLES, ask_file
from tests.tables import planted_rows, write_table


@pytest.fixture
def run(capsys):
    def status_and_errors(folder, *arguments):
        return main([*map(str, arguments), "--library", str(folder)]), capsys.readouterr().err

    return status_and_errors


@pytest.mark.parametrize(
    "name",
    [
        "library.sqlite", "library.sqlite-wal", "library.sqlite-shm", "spotify.sqlite",
        "draft.json", "models/1/model.json", "models/new.zip", "sound", "models/../library.sqlite",
    ],
)  # fmt: skip
def test_no_output_lands_on_the_library(run, trained, name):
    count, file = len(trained), trained.folder / name
    status, errors = run(trained.folder, "models", "--export", 1, file, "--overwrite")
    assert (status, "belongs to the library" in errors) == (1, True)
    with engine.Library(trained.folder) as reopened:
        assert len(reopened) == count


def test_links_and_other_libraries_are_kept_off_too(run, trained, library, tmp_path):
    (tmp_path / "soft.zip").symlink_to(trained.folder / "library.sqlite")
    (tmp_path / "hard.zip").hardlink_to(trained.folder / "models/1/model.json")
    (tmp_path / "folder").symlink_to(trained.folder / "models")
    for name in "soft.zip", "hard.zip", "folder/1/model.json", "library/library.sqlite":
        status, errors = run(trained.folder, "models", "--export", 1, tmp_path / name)
        assert (status, "belongs to the library" in errors) == (1, True)
    assert run(trained.folder, "models", "--export", 1, trained.folder / "mine.zip")[0] == 0


def test_the_api_keeps_off_a_models_files(trained):
    array = next((trained.folder / "models/1/trained").glob("*.npy"))
    before = array.read_bytes()
    with pytest.raises(engine.PlayscapeError, match="belongs to the library"):
        engine.save_map(engine.open_model(trained), array)
    assert array.read_bytes() == before


@pytest.mark.parametrize(
    "command", [("export", 1), ("map",), ("query", "jazz", "--out"), ("extend", 1, "--out")]
)
def test_a_source_is_replaced_only_when_asked(run, trained, tmp_path, command):
    engine.import_files(
        trained, source := write_table(tmp_path / "mine.csv", [("m", "M", "A", "B")])
    )
    before = source.read_bytes()
    status, errors = run(trained.folder, *command, tmp_path / "trained/../mine.csv")
    assert (status, "--overwrite" in errors, source.read_bytes()) == (1, True, before)
    assert run(trained.folder, *command, source, "--overwrite")[0] == 0
    assert source.read_bytes() != before
    assert run(trained.folder, *command, source)[0] == 1
    assert [run(trained.folder, *command, tmp_path / "other.csv")[0] for _ in range(2)] == [0, 0]


def test_the_zip_that_held_a_source_is_kept(run, trained, tmp_path):
    with zipfile.ZipFile(file := tmp_path / "download.zip", "w") as archive:
        archive.writestr("lists/mine.csv", "artist,title\nLow,Words\n")
    engine.import_files(trained, file)
    assert run(trained.folder, "models", "--export", 1, file)[0] == 1
    assert zipfile.ZipFile(file).namelist() == ["lists/mine.csv"]
    assert run(trained.folder, "models", "--export", 1, file, "--overwrite")[0] == 0


def test_a_save_dialog_counts_as_asking(library, tmp_path, qtbot, monkeypatch):
    engine.import_files(library, source := write_table(tmp_path / "mine.csv", planted_rows(1)))
    with pytest.raises(engine.PlayscapeError, match="imported from"):
        engine.export_playlist("New name", library.tracks(1), source)
    monkeypatch.setattr(QFileDialog, "exec", lambda dialog: dialog.selectFile(str(source)) or 1)
    engine.export_playlist("New name", library.tracks(1), ask_file(None, "Save", "x", TABLES))
    assert "New name" in source.read_text("utf-8")


@pytest.mark.parametrize(
    "command", ["list", "stats", "models", "sources", "train", "show 1", "spotify", "spotify list"]
)
def test_a_mistyped_library_is_refused(run, tmp_path, command):
    status, errors = run(tmp_path / "typo", *command.split())
    assert (status, "There is no library in" in errors) == (1, True)
    assert not (tmp_path / "typo").exists()


def test_the_usual_library_needs_no_import_first(tmp_path, monkeypatch):
    monkeypatch.setattr("explorer.cli.app.default_library", lambda: tmp_path / "usual")
    assert main(["list"]) == 0
