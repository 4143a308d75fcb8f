import subprocess
import sys

import pytest

from explorer.cli import main


def test_the_version_comes_from_the_package_metadata(tmp_path, monkeypatch, capsys):
    (info := tmp_path / "playscape-9.8.7.dist-info").mkdir()
    (info / "METADATA").write_text("Name: playscape\nVersion: 9.8.7\n")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(SystemExit) as stopped:
        main(["--version"])
    assert (stopped.value.code, capsys.readouterr().out) == (0, "playscape 9.8.7\n")


def test_other_commands_do_not_load_the_metadata(pytestconfig):
    command = [sys.executable, "-X", "importtime", "-m", "explorer", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, cwd=pytestconfig.rootpath)
    assert "--version" in done.stdout
    assert "importlib.metadata" not in done.stderr
