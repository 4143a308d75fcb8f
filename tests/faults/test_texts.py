"""Whatever a name holds, it is only text. And nothing goes online unasked."""

import os
import socket
import subprocess
import sys

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QTextDocument
from PySide6.QtWidgets import QAbstractItemView, QLabel

import engine
from explorer.dialogs.library.sources import SourcesDialog
from explorer.state.selection import Selection
from tests.tables import planted_rows, write_table

MARK = "<h1>"
NAMES = [
    MARK + rest for rest in ("<img src=x>&amp;", "two\nlines", "🎧", "موسيقى", "夜", "w" * 10_000)
]
WATCH = """
import os, sys
def watch(event, _):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto"):
        open(os.environ["CONNECTIONS"], "a").write(event)
sys.addaudithook(watch)
"""
IN_THE_WINDOW = """
import sys
from pathlib import Path
from explorer.app import *
app, window = application(), MainWindow(Path(sys.argv[1]), Appearance())
window.workflow.begin(), window.show(), window.selection_state.choose(1)
app.processEvents(), window.close()
"""


def tooltips(view):
    model = view.model()
    for row in range(min(model.rowCount(QModelIndex()), 20)):
        if tip := model.index(row, 0).data(Qt.ItemDataRole.ToolTipRole):
            (document := QTextDocument()).setHtml(tip)
            yield tip, document.toPlainText()


def test_odd_names_show_as_they_are_written_and_stretch_nothing(open_window, trained, tmp_path):
    odd = [(name[:9], name, other, other) for name in NAMES for other in NAMES]
    known = [(name[:9], name, *row[2:]) for name in NAMES for row in planted_rows(1)[:8]]
    engine.import_files(trained, write_table(tmp_path / "<h1>.csv", odd + known))
    ids = engine.open_atlas(trained).ids[-len(NAMES) :]
    window, seen = open_window(trained.folder), set()
    SourcesDialog(window, window.workflow)
    window.search.setText("h1")

    def look():
        window.grab()
        assert window.minimumSizeHint().width() <= 1366
        for label in window.findChildren(QLabel):
            if MARK in label.text():
                assert label.textFormat() == Qt.TextFormat.PlainText
                seen.add(label)
        for view in window.findChildren(QAbstractItemView):
            for tip, shown in tooltips(view) if view.model() else ():
                assert MARK not in tip or MARK in shown
                seen.update([view] * (MARK in shown))

    for id in ids.tolist():
        window.selection_state.choose(id, reveal=True)
        look()
        window.menus.select.compare.trigger()
        look()
    window.menus.make.extend.trigger()
    look()
    window.selection_state.select(Selection(ids, NAMES[-1]))
    look()
    assert len(seen) >= 5


def test_no_connection_is_opened_until_one_is_asked_for(precious, command, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(WATCH)
    (tmp_path / "far.m3u").write_text("#EXTM3U\n#EXTINF:9,A - B\nhttp://example.invalid/b.mp3")
    noted = tmp_path / "connections"
    env = os.environ | {"PYTHONPATH": str(tmp_path), "CONNECTIONS": str(noted), "no_proxy": "*"}
    env["XDG_CONFIG_HOME"] = str(tmp_path)
    for line in (
        command("import", tmp_path / "far.m3u"),
        command("train", "--preset", "quick"),
        command("corpus"),
        [sys.executable, "-c", IN_THE_WINDOW, precious],
    ):
        subprocess.run(line, env=env, check=True, capture_output=True)
    assert not noted.exists()

    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(60)
        address = f"http://127.0.0.1:{server.getsockname()[1]}/"
        line = command("corpus", "aotm", "--url", address, "--downloads", tmp_path)
        with subprocess.Popen(line, env=env) as asked:
            server.accept()[0].close()
            asked.kill()
    assert noted.exists()
