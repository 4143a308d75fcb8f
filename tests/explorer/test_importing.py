"""A person's own playlists, into the window and out again."""

from PySide6.QtCore import QMimeData, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QApplication, QMessageBox

from engine.library.records import Track
from explorer import listening
from explorer.dialogs.library.columns import ColumnsDialog
from explorer.dialogs.library.import_report import ImportReportDialog
from explorer.dialogs.library.paste import PasteDialog
from explorer.dialogs.library.sources import SourcesDialog
from tests.explorer.gestures import finish_jobs
from tests.tables import scene_of, song

SALSA = [song("salsa", number) for number in range(3)]


def drop(window, *files):
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(file) for file in files])
    window.menus.file.import_mime_data(dropped)


def test_a_pasted_list_lands_is_exported_and_is_removed(
    qtbot, open_window, trained, answer, tmp_path, monkeypatch
):
    window = open_window(trained.folder)
    lines = [f"{title} - {artist}" for artist, title in [*SALSA, ("Stranger", "Unknown here")]]
    QApplication.clipboard().setText("\n".join(lines))
    window.menus.file.paste.trigger()
    dialog = window.findChild(PasteDialog)
    dialog.name.setText("<b>Mine</b>")
    dialog.start.click()
    finish_jobs(qtbot, window)
    assert window.details.title.text() == "<b>Mine</b>"
    assert "knows 75% of its tracks" in window.details.known.text()
    assert "Matched 3 entries (75%)" in window.cards.summary.text()
    assert {
        scene_of(near.neighbour.playlist) for near in window.selection_state.pick.neighbours
    } == {"salsa"}

    answer(tmp_path / "out.txt")
    window.menus.file.export.trigger()
    assert (tmp_path / "out.txt").read_text().startswith("Sol Band 0 - Sol Song 0\n")

    monkeypatch.setattr(QMessageBox, "exec", lambda _: QMessageBox.StandardButton.Yes)
    sources = SourcesDialog(window, window.workflow)
    sources.table.setCurrentItem(sources.table.topLevelItem(1))
    sources.remove.click()
    finish_jobs(qtbot, window)
    assert window.selection_state.pick is None
    assert window.playlists.rows.rowCount() == len(window.session.atlas.ids) == 162


def test_an_unknown_table_among_dropped_files_waits_for_its_columns(
    qtbot, open_window, trained, tmp_path
):
    window = open_window(trained.folder)
    (tmp_path / "odd.csv").write_text("Wer;Was\n" + "".join(f"{a};{t}\n" for a, t in SALSA))
    (tmp_path / "fine.txt").write_text("Sol Band 4 - Sol Song 4")
    drop(window, tmp_path / "odd.csv", tmp_path / "fine.txt")
    finish_jobs(qtbot, window)
    report = window.findChild(ImportReportDialog)
    assert "Imported 1 playlist" in report.text.toPlainText()
    next(button for button in report.buttons.buttons() if "odd.csv" in button.text()).click()

    dialog = window.findChild(ColumnsDialog)
    assert not dialog.start.isEnabled()
    for choice, column in zip(dialog.choices, ("Artist", "Title"), strict=True):
        choice.setCurrentText(column)
    dialog.header_line.setValue(1)
    dialog.start.click()
    finish_jobs(qtbot, window)
    assert [(track.artist, track.title) for track in window.selection_state.pick.tracks] == SALSA


def test_a_track_opens_as_its_file_its_page_or_a_search(open_window, tmp_path, monkeypatch):
    opened, id = [], "6YUTL4dYpB9xZO5qExPf05"
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(url) or True)
    for name in ("song.mp3", "program.exe"):
        (tmp_path / name).touch()
        listening.listen(Track("A&B", "C/D", (id,), str(tmp_path / name), None, 1, 1))
    listening.choose_service("Deezer")
    listening.listen(Track("A&B", "C/D", (id,), None, None, 1, 1))
    assert not listening.listen(Track(None, None, ("17",), None, None, 1, 1))
    assert [bytes(url.toEncoded()).decode() for url in opened] == [
        (tmp_path / "song.mp3").as_uri(),
        f"https://open.spotify.com/track/{id}",
        "https://www.deezer.com/search/A%26B%20C%2FD",
    ]
