import pytest
from PySide6.QtCore import QSettings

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
