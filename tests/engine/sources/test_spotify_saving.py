import pytest

from engine.errors import PlayscapeError
from engine.library.records import Track
from engine.sources.spotify import api
from tests.engine.sources.simulated_spotify import Fault, quota


def track(artist, title, *ids, isrc=None):
    return Track(artist, title, ids, None, None, None, None, isrc=isrc)


def contents(service):
    return [(held["name"], held["items"]) for held in service.playlists.values()]


@pytest.fixture
def songs(service):
    made = service.songs("Blue", 249)
    return [*made, made[0]]


def save(spotify, songs):
    return spotify.save("Mix", [track(None, None, song["uri"]) for song in songs])


def test_a_long_playlist_is_saved_in_order_and_kept_off_the_profile(spotify, service, songs):
    saved = save(spotify, songs)
    [(id, held)] = service.playlists.items()
    assert (held["items"], held["public"]) == (songs, False)
    assert (saved.url, saved.tracks) == (f"https://open.spotify.com/playlist/{id}", 250)


@pytest.mark.parametrize("same_run", [True, False])
@pytest.mark.parametrize("applied", [True, False])
@pytest.mark.parametrize(
    ("call", "after", "status"),
    [("POST /me/playlists", 0, 502), ("POST .*/items", 1, None), ("POST .*/items", 2, 500)],
)
def test_a_write_whose_answer_is_lost_happens_once(
    spotify, service, songs, monkeypatch, call, after, status, applied, same_run
):
    service.playlist("Mix", [])
    service.faults.append(Fault(call, status, after, applied=applied))
    if not same_run:
        monkeypatch.setattr(api, "RETRY_DELAYS", ())
        with pytest.raises(api.TransientError):
            save(spotify, songs)
    assert save(spotify, songs).tracks == 250
    assert contents(service) == [("Mix", []), ("Mix", songs)]


def test_saving_again_makes_another_only_if_the_first_was_deleted(spotify, service, songs):
    first, again = save(spotify, songs), save(spotify, songs)
    assert (again.url, first.was_there, again.was_there) == (first.url, False, True)
    service.followed.clear()
    assert save(spotify, songs).url != first.url
    assert contents(service) == [("Mix", songs)] * 2


def test_tracks_without_an_id_are_found_and_lookalikes_are_not_taken(spotify, service):
    service.track("Tribute Band", "Jóga")
    service.track("Björk", "Jóga - Live")
    service.track("Karaoke Kings", "Words")
    studio = service.track("Björk", "Jóga - 2011 Remaster")
    coded = service.track("宇多田ヒカル", "光", "JPTO00200001")
    duet = service.track("Queen; David Bowie", "Under Pressure")
    absent, nameless = track("Low", "Words", isrc="USAB19900009"), track(None, None, "17")
    wanted = [
        track("Bjork", "Jóga"),
        absent,
        track("Hikaru Utada", "Hikari", isrc="JP-TO0-02-00001"),
        track("Queen & David Bowie", "Under Pressure", "https://www.deezer.com/track/5"),
        nameless,
    ]
    service.faults.append(quota("/search", after=3))
    with pytest.raises(PlayscapeError, match="quota"):
        spotify.save("Mix", wanted)
    assert spotify.save("Mix", wanted).missing == [absent, nameless]
    assert contents(service) == [("Mix", [studio, coded, duet])]
    assert service.calls("/search") == 5 + 1


def test_no_playlist_is_made_that_could_not_be_filled(spotify, service):
    low = track("Low", "Words")
    for name, tracks, cause in (
        ("Mix", [low], "none of these tracks"),
        ("Mix", [], "from 1 to 10,000"),
        ("Mix", [low] * 10_001, "from 1 to 10,000"),
        (" ", [low], "needs a name"),
    ):
        with pytest.raises(PlayscapeError, match=cause):
            spotify.save(name, tracks)
    assert not service.playlists
