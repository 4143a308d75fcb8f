"""The archive, against a simulated host on this computer that has the repository's layout."""

import json
import zipfile

import pytest

import engine
from engine import download
from engine.errors import PlayscapeError
from engine.sources import archive
from engine.sources.catalogue import ARCHIVE
from engine.sources.corpora import get_corpus, import_corpus
from engine.sources.coverage import Coverage, corpus_coverage
from tests.engine.sources.layouts import spotify_id
from tests.engine.sources.loopback import Server

SPOTIFY = "https://open.spotify.com"


def track(number, kind="track"):
    return {
        "added_at": "2026-05-28 19:49:59",
        "album": {"name": "Collected", "url": ""},
        "artists": [{"name": f"Band {number // 2}", "url": ""}, {"name": "Guest", "url": ""}],
        "duration_ms": 200_000,
        "name": f"Song {number}",
        "url": f"{SPOTIFY}/{kind}/{spotify_id('t', number)}",
    }


class ArchiveHost(Server):
    def __init__(self):
        super().__init__()
        self.playlists, self.asked, self.replies = {}, [], {}
        for number in range(6):
            self.publish(number, range(number, number + 4))

    def publish(self, number, tracks):
        id = spotify_id("p", number)
        self.playlists[id] = {
            "num_followers": number or None,
            "original_name": f"Mix {number}",
            "owner": {"name": "Spotify", "url": f"{SPOTIFY}/user/spotify"},
            "snapshot_id": f"AAA/{list(tracks)}",
            "tracks": [*map(track, tracks), track(99, "episode")],
            "url": f"{SPOTIFY}/playlist/{id}",
        }

    def answer(self, request):
        if request.path == "/metadata/metadata-full.json":
            index = {id: {k: p[k] for k in p if k != "tracks"} for id, p in self.playlists.items()}
            return request.reply(200, json.dumps(index | {"../up": {}}).encode())
        id = request.path.removeprefix("/pretty/").removesuffix(".json")
        self.asked.append(number := int(id[1:]))
        status, body = self.replies.pop(number, (200, json.dumps(self.playlists[id]).encode()))
        return request.reply(status, body)


@pytest.fixture
def host(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(download, "PAUSES", (0, 0))
    monkeypatch.setattr(archive, "INTERVAL", 0)
    with ArchiveHost() as server:
        yield server


@pytest.fixture
def get(host, library, tmp_path):
    def run(*report):
        host.asked.clear()
        return get_corpus(library, "archive", tmp_path / "downloads", *report, url=host.url)

    return run


def titles(library, name):
    return [track.title for track in library.tracks(library.find(name))]


def test_a_refresh_fetches_and_replaces_only_what_changed(get, host, library, tmp_path):
    host.replies = {4: (503, b""), 0: (404, b"")}
    imported = get()
    assert (imported.playlists, imported.entries, imported.notes) == (5, 20, [])
    assert host.asked == [5, 4, 4, 3, 2, 1, 0]
    first = library.tracks(library.find("Mix 2"))[0]
    assert (first.artist, first.title, first.album) == ("Band 1; Guest", "Song 2", "Collected")
    assert (get().playlists, host.asked) == (0, [])

    before = library.find("Mix 5").id
    host.publish(5, [41, 40])
    host.publish(0, [7])
    host.publish(6, [8])
    assert (get().updated, host.asked) == (1, [6, 5, 0])
    assert (library.find("Mix 5").id, titles(library, "Mix 5")) == (before, ["Song 41", "Song 40"])
    [source] = library.sources()
    assert (source.playlists, source.own, source.ordered) == (7, False, True)
    assert len(list((tmp_path / "downloads" / ARCHIVE.file_name).iterdir())) == 7


@pytest.mark.parametrize("reply", [(429, b""), (403, b""), (200, b"<html>Sign in</html>")])
def test_a_refusal_ends_the_run_with_what_it_has(get, host, library, reply):
    host.replies = {3: reply}
    imported = get()
    assert (imported.playlists, host.asked) == (2, [5, 4, 3])
    assert "4 of the archive's 6 playlists" in imported.notes[0]
    assert (get().notes, host.asked, len(library)) == ([], [3, 2, 1, 0], 6)


def test_a_cancelled_run_resumes_and_a_run_has_a_limit(get, host, monkeypatch):
    def cancel(progress):
        if "playlist 3 of" in progress.stage:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        get(cancel)
    monkeypatch.setattr(archive, "MAX_REQUESTS", 3)
    imported = get()
    assert (imported.playlists, host.asked) == (5, [3, 2, 1])
    assert imported.notes[0].startswith("1 of the archive's 6")


def test_a_host_without_the_archive_is_an_error(get, host):
    host.replies = {5: (429, b"")}
    with pytest.raises(PlayscapeError, match="no more requests"):
        get()
    host.playlists.clear()
    with pytest.raises(PlayscapeError, match="list of playlists is not there"):
        get()


def test_own_playlists_stay_and_their_coverage_is_counted(get, library, tmp_path):
    songs = ["Band 1,Song 2", "Band 1,Rare", "Nobody,Else"]
    rows = [f"spotify:playlist:{spotify_id('p', 2)},Mine,{song}" for song in songs]
    (tmp_path / "a.csv").write_text("\n".join(["playlist_id,playlist_name,artist,title", *rows]))
    engine.import_files(library, tmp_path / "a.csv")
    assert corpus_coverage(library, ARCHIVE) is None
    assert get().playlists == 5
    assert titles(library, "Mine") == ["Song 2", "Rare", "Else"]
    assert corpus_coverage(library, ARCHIVE) == Coverage(3, 1, 2, 1)


def test_the_repositorys_zip_and_a_single_file_are_read(host, library, tmp_path):
    with zipfile.ZipFile(tmp_path / "main.zip", "w") as packed:
        for id, playlist in host.playlists.items():
            packed.writestr(f"main/playlists/pretty/{id}.json", json.dumps(playlist))
            packed.writestr(f"main/playlists/cumulative/{id}.json", json.dumps(playlist))
        packed.writestr("main/playlists/pretty/cut.json", '{"original_name": ')
    imported = import_corpus(library, "archive", tmp_path / "main.zip")
    assert (imported.playlists, imported.passed_over) == (6, {"damaged files": 1})
    host.publish(9, [1, 2])
    (tmp_path / "one.json").write_text(json.dumps(host.playlists[spotify_id("p", 9)]))
    assert engine.import_files(library, tmp_path / "one.json").entries == 2
