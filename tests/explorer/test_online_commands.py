# ruff: noqa: F811
import io
import json
import subprocess
import sys
import time

import pytest

import engine
from explorer.cli import main
from tests.engine.sources import layouts
from tests.engine.sources.loopback import free_port
from tests.engine.sources.simulated_spotify import CLIENT_ID, quota
from tests.engine.sources.surroundings import host, secrets_in_keyring, service  # noqa: F401
from tests.tables import song


@pytest.fixture
def run(capsys, trained):
    def run_command(*arguments, status=0):
        assert main([*map(str, arguments), "--library", str(trained.folder), "--json"]) == status
        out, run_command.errors = capsys.readouterr()
        return json.loads(out or "null")

    return run_command


@pytest.fixture
def types(monkeypatch):
    """Puts a person at the terminal, who gives these answers."""

    def answer(*lines):
        terminal = io.StringIO("\n".join(lines))
        terminal.isatty = lambda: True
        monkeypatch.setattr(sys, "stdin", terminal)

    return answer


def test_corpora_are_listed_and_one_goes_on_to_a_map(run, host, tmp_path):
    keys = [corpus["key"] for corpus in run("corpus")]
    assert keys == ["archive", "aotm", "nowplaying", "playlist2vec"]
    host.content = layouts.nowplaying({"Mix": [song("jazz", number) for number in range(9)]})
    got = run("corpus", "nowplaying", "--url", host.url, "--downloads", tmp_path, "--keep")
    assert (got["playlists"], got["entries"], got["model"]) == (1, 9, 2)
    assert "CC BY 4.0" in run.errors
    file = tmp_path / "spotify_playlists.zip"
    assert run("corpus", "nowplaying", "--file", file)["model"] is None
    run("corpus", "aotm", "--file", file, status=1)
    assert run.errors.endswith("is not the file of Art of the Mix 2011\n")


def test_spotify_from_a_script(run, service, trained, tmp_path):
    service.playlist("Mine", service.songs("Blue", 12))
    closed = service.playlist("Editorial", [], "spotify")
    run("spotify", "connect", status=1)
    assert "http://127.0.0.1:8000/callback" in run.errors
    assert run("spotify", "connect", "--client-id", CLIENT_ID, "--port", free_port())["user"]
    assert "forbids analysing" in run.errors

    fetched = run("spotify", "import")
    assert (fetched["entries"], fetched["analysed"], len(trained)) == (12, False, 162)
    assert len(run("spotify", "import", closed, status=1)["failed"]) == 1
    assert [playlist["name"] for playlist in run("spotify", "list")] == ["Mine", "Liked Songs"]
    run("spotify", "export", "Mine", tmp_path / "mine.txt")
    assert (tmp_path / "mine.txt").read_text().count("Blue Song") == 12

    assert run("spotify", "analyse", "on")["analyse"]
    saved = run("spotify", "save", "Mine", "--name", "Copy", "--public")
    assert (saved["tracks"], service.playlists[saved["url"][-22:]]["public"]) == (12, True)
    engine.train(trained, engine.Settings(preset="quick", dimensions=16))
    run("spotify", "analyse", "off", status=1)
    assert run("spotify", "disconnect")["playlists"] == 2
    assert (secrets_in_keyring(), len(trained)) == ([], 164)
    assert run("spotify", "disconnect", "--remove-data")["deleted_models"] == [2]
    assert (run("spotify")["playlists"], len(trained)) == (0, 162)


def test_a_person_is_asked_and_a_crawl_waits_out_the_quota(
    run, service, trained, types, tmp_path, monkeypatch
):
    for name in ("Polka", "Zydeco"):
        service.playlist(name, service.songs(name, 10), "bob")
    types(CLIENT_ID, "y")
    assert run("spotify", "connect", "--port", free_port())["analyse"]

    service.faults.append(quota("/search", after=1))
    (tmp_path / "terms.txt").write_text("\ufeffzydeco\r\n", "utf-8")
    paused = run("spotify", "crawl", "polka", "--file", tmp_path / "terms.txt")
    assert (paused["playlists"], paused["crawled"]) == (1, 0.5)
    now = time.time()
    monkeypatch.setattr(
        time, "sleep", lambda s: monkeypatch.setattr(time, "time", lambda: now + s + 9)
    )
    assert run("spotify", "crawl", "--wait")["crawled"] == 1
    assert len(trained) == 164

    types("yes")
    assert run("spotify", "disconnect")["playlists"] == 0
    assert len(trained) == 162


def test_the_front_ends_start_without_the_network_libraries():
    check = "import sys, explorer.cli, explorer.window; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", check], text=True).split()
    assert "explorer.dialogs.online.spotify" in loaded
    assert not {"spotipy", "requests", "keyring", "polars"} & set(loaded)
