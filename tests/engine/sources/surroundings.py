"""Fixtures that stand in for the network, the keyring and the browser, in child processes too."""

import json
import os
import shlex
import sys
import urllib.request
import webbrowser
from pathlib import Path

import keyring.backend
import keyring.core
import pytest

from engine import download
from engine.sources.spotify import api
from tests.engine.sources.loopback import FileHost
from tests.engine.sources.simulated_spotify import SimulatedSpotify

_BROWSE = "import sys, urllib.request; urllib.request.urlopen(sys.argv[1]).read()"


class FileKeyring(keyring.backend.KeyringBackend):
    priority = 1

    @staticmethod
    def held():
        return json.loads(Path(os.environ["TEST_KEYRING"]).read_text())

    def get_password(self, service, username):
        return self.held().get(username)

    def set_password(self, service, username, password):
        Path(os.environ["TEST_KEYRING"]).write_text(json.dumps(self.held() | {username: password}))

    def delete_password(self, service, username):
        self.set_password(service, username, None)


def browse(address):
    urllib.request.urlopen(address).read()


def secrets_in_keyring():
    return [secret for secret in FileKeyring.held().values() if secret]


@pytest.fixture
def host(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(download, "PAUSES", (0, 0))
    with FileHost() as server:
        yield server


@pytest.fixture
def service(monkeypatch, tmp_path, pytestconfig):
    """A simulated Spotify, with a keyring in a file and a browser that only follows redirects."""
    (tmp_path / "keyring.json").write_text("{}")
    monkeypatch.setattr(keyring.core, "_keyring_backend", None)
    monkeypatch.setattr(api, "RETRY_DELAYS", (0, 0))
    monkeypatch.setattr(webbrowser, "open", browse)
    with SimulatedSpotify() as server:
        for name, value in {
            "PLAYSCAPE_SPOTIFY_PORT": server.server_port,
            "PYTHON_KEYRING_BACKEND": f"{__name__}.FileKeyring",
            "TEST_KEYRING": tmp_path / "keyring.json",
            "BROWSER": shlex.join([sys.executable, "-c", _BROWSE, "%s"]),
            "PYTHONPATH": pytestconfig.rootpath,
            "no_proxy": "127.0.0.1",
        }.items():
            monkeypatch.setenv(name, str(value))
        yield server


@pytest.fixture
def no_keyring(service, monkeypatch):
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
