import shutil
import subprocess
import sys
import zipfile

import pytest

from explorer import qt_libraries


def test_the_wheel_holds_every_module_and_asset(pytestconfig, tmp_path):
    root, copy = pytestconfig.rootpath, tmp_path / "source"
    shutil.copytree(
        root,
        copy,
        ignore=shutil.ignore_patterns(".*", "build", "dist", "__pycache__", "*.egg-info"),
    )
    build = "import sys, setuptools.build_meta as backend; backend.build_wheel(sys.argv[1])"
    subprocess.run(
        [sys.executable, "-c", build, tmp_path], cwd=copy, check=True, capture_output=True
    )
    [wheel] = tmp_path.glob("*.whl")
    wanted = {
        file.relative_to(copy).as_posix().replace("assets/", "playscape_assets/")
        for package in ("engine", "explorer", "assets")
        for file in (copy / package).rglob("*.*")
    }
    with zipfile.ZipFile(wheel) as archive:
        assert wanted <= set(archive.namelist())


@pytest.mark.skipif(not shutil.which("apt-get"), reason="needs apt")
def test_a_missing_qt_library_is_named_in_an_install_line(monkeypatch):
    assert qt_libraries.install_command(for_x11=False) is None
    monkeypatch.setitem(qt_libraries._ALWAYS, "libabsent.so.9", ("libabsent9", "absent", "absent"))
    assert qt_libraries.install_command(for_x11=False).endswith("apt-get install -y libabsent9")
