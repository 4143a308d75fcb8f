import pytest
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QFileDialog, QInputDialog

from explorer.jobs import workflow
from explorer.state.appearance import Appearance
from explorer.window import MainWindow


@pytest.fixture
def open_window(qtbot, qapp, tmp_path, monkeypatch):
    """Opens the real window, with its settings and its sample kept in the test's folder."""
    qapp.setOrganizationName("Playscape tests")
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path))
    monkeypatch.setattr(workflow, "sample_library", lambda: tmp_path / "sample")

    def open_on(folder):
        window = MainWindow(folder, Appearance())
        qtbot.addWidget(window)
        window.resize(1400, 900)
        window.workflow.begin()
        with qtbot.waitActive(window):
            window.show()
        return window

    return open_on


@pytest.fixture
def explorer(open_window, described):
    """The window on the library of `tests.described`, with its map drawn."""
    window = open_window(described.folder)
    window.map.grab()
    return window


@pytest.fixture
def answer(monkeypatch):
    """Gives the next name or file that the window asks for."""

    def give(text):
        monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: (text, True))
        monkeypatch.setattr(QFileDialog, "exec", lambda dialog: dialog.selectFile(str(text)) or 1)

    return give
