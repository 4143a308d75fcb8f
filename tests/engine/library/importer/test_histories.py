import json
import zipfile
from datetime import UTC, datetime

import pytest

import engine
from engine.formats.entries import SPOKEN
from engine.formats.services.plays import REPEATED, SKIPPED, UNTIMED
from engine.library.plays import all_plays
from engine.library.queries import play_counts, plays_by_year

NOON = 1_614_859_215  # 2021-03-04 12:00:15 UTC
YEAR = 365 * 86_400
PLAYS = [
    (NOON, "Björk", "Jóga"),
    (NOON + 200, "Queen", "Innuendo"),
    (NOON + 400, "Queen", "Innuendo"),
    (NOON + YEAR, "Björk", "Jóga"),
    (NOON + YEAR + 200, "Tyler, The Creator", "Yonkers"),
]
SESSIONS = [["Jóga", "Innuendo", "Innuendo"], ["Jóga", "Yonkers"]]
ACCOUNT, ADDRESS, DEVICE = "wombat1987", "203.0.113.42", "Pixel-7f3a"
ISO, LASTFM = "%Y-%m-%dT%H:%M:%SZ", "%d %b %Y %H:%M"


def at(time, layout=ISO):
    return datetime.fromtimestamp(time, UTC).strftime(layout)


def table(header, rows, separator=","):
    lines = (separator.join(f'"{cell}"' for cell in row) for row in rows)
    return "\n".join([*filter(None, [header]), *lines])


def stream(time, artist, title, played=200_000, **more):
    return {
        "ts": at(time + played // 1000), "ms_played": played, "username": ACCOUNT,
        "platform": DEVICE, "ip_addr": ADDRESS, "master_metadata_album_artist_name": artist,
        "master_metadata_track_name": title, "master_metadata_album_album_name": "Hits",
        "spotify_track_uri": title and f"spotify:track:{title.encode().hex():x<22}",
    } | more  # fmt: skip


def spotify_extended(plays):
    return json.dumps([stream(*play) for play in plays])


def spotify_plain(plays):
    return json.dumps([
        {"endTime": at(t + 200, "%Y-%m-%d %H:%M"), "artistName": artist, "trackName": title,
         "msPlayed": 200_000}
        for t, artist, title in plays
    ])  # fmt: skip


def lastfm_ghan_csv(plays):
    rows = [(t, at(t, LASTFM), artist, "", "Hits", "", title, "") for t, artist, title in plays]
    return table("uts,utc_time,artist,artist_mbid,album,album_mbid,track,track_mbid", rows[::-1])


def lastfm_to_csv(plays):
    return table("", [(artist, "", title, at(t, LASTFM)) for t, artist, title in plays[::-1]])


def lastfm_stats_csv(plays):
    rows = [(artist, "Hits", "", title, t * 1000) for t, artist, title in plays]
    return table(f"\ufeffArtist;Album;AlbumId;Track;Date#{ACCOUNT}", rows, ";")


def lastfm_stats_json(plays):
    rows = [
        {"track": title, "artist": artist, "album": "", "albumId": "", "date": t * 1000}
        for t, artist, title in plays
    ]
    return json.dumps({"username": ACCOUNT, "scrobbles": rows})


def lastfm_pages(plays):
    rows = [
        {
            "artist": {"#text": artist},
            "name": title,
            "album": {"#text": ""},
            "date": {"uts": str(t)},
        }
        for t, artist, title in plays
    ]
    return json.dumps(
        [{"track": page, "@attr": {"user": ACCOUNT}} for page in (rows[:2], rows[2:])]
    )


def listens(plays):
    return [
        {"listened_at": float(t), "user_name": ACCOUNT, "track_metadata": {
            "artist_name": artist, "track_name": title,
            "additional_info": {"media_player": DEVICE, "origin_url": f"http://{ADDRESS}/a"},
        }}
        for t, artist, title in plays
    ]  # fmt: skip


def listenbrainz_lines(plays):
    return "\n".join(map(json.dumps, listens(plays))) + "\n"


def listenbrainz_list(plays):
    return json.dumps(listens(plays))


def apple(plays):
    events = ("PLAY_START", "", ""), ("PLAY_END", "NATURAL_END_OF_TRACK", 200_000)
    header = (
        "Apple Id Number,Artist Name,Client IP Address,Content Name,Device Identifier,"
        "End Reason Type,Event Start Timestamp,Event Type,Play Duration Milliseconds"
    )
    return table(header, [
        (ACCOUNT, artist, ADDRESS, title, DEVICE, reason, at(t), event, played)
        for t, artist, title in plays
        for event, reason, played in events
    ])  # fmt: skip


LAYOUTS = [
    spotify_extended, spotify_plain, lastfm_ghan_csv, lastfm_to_csv, lastfm_stats_csv,
    lastfm_stats_json, lastfm_pages, listenbrainz_lines, listenbrainz_list, apple,
]  # fmt: skip


@pytest.fixture
def load(library, tmp_path):
    def import_file(text):
        (tmp_path / f"export-{ACCOUNT}").write_text(text, "utf-8")
        return engine.import_files(library, tmp_path / f"export-{ACCOUNT}")

    return import_file


def sessions(library):
    by_date = sorted(library.playlists(library.sessions()), key=lambda session: session.name)
    return [[track.title for track in library.tracks(session)] for session in by_date]


def counts(library):
    tracks, plays = play_counts(library)
    return {t.title: n for t, n in zip(library.get_tracks(tracks), plays.tolist(), strict=True)}


def stored_bytes(library):
    return b"".join(file.read_bytes() for file in library.folder.rglob("*") if file.is_file())


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_dated_sessions_and_nothing_private(library, load, layout):
    report = load(layout(PLAYS))
    assert (report.playlists, report.sessions, report.plays, report.skipped) == (0, 2, 5, {})
    assert sessions(library) == SESSIONS
    assert abs(all_plays(library.db).times - [time for time, *_ in PLAYS]).max() < 60
    assert library.find(1).name.startswith(f"{datetime.fromtimestamp(NOON):%Y-%m-%d}")
    assert library.tracks(2)[1].artist == "Tyler, The Creator"
    assert counts(library) == {"Jóga": 2, "Innuendo": 2, "Yonkers": 1}
    by_year = {year: sorted(plays) for year, (_, plays) in plays_by_year(library).items()}
    assert by_year == {2021: [1, 2], 2022: [1, 1]}
    [source] = library.sources()
    assert (source.history, source.own, len(library.own_playlists())) == (True, True, 0)

    stored = stored_bytes(library)
    assert b"Yonkers" in stored
    assert not [each for each in (ACCOUNT, ADDRESS, DEVICE) if each.encode() in stored]

    assert load(layout(PLAYS)).skipped == {REPEATED: 5}
    assert len(engine.changes(library)) == 1


def test_skips_and_podcasts_are_left_out_and_reported(library, load):
    report = load(json.dumps([
        stream(NOON, "A", "Heard"),
        stream(NOON, "A", "Heard"),
        stream(NOON + 200, "A", "Glanced at", 29_000),
        stream(NOON + 300, "A", "Next", 60_000, reason_end="fwdbtn"),
        stream(NOON + 400, "A", "Heard", 50_000),
        stream(NOON + 500, "A", "Short", 45_000),
        stream(NOON + 600, "A", "Outro cut", 180_000, skipped=True),
        stream(NOON + 900, None, None, episode_name="News"),
    ]))  # fmt: skip
    assert sessions(library) == [["Heard", "Short", "Outro cut"]]
    assert (report.entries, report.skipped) == (3, {SKIPPED: 3, SPOKEN: 1, REPEATED: 1})


@pytest.mark.parametrize("second", [spotify_extended, lastfm_to_csv])
def test_overlapping_exports_count_a_play_once(library, load, second):
    load(spotify_plain(PLAYS[:2]))
    report = load(second(PLAYS))
    assert (report.plays, report.skipped) == (3, {REPEATED: 2})
    assert sessions(library) == SESSIONS
    engine.undo(library)
    assert (sessions(library), counts(library)) == ([SESSIONS[0][:2]], {"Jóga": 1, "Innuendo": 1})
    engine.redo(library)
    assert sessions(library) == SESSIONS


def test_services_that_credit_and_time_a_play_differently_count_it_once(load):
    load(spotify_extended([(NOON, "Queen", "Under Pressure - Remastered 2011")]))
    assert load(lastfm_to_csv([(NOON + 240, "David Bowie", "Under Pressure")])).plays == 0


def test_removing_a_history_leaves_the_plays_that_another_has(library, load):
    load(spotify_extended(PLAYS))
    load(lastfm_ghan_csv(PLAYS[:2]))
    engine.remove_source(library, 1)
    assert (sessions(library), counts(library)) == ([SESSIONS[0][:2]], {"Jóga": 1, "Innuendo": 1})
    engine.undo(library)
    assert sessions(library) == SESSIONS
    for source in (2, 1):
        engine.remove_source(library, source)
    engine.clear_history(library)
    assert (len(library), counts(library), library.sources()) == (0, {}, [])
    assert b"Innuendo" not in stored_bytes(library)


def test_a_download_with_playlists_and_history_imports_both(library, tmp_path):
    mix = {"name": "Mix", "items": [{"track": {"trackName": "Jóga", "artistName": "Björk"}}]}
    podcast = {"endTime": "2021-01-01 10:00", "podcastName": "News", "msPlayed": 900_000}
    with zipfile.ZipFile(tmp_path / "data.zip", "w") as archive:
        archive.writestr("StreamingHistory_music_0.json", spotify_plain(PLAYS[:2]))
        archive.writestr("StreamingHistory_music_1.json", spotify_plain(PLAYS[2:]))
        archive.writestr("StreamingHistory_podcast_0.json", json.dumps([podcast]))
        archive.writestr("Playlist1.json", json.dumps({"playlists": [mix]}))
    report = engine.import_files(library, tmp_path / "data.zip")
    assert (report.playlists, report.plays, report.skipped, report.failed) == (
        1,
        5,
        {SPOKEN: 1},
        [],
    )
    assert [playlist.name for playlist in library.playlists(library.own_playlists())] == ["Mix"]
    assert sessions(library) == SESSIONS
    assert library.tracks(1)[0].id == library.tracks(2)[0].id


def test_the_other_files_of_listenbrainz_s_export_are_passed_over(library, tmp_path):
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        archive.writestr("user.json", json.dumps({"user_id": 1, "username": ACCOUNT}))
        archive.writestr("feedback.jsonl", '{"score": 1}\n{"score": -1}\n')
        archive.writestr("listens/2021/3.jsonl", listenbrainz_lines(PLAYS[:1]))
    report = engine.import_files(library, tmp_path / "export.zip")
    assert (report.plays, len(report.ignored), report.failed) == (1, 2, [])


def test_apple_s_paused_plays_are_joined_and_get_artists_from_the_daily_tracks(library, tmp_path):
    header = (
        "Song Name,Event Start Timestamp,Event Type,End Reason Type,"
        "Start Position In Milliseconds,Play Duration Milliseconds"
    )
    activity = table(header, [
        ("Hello", at(NOON + 300), "PLAY_END", "NATURAL_END_OF_TRACK", 130_000, 150_000),
        ("Hello", at(NOON), "PLAY_END", "PLAYBACK_MANUALLY_PAUSED", 0, 130_000),
        ("Hello", at(NOON + YEAR), "PLAY_END", "NATURAL_END_OF_TRACK", 0, 250_000),
        ("Nobody's", at(NOON + 900), "PLAY_END", "NATURAL_END_OF_TRACK", 0, 250_000),
    ])  # fmt: skip
    daily = [("Adele - Hello", 20210304), ("Lionel Richie - Hello", 20220304)]
    with zipfile.ZipFile(tmp_path / "apple.zip", "w") as archive:
        archive.writestr("Activity/Apple Music Play Activity.csv", activity)
        archive.writestr(
            "Activity/Apple Music - Play History Daily Tracks.csv",
            table("Track Description,Date Played", daily),
        )
    report = engine.import_files(library, tmp_path / "apple.zip")
    artists = [[track.artist for track in library.tracks(id)] for id in library.ids()]
    assert artists == [["Adele"], ["Lionel Richie"]]
    assert (list(report.skipped.values()), report.failed) == ([1], [])


def test_plays_without_times_count_but_have_no_year(library, load):
    header = "Artist Name,Content Name,Event Type,Play Duration Milliseconds"
    text = table(header, [("A", f"Song {n % 75}", "PLAY_END", 200_000) for n in range(150)])
    assert (load(text).plays, load(text).plays) == (150, 0)
    assert [session.length for session in library] == [75, 75]
    assert plays_by_year(library) == {}


def test_what_is_playing_now_is_no_scrobble_and_a_bad_time_names_its_line(load):
    assert load("Now,,Playing,\n" + lastfm_to_csv(PLAYS)).skipped == {UNTIMED: 1}
    with pytest.raises(engine.PlayscapeError, match=r"line 6.*'03/04/2021 12:00'"):
        load(lastfm_to_csv(PLAYS) + "\nA,,B,03/04/2021 12:00")


def test_a_playlist_with_dates_is_no_history(load):
    assert load("Title,Artist,Album,Added\nJóga,Björk,,04 Mar 2021 12:00\n").playlists == 1
