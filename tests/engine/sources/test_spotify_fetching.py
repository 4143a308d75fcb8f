import time

import pytest

from engine.errors import PlayscapeError
from engine.sources.spotify import api
from engine.sources.spotify.client import Spotify
from engine.sources.spotify.fetching import GONE, NOT_A_SONG
from engine.sources.spotify.terms import parse_playlist_id
from tests.engine.sources.layouts import spotify_id
from tests.engine.sources.simulated_spotify import Fault, quota

ID = spotify_id("p", 7)


def names(spotify):
    return [playlist.name for playlist in spotify.playlists()]


def test_playlists_and_liked_songs_come_page_by_page(spotify, service):
    local = service.track("Me", "Demo") | {"id": None, "uri": "spotify:local:Me::Demo:9"}
    duet = service.track("Low; Dirty Three", "Duet", "USAB19900001")
    episode = {"type": "episode", "id": "e", "name": "Talk"}
    service.playlist("Odd", [None, episode, local, duet, duet])
    service.playlist("Long", service.songs("Blue", 120))
    for number in range(50):
        service.playlist(f"Empty {number}", [])
    service.followed += [None, service.playlist("Editorial", [duet], "spotify")]
    service.liked = service.songs("Iron", 51)

    fetched = spotify.fetch_mine()
    assert (fetched.playlists, fetched.entries, fetched.stopped) == (53, 174, None)
    assert fetched.skipped == {GONE: 1, NOT_A_SONG: 1}
    assert [failure[:31] for failure in fetched.failed] == ["Editorial: Spotify refused (403"]
    odd = spotify.tracks(spotify.find("odd"))
    assert [(track.artist, track.source_ids, track.isrc) for track in odd] == [
        ("Me", (), None),
        *[("Low; Dirty Three", (duet["uri"],), "USAB19900001")] * 2,
    ]
    long = spotify.tracks(spotify.find("Long"))
    assert [track.title for track in long] == [f"Blue Song {n}" for n in range(120)]
    assert spotify.find("Liked Songs").length == 51


def test_only_what_changed_is_fetched_again(spotify, service):
    same, changing = (service.playlist(name, service.songs(name, 2)) for name in ("Blue", "Iron"))
    spotify.fetch_mine()
    service.playlists[changing] |= {"name": "Steel", "items": service.songs("Steel", 3)}
    assert spotify.fetch_mine().unchanged == service.calls(f"{same}/items") == 1
    assert (names(spotify), spotify.find(changing).length) == (["Blue", "Steel", "Liked Songs"], 3)


@pytest.mark.parametrize(
    ("text", "id"),
    [
        (f" https://open.spotify.com/playlist/{ID}?si=1a2b ", ID),
        (f"open.spotify.com/intl-de/playlist/{ID}/", ID),
        (f"https://open.spotify.com/user/a.b/playlist/{ID}", ID),
        (f"spotify:user:ada:playlist:{ID}", ID),
        (ID, ID),
        (f"https://open.spotify.com/album/{ID}", None),
        (f"https://example.invalid/playlist/{ID}", None),
    ],
)
def test_links_in_all_their_forms(text, id):
    assert parse_playlist_id(text) == id


def test_one_closed_link_does_not_stop_the_others(spotify, service):
    theirs = service.playlist("Theirs", service.songs("Blue", 2), "bob")
    fetched = spotify.fetch_links([ID, f"https://open.spotify.com/playlist/{theirs}?si=x"])
    assert (names(spotify), len(fetched.failed)) == (["Theirs"], 1)
    assert "404" in fetched.failed[0]
    with pytest.raises(PlayscapeError, match="is not a playlist's link"):
        spotify.fetch_links(["my mix"])


def test_short_waits_and_passing_faults_are_ridden_out(spotify, service, monkeypatch):
    waits = []
    monkeypatch.setattr(api.time, "sleep", waits.append)
    service.playlist("Long", service.songs("Blue", 120))
    service.faults += [
        Fault("/items", 429, after=1, times=2, headers={"Retry-After": 7}),
        Fault("/items", 502, after=2),
        Fault("/me/tracks", None, times=2),
    ]
    fetched = spotify.fetch_mine()
    assert (fetched.entries, fetched.failed, fetched.stopped) == (120, [], None)
    assert waits == [7, 7, 0, 0, 0]


def test_a_broken_playlist_is_reported_and_an_outage_ends_the_work(spotify, service):
    ids = [service.playlist(f"Mix {n}", service.songs("Blue", 1)) for n in range(8)]
    service.faults += [Fault(ids[0], 500, times=99), Fault("/items", 503, after=1, times=99)]
    fetched = spotify.fetch_mine()
    assert (names(spotify), fetched.stopped) == (["Mix 1"], "Spotify has a fault of its own (503)")
    assert [failure[:5] for failure in fetched.failed] == ["Mix 0", "Mix 2", "Mix 3"]


def test_the_quota_stops_an_import_and_keeps_what_came(spotify, service):
    for name in ("Blue", "Iron"):
        service.playlist(name, service.songs(name, 2))
    service.faults.append(quota("/items", after=1))
    assert "quota" in spotify.fetch_mine().stopped
    assert names(spotify) == ["Blue"]
    assert (spotify.fetch_mine().unchanged, len(names(spotify))) == (1, 3)


@pytest.fixture
def catalogue(service):
    songs = service.songs("Blue", 10)
    service.playlist("Jazz by Spotify", songs, "spotify")
    service.playlist("Jazz, too short", songs[:2], "bob")
    service.playlist("Jazz metal", songs, "bob")
    for number in range(22):
        for genre in ("Jazz", "Metal"):
            service.playlist(f"{genre} {number}", songs, "bob")


@pytest.mark.parametrize("ends_at", [quota("/search", after=2), quota("/items", after=12)])
def test_a_crawl_goes_on_across_quota_days(
    spotify, service, library, catalogue, monkeypatch, ends_at
):
    service.faults.append(ends_at)
    first = spotify.crawl(["Jazz", " metal ", "jazz", "", "polka"], 100)
    assert first.resume_at > time.time() + 22 * 3600
    assert {"Jazz 0", "Metal 0"} <= set(names(spotify))
    assert 0 < spotify.crawl_plan().done < 1

    with Spotify(library) as later:
        calls = len(service.log)
        assert (later.crawl().stopped, len(service.log)) == (first.stopped, calls)
        monkeypatch.setattr(time, "time", lambda: first.resume_at + 1)
        second = later.crawl()
    assert (second.stopped, spotify.crawl_plan().done) == (None, 1)
    assert first.playlists + second.playlists == len(set(names(spotify))) == 45
    assert first.out_of_range + second.out_of_range == 1
    # Only the call that met the quota was made twice.
    assert service.calls("/search") + service.calls("/items") == 7 + 45 + 1
    assert len(library) == 0


def test_a_crawl_takes_what_was_asked_for_and_can_be_deepened(spotify, service, catalogue):
    assert spotify.crawl(["metal"], 15).playlists == 15
    assert spotify.crawl(per_term=21).playlists == 6
    assert spotify.crawl(per_term=50).playlists == 2
    assert spotify.crawl_plan().terms == ["metal"]


def test_a_crawl_begins_with_genres_and_refuses_a_bad_plan(spotify):
    assert "jazz" in spotify.crawl_plan().terms
    for terms, per_term in (([" "], 10), (["jazz"], 1001), (["x" * 201], 10)):
        with pytest.raises(PlayscapeError, match="from 1 to"):
            spotify.crawl(terms, per_term)
    assert spotify.crawl_plan().done is None
