"""The launcher's choices, on simulated computers and with an index on this one."""

import importlib
import io
import os
import subprocess
import sys
import tomllib
import zipfile

import pytest
from packaging.requirements import Requirement

from tests.engine.sources.loopback import Server, free_port


@pytest.fixture
def launch(pytestconfig, monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(pytestconfig.rootpath / "packaging")
    module = importlib.import_module("launch")
    monkeypatch.setattr(module, "VENV", tmp_path)
    monkeypatch.setattr(module, "TORCH_INDEX", f"http://127.0.0.1:{free_port()}")
    return module


@pytest.mark.parametrize(
    ("computer", "named"),
    [
        (("linux", "x86_64", (2, 34), (3, 11)), None),
        (("linux", "aarch64", (2, 39), (3, 14)), None),
        (("darwin", "aarch64", (15, 0), (3, 13)), None),
        (("darwin", "aarch64", (10, 16), (3, 13)), None),
        (("win32", "x86_64", (), (3, 12)), None),
        (("linux", "x86_64", (2, 36), (3, 10)), "this is 3.10"),
        (("linux", "x86_64", (2, 36), (3, 15)), "this is 3.15"),
        (("linux", "x86_64", (2, 36), (3, 14), False), "free-threaded"),
        (("linux", "x86_64", (2, 31), (3, 12)), "glibc 2.34"),
        (("linux", "aarch64", (2, 36), (3, 12)), "glibc 2.39"),
        (("linux", "x86_64", (), (3, 12)), "another C library"),
        (("linux", "riscv64", (2, 40), (3, 12)), "riscv64"),
        (("darwin", "x86_64", (15, 1), (3, 12)), "Intel Macs"),
        (("darwin", "aarch64", (14, 7), (3, 12)), "macOS 15"),
        (("win32", "aarch64", (), (3, 12)), "Windows on ARM"),
    ],
)
def test_an_unsupported_platform_is_named_before_pip_runs(launch, monkeypatch, computer, named):
    installs = []
    monkeypatch.setattr(
        launch.platforms, "this_computer", lambda: launch.platforms.Computer(*computer)
    )
    monkeypatch.setattr(launch, "install_qt_libraries", lambda **_: None)
    monkeypatch.setattr(launch, "install_python_packages", lambda: installs.append(1))
    if named:
        with pytest.raises(SystemExit, match=named):
            launch.main(["--set-up"])
    else:
        launch.main(["--set-up"])
    assert len(installs) == (not named)


def test_this_computer_is_supported(launch):
    assert launch.platforms.unsupported(launch.platforms.this_computer()) is None


@pytest.mark.skipif(os.name == "nt", reason="simulates nvidia-smi with a shell script")
@pytest.mark.parametrize(
    ("script", "on_linux", "on_windows"),
    [
        (None, "cpu", "usual"),
        ("echo No devices were found; exit 6", "cpu", "usual"),
        ("echo 3.5, 470.256.02", "cpu", "usual"),
        ("echo 6.1, 580.65.06", "cu126", "cu126"),
        ("echo 8.6, 560.94", "cu126", "cu126"),
        ("echo 8.9, 581.15; echo 6.1, 581.15", "usual", "cu130"),
        ("echo 12.0, 572.16", "usual", "cu130"),
    ],
)
def test_the_card_chooses_the_build(launch, tmp_path, monkeypatch, script, on_linux, on_windows):
    monkeypatch.setenv("PATH", str(tmp_path))
    if script:
        (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "nvidia-smi").chmod(0o755)
    card = launch.platforms.nvidia_card()
    builds = [launch.platforms.torch_build(system, card) for system in ("linux", "win32")]
    assert builds == [on_linux, on_windows]


class TorchIndex(Server):
    """Has an empty wheel for the CPU build."""

    wheel = "torch-2.13.0+cpu-py3-none-any.whl"

    def answer(self, request):
        if request.path == "/cpu/torch/":
            page = f'<!DOCTYPE html><a href="/{self.wheel}">{self.wheel}</a>'
            return request.reply(200, page.encode(), {"Content-Type": "text/html"})
        with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
            for name, text in {
                "METADATA": "Metadata-Version: 2.1\nName: torch\nVersion: 2.13.0+cpu\n",
                "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
                "RECORD": "",
            }.items():
                archive.writestr(f"torch-2.13.0+cpu.dist-info/{name}", text)
        return request.reply(200, content.getvalue())


@pytest.fixture
def commands(launch, tmp_path, monkeypatch):
    """What the set-up runs. Only pip's call for torch is real, and it installs into `target`."""
    for name in [name for name in os.environ if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    for name, value in {
        "PIP_CONFIG_FILE": os.devnull,
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        "PIP_NO_CACHE_DIR": "1",
        "PLAYSCAPE_TORCH": "cpu",
        "no_proxy": "127.0.0.1",
    }.items():
        monkeypatch.setenv(name, value)
    called = []

    def succeeds(_, *arguments):
        called.append(str(arguments[-1]))
        line = [sys.executable, *arguments, "--target", tmp_path / "target"]
        return not called[-1].startswith("torch") or subprocess.call(line) == 0

    monkeypatch.setattr(launch, "succeeds", succeeds)
    return called


def test_torch_comes_first_from_its_own_index(launch, commands, tmp_path, monkeypatch):
    with TorchIndex() as index:
        monkeypatch.setattr(launch, "TORCH_INDEX", index.url)
        launch.install_python_packages()
    assert (tmp_path / "target" / "torch-2.13.0+cpu.dist-info").is_dir()
    assert commands[1:] == ["torch==2.13.0+cpu", ".[test]"]


def test_the_set_up_goes_on_where_that_index_cannot_be_reached(launch, commands, capfd):
    launch.install_python_packages()
    assert "Taking the usual one" in capfd.readouterr().err
    assert commands[-1] == ".[test]"
    assert launch.stamp().exists()


def test_gensim_is_required_only_where_it_has_a_wheel(pytestconfig):
    project = tomllib.loads((pytestconfig.rootpath / "pyproject.toml").read_text())["project"]
    [gensim] = (r for r in map(Requirement, project["dependencies"]) if r.name == "gensim")
    wanted = [gensim.marker.evaluate({"python_version": version}) for version in ("3.13", "3.14")]
    assert wanted == [True, False]
