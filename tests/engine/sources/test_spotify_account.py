import logging
import re
import socket
import urllib.error
from urllib.parse import parse_qs, urlsplit

import pytest

import engine
from engine.errors import PlayscapeError
from engine.model.checkpoints import checkpoint_of
from engine.sources.spotify import signin
from engine.sources.spotify.client import Spotify
from tests.engine.sources.loopback import free_port
from tests.engine.sources.simulated_spotify import CLIENT_ID, OPERATIONS, Fault
from tests.engine.sources.surroundings import FileKeyring, browse, secrets_in_keyring
from tests.tables import planted_rows


def all_bytes_in(folder):
    return b"".join(file.read_bytes() for file in folder.rglob("*") if file.is_file())


def test_the_simulation_serves_what_spotify_describes(real_data):
    text = (real_data / "spotify/fixed-spotify-open-api.yml").read_text()
    for (method, path), (scope, most) in OPERATIONS.items():
        described = re.search(rf"\n  {re.escape(path)}:\n(?:   .*\n|\n)*", text)[0]
        operation = re.search(rf"\n    {method.lower()}:\n(?:     .*\n|\n)*", described)[0]
        assert "\n      deprecated: true" not in operation
        assert scope is None or f"- {scope}\n" in operation
        assert {None: "", 10: "maximum: 10\n", 50: "/QueryLimit"}[most] in operation


def test_tokens_are_in_the_keyring_and_nowhere_else(service, library, caplog, capfd):
    caplog.set_level(logging.DEBUG)
    service.lifetime = 0
    service.playlist("Mine", service.songs("Blue", 3))
    with Spotify(library, open_page=browse) as spotify:
        assert spotify.connect(f" {CLIENT_ID}\n", free_port()).user_id == "ada"
        assert spotify.token_in_memory is None
    with Spotify(library, open_page=browse) as later:
        later.start_analysis()
        assert later.fetch_mine().entries == 3
    assert len(service.sign_ins) == 1 < service.calls("/api/token")
    [secret] = secrets_in_keyring()
    assert service.issued[-1] in secret
    written = all_bytes_in(library.folder) + (caplog.text + "".join(capfd.readouterr())).encode()
    assert b"GET /v1/me" in written
    assert not [s for s in [*service.issued, service.sign_ins[0]["code"]] if s.encode() in written]


@pytest.mark.parametrize("kind", ["none", "plain text"])
def test_without_a_keyring_the_token_lives_in_memory(service, library, monkeypatch, request, kind):
    if kind == "none":
        request.getfixturevalue("no_keyring")
    monkeypatch.setattr(FileKeyring, "priority", 0.5)
    with Spotify(library, open_page=browse) as spotify:
        spotify.connect(CLIENT_ID, free_port())
    assert not secrets_in_keyring()
    assert service.issued[-1].encode() not in all_bytes_in(library.folder)
    for token, sign_ins in ((spotify.token_in_memory, 1), (None, 2)):
        with Spotify(library, open_page=browse, token=token) as later:
            assert later.fetch_mine().stopped is None
        assert len(service.sign_ins) == sign_ins


def test_a_token_that_is_turned_down_is_renewed_and_a_dead_one_is_dropped(spotify, service):
    service.access_tokens.clear()
    assert spotify.fetch_mine().stopped is None
    service.access_tokens.clear()
    service.refresh_tokens.clear()
    assert "sign-in to Spotify has expired" in spotify.fetch_mine().stopped
    assert (secrets_in_keyring(), len(service.sign_ins)) == ([], 1)
    assert spotify.fetch_mine().stopped is None
    assert len(service.sign_ins) == 2


def test_a_fault_at_the_accounts_service_does_not_sign_out(spotify, service):
    service.access_tokens.clear()
    service.faults.append(Fault("/api/token", 503))
    assert spotify.fetch_mine().stopped is None
    assert len(service.sign_ins) == 1


def test_another_page_cannot_finish_the_sign_in(service, library):
    statuses = []

    def stray_then_real(address):
        redirect = parse_qs(urlsplit(address).query)["redirect_uri"][0]
        try:
            browse(f"{redirect}?code=stale&state=earlier")
        except urllib.error.HTTPError as error:
            statuses.append(error.code)
        browse(address)

    with Spotify(library, open_page=stray_then_real) as spotify:
        assert spotify.connect(CLIENT_ID, free_port()).user_id == "ada"
    assert statuses == [404]


def test_each_way_in_which_a_sign_in_fails_is_named(service, library, monkeypatch):
    def refused(cause, open_page=browse, client_id=CLIENT_ID, port=None):
        with Spotify(library, open_page=open_page) as spotify:
            with pytest.raises(PlayscapeError, match=cause):
                spotify.connect(client_id, port or free_port())
            assert (spotify.account.user_id, secrets_in_keyring()) == (None, [])

    refused("32 letters and digits", client_id="my app")
    refused("no browser could be opened", lambda _: False)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refused("Close the program that uses it", port=taken.getsockname()[1])
    service.faults.append(Fault("GET /me$", 403))
    refused("User Management")
    service.consents = False
    refused("declined")
    monkeypatch.setattr(signin, "SIGN_IN_SECONDS", 0)
    refused("did not come back", lambda _: None)


def test_nothing_is_asked_of_spotify_before_connecting(service, library):
    with Spotify(library) as spotify, pytest.raises(PlayscapeError, match="not connected"):
        spotify.fetch_mine()
    assert not service.log


def test_playlists_reach_the_library_only_while_analysis_is_on(spotify, service, library):
    mine = service.playlist("Mine", service.songs("Blue", 6))
    spotify.fetch_mine()
    spotify.fetch_links([service.playlist("Theirs", service.songs("Iron", 3), "bob")])
    assert (len(library), len(spotify.playlists())) == (0, 3)

    assert spotify.start_analysis().entries == 9
    sources = [(source.name, source.own) for source in library.sources()]
    assert sources == [("Spotify", True), ("Spotify links", False)]
    before = library.find("Mine")
    service.playlists[mine]["items"] += service.songs("Sol", 1)
    assert spotify.fetch_mine().imported.updated == 1
    assert (library.find("Mine").id, library.find("Mine").length) == (before.id, 7)

    spotify.stop_analysis()
    assert spotify.fetch_mine().imported is None
    assert (len(library), len(spotify.playlists())) == (0, 3)
    assert spotify.start_analysis().entries == 10


def test_a_copy_from_a_file_outlives_the_fetched_playlist(spotify, service, library, add):
    id = service.playlist("Mine", service.songs("Blue", 3))
    add([(id, "From a file", "Blue Band 0", "Blue Song 0")])
    spotify.start_analysis()
    spotify.fetch_mine()
    assert library.find("Mine").length == 3
    spotify.disconnect(remove_data=True)
    assert [playlist.name for playlist in library] == ["From a file"]


def test_disconnecting_removes_the_token_and_on_request_every_trace(spotify, service, library, add):
    add(planted_rows(6))
    quick = engine.Settings(preset="quick", dimensions=16)
    engine.train(library, quick)
    service.playlist("Xyzzy mix", [*service.songs("Xyzzy", 3), *service.songs("Blue", 9)])
    spotify.fetch_mine()
    spotify.start_analysis()
    assert engine.open_atlas(library).model.newcomers == 2
    engine.train(library, quick)
    (stopped := checkpoint_of(library, quick)).mkdir(parents=True)

    assert spotify.disconnect() == []
    assert (secrets_in_keyring(), spotify.account.user_id) == ([], None)
    assert len(spotify.playlists()) == len(engine.models(library)) == 2
    assert b"xyzzy" in all_bytes_in(library.folder).lower()

    assert spotify.disconnect(remove_data=True) == [2]
    assert (spotify.playlists(), spotify.account.analyse) == ([], False)
    assert b"xyzzy" not in all_bytes_in(library.folder).lower()
    assert not (stopped.exists() or list(library.folder.rglob("newcomers-*")))
    assert len(engine.open_atlas(library).model.ids) == len(library) == 24
