"""The files of services and players. Each is written here, after the quirks of real ones."""

import csv
import json
import re
import time
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

import engine
from engine.errors import BadFileError
from engine.formats.inputs import Pasted
from engine.formats.registry import parse_file

URI = "spotify:track:6YUTL4dYpB9xZO5qExPf05"
SONGS = [("Björk", "Jóga"), ("10,000 Maniacs", "Like the Weather"), ("Royce Da 5'9\"", "Boom")]


def each(template, separator="\n", escape=str):
    return separator.join(
        template.format(n=n, artist=escape(artist), title=escape(title))
        for n, (artist, title) in enumerate(SONGS, start=1)
    )


def quoted(text):
    return text.replace('"', '""')


def in_xml(text):
    return text.replace('"', "&quot;")


def as_json(keys):
    return [dict(zip(keys, song, strict=True)) for song in SONGS]


def plist(tracks, *playlists):
    return f"""<?xml version="1.0" encoding="UTF-8"?>
        <!DOCTYPE plist PUBLIC "-//Apple Computer//DTD PLIST 1.0//EN" "PropertyList-1.0.dtd">
        <plist><dict><key>Tracks</key><dict>{tracks}</dict>
        <key>Playlists</key><array>{"".join(playlists)}</array></dict></plist>"""


def apple_list(name, ids, more=""):
    items = "".join(f"<dict><key>Track ID</key><integer>{id}</integer></dict>" for id in ids)
    return f"""<dict><key>Name</key><string>{name}</string>{more}
        <key>Playlist Items</key><array>{items}</array></dict>"""


APPLE_TRACKS = each(
    "<key>{n}</key><dict><key>Name</key><string>{title}</string><key>Artist</key>"
    "<string>{artist}</string><key>Podcast</key><false/></dict>"
)
EXPORTIFY = (
    "URI du titre,Nom du titre,URI(s) de l'artiste,Nom(s) de l'artiste,URI de l'album,Nom,"
    "URI(s) de l'artiste de l'album,Noms,Date,Image,Disque,Piste,Durée (ms),Aperçu,Explicite,"
    "Popularité,ISRC,Ajouté par,Ajouté le"
)
FILES = {
    "Spotify's playlists": json.dumps({"playlists": [{"name": "Mix", "items": [
        {"track": track} for track in as_json(["artistName", "trackName"])
    ]}]}),
    "Spotify's library": json.dumps({"tracks": as_json(["artist", "track"]), "albums": []}),
    "Exportify in French": EXPORTIFY + "\n" + each(
        ',"{title}",,"{artist}"' + "," * 15, escape=lambda text: quoted(text).replace(",", "\\,")
    ),
    "exportify.net": "Track URI,Track Name,Artist Name(s)\n"
    + each(',"{title}","{artist}"', escape=quoted),
    "TuneMyMusic": "Track name, Artist name, Album, Playlist name, Type, ISRC\n"
    + each('"{title}","{artist}",,Mix,Playlist,', escape=quoted)
    + "\nMGMT,,,Favorite Artists,Artist,\nKid A,Radiohead,Kid A,Favorite Albums,Album,",
    "Soundiiz": "title;artist;album;isrc\n" + each("{title};{artist};;"),
    "Soundiiz's JSON": json.dumps(as_json(["artist", "title"])),
    "video titles": "Track name,Artist name\n" + each('"{artist} - {title}",', escape=quoted),
    "YouTube Music": "ID video,Titolo,Album,Nome artista 1,Nome artista 2\n"
    + each('abcdefghij{n},"{title}",,"{artist}",', escape=quoted),
    "Apple's XML": plist(APPLE_TRACKS, apple_list("Mix", [1, 2, 3])),
    "Apple's text in Finnish": "\t".join(f"Sarake {chr(97 + n)}" for n in range(27)) + "\n"
    + each("{title}\t{artist}\t\t\t\tRock\t5000000\t200" + "\t" * 19),
    "rekordbox's XML": "<DJ_PLAYLISTS><COLLECTION>"
    + each('<TRACK TrackID="{n}" Name="{title}" Artist="{artist}"/>', escape=in_xml)
    + '</COLLECTION><PLAYLISTS><NODE Type="0"><NODE Type="1" Name="Mix" KeyType="0">'
    + each('<TRACK Key="{n}"/>') + "</NODE></NODE></PLAYLISTS></DJ_PLAYLISTS>",
    "rekordbox's text": "#\tTitolo Brano\tBPM\tArtista\tTempo\n"
    + each("{n}\t{title}\t88,00\t{artist} \t03:00"),
    "Traktor": "<NML><COLLECTION>" + each(
        '<ENTRY TITLE="{title}" ARTIST="{artist}"><LOCATION VOLUME="D:" DIR="/:dj/:"'
        ' FILE="{n}.mp3"/></ENTRY>', escape=in_xml)
    + '</COLLECTION><PLAYLISTS><NODE TYPE="PLAYLIST" NAME="Mix"><PLAYLIST>'
    + each('<ENTRY><PRIMARYKEY KEY="D:/:dj/:{n}.mp3"/></ENTRY>')
    + "</PLAYLIST></NODE></PLAYLISTS></NML>",
    "M3U": "#EXTM3U\n" + each("#EXTINF:200,{artist} - {title}\n{n}.mp3"),
    "Apple's M3U": "#EXTM3U\n"
    + each("#EXTINF:200,{title} - {artist}\n/Music/{artist}/Album/0{n} {title}.m4a"),
    "M3U of paths": each("..\\Music\\0{n}. {artist} - {title}.flac"),
    "PLS": "[playlist]\n" + each("file{n}={n}.mp3\nTitle{n}={artist} - {title}\nLength{n}=9"),
    "XSPF": '<playlist xmlns="http://xspf.org/ns/0/"><trackList>' + each(
        "<track><location>x-sonos:{n}?a=1&b=2</location><title>{title}</title>"
        "<creator>{artist}</creator></track>") + "</trackList></playlist>",
    "JSPF": json.dumps({"playlist": {"track": as_json(["creator", "title"])}}),
    "typed": "Summer\n\n" + each("{artist} - {title}"),
    "numbered": each("{n}. {artist} – {title}"),
    "timed": each("0{n}:30 {artist} — {title}"),
    "with lengths": "Song\n" + each("A{n}. {artist} - {title} (3:0{n})"),
    "counted bare": each("{n} {artist} - {title} https://youtu.be/abcdefghij{n}"),
    "with track numbers": "Track;Titre;Artiste\n" + each("1-{n};{title};{artist}"),
    "M3U with gaps": "#EXTM3U\n" + each("#EXTINF:200,{artist} - {title}\n#EXTALB:Album"),
    "with a total": "artist,title\n" + each('"{artist}",{title}', escape=quoted) + "\nTotal,3",
}  # fmt: skip
SAVES = {
    "as it is": str.encode,
    "on Windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "on an old Mac": lambda text: text.replace("\n", "\r").encode("utf-8-sig"),
    "as UTF-16": lambda text: text.encode("utf-16"),
}


@pytest.fixture
def bring(library, tmp_path):
    """Imports content under a name that says nothing of its format."""

    def import_content(content, name="file", **hints):
        (file := tmp_path / name).write_bytes(
            content.encode() if isinstance(content, str) else content
        )
        return engine.import_files(library, file, **hints)

    return import_content


def songs_of(library):
    return [(track.artist, track.title) for track in library.tracks(list(library)[-1])]


@pytest.mark.parametrize("kind", FILES)
def test_each_kind_of_file_gives_the_same_songs_however_it_is_saved(library, bring, kind):
    imported = bring(FILES[kind])
    assert (imported.playlists, imported.skipped) == (1, {})
    assert songs_of(library) == SONGS
    first, *others = (
        parse_file(Pasted.of(save(FILES[kind]), "x")).spellings for save in SAVES.values()
    )
    assert all(first.equals(other) for other in others)


def test_what_apple_lists_and_is_no_playlist_entry_is_accounted_for(library, bring):
    tracks = APPLE_TRACKS + "<key>4</key><dict><key>Podcast</key><true/></dict>"
    everything = apple_list("Library", [1, 2, 3, 4], "<key>Master</key><true/>")
    imported = bring(
        plist(tracks, everything, apple_list("Mix", [3, 4, 99]), apple_list("Mix", [1]))
    )
    assert [(playlist.name, playlist.length) for playlist in library] == [("Mix", 1), ("Mix", 1)]
    assert sorted(imported.skipped.values()) == [1, 1, 4]
    assert imported.passed_over == {"system playlists and folders": 1}


def test_an_account_download_keeps_local_files_and_passes_over_the_rest(library, tmp_path):
    items = [
        {"track": {"trackName": "Summer", "artistName": "Calvin Harris", "trackUri": URI}},
        {"track": None, "localTrack": {"uri": "spotify:local:Sigur+R%C3%B3s::Ba+Ba:372"}},
        {"track": None, "episode": {"episodeName": "News"}},
        {"track": None, "episode": None, "localTrack": None},
    ]
    with zipfile.ZipFile(tmp_path / "download", "w") as archive:
        archive.writestr("Data/Playlist1.json", json.dumps({"playlists": [{"items": items}]}))
        archive.writestr("Data/Userdata.json", '{"username": "me"}')
        archive.writestr("Data/SearchQueries.json", '[{"searchQuery": "A"}]')
    imported = engine.import_files(library, tmp_path / "download")
    assert songs_of(library) == [("Calvin Harris", "Summer"), ("Sigur Rós", "Ba Ba")]
    assert (list(imported.skipped.values()), len(imported.ignored)) == ([1, 1], 2)
    assert not imported.failed


def test_exportify_s_optional_columns_are_found_in_any_language():
    header = EXPORTIFY + ",Genres de l'artiste" + "".join(f",x{n}" for n in range(12))
    row = f'{URI},Ohio,,"Crosby\\, Stills & Nash, Neil Young",,So Far,,,1974,,,,181000,,,,'
    row += "USAT20001234,,,folk,0.1,0.75" + ",0" * 8 + ",78.5,4"
    [found] = parse_file(Pasted.of(f"{header}\n{row}".encode(), "x")).spellings.to_dicts()
    assert list(found.values()) == [
        "Crosby, Stills & Nash; Neil Young", "Ohio", URI, "USAT20001234", "So Far", "1974", "folk",
        None, "181000", "78.5", "0.75",
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("location", "path"),
    [
        ("file://localhost/C:/My%20Music/a.mp3", r"C:\My Music\a.mp3"),
        ("file:///home/me/100%25.mp3", "/home/me/100%.mp3"),
        ("file://server/share/a.mp3", r"\\server\share\a.mp3"),
        (r"D:\Muzyka\a.mp3", r"D:\Muzyka\a.mp3"),
        (r"Rock\a.mp3", "{folder}/Rock/a.mp3"),
        ("Aimer/%E6%98%A5.flac", "{folder}/Aimer/春.flac"),
        ("100%20 true.mp3", "{folder}/100%20 true.mp3"),
        ("http://127.0.0.1/stream?id=1&password=secret", None),
    ],
)
def test_paths(library, bring, tmp_path, location, path):
    bring(f"#EXTM3U\n#EXTINF:200,A - B\n{location}")
    assert library.tracks(1)[0].path == (path and path.format(folder=tmp_path))


@pytest.mark.parametrize(
    "written", ["3:45", "03:45", "3:45:00", "0:03:45", "225", "225,0", "225.000", "225 000 ms"]
)
def test_durations(library, bring, written):
    bring(f"artist;title;duration\nA;B;{written}")
    assert library.tracks(1)[0].duration_ms == 225_000


def test_video_ids_get_their_names_from_the_takeout_s_songs(library, bring):
    imported = bring("Video ID,Time\nabcdefghij2,2025\nzzzzzzzzzzz,2025\n\n", "Gym-videos.csv")
    assert "only video ids" in imported.notes[0]
    bring(FILES["YouTube Music"], "songs.csv")
    assert [track.title for track in library.tracks(library.find("Gym"))] == [SONGS[1][1], None]


def test_the_library_s_artists_decide_which_side_of_a_dash_is_the_title(library, bring):
    bring(each("{artist} - Something {n}"), "known")
    imported = bring(each("{title} - Live - {artist}"), "reversed")
    assert songs_of(library) == [(artist, f"{title} - Live") for artist, title in SONGS]
    assert not imported.unsure


def test_an_unsure_list_says_so_and_can_be_read_again_the_other_way(library, bring):
    assert bring(each("{title} - {artist}")).unsure
    assert not bring(each("{title} - {artist}"), title_first=True).unsure
    assert (len(library), songs_of(library)) == (1, SONGS)


def test_a_folder_names_the_artist_if_the_library_has_that_song(library, bring):
    bring(FILES["typed"], "known")
    bring("D:\\Björk\\Homogenic\\02 Jóga.mp3\nD:\\Various\\99 Luftballons.mp3")
    assert songs_of(library) == [("Björk", "Jóga"), (None, "99 Luftballons")]


@pytest.mark.parametrize("line", ["{1} - Song {0}", "/music/{1} - Song {0}.mp3"])
@pytest.mark.parametrize(
    "artists", [["2 Chainz", "3 Doors Down", "21 Savage", "311"], ["Tyler, The Creator"] * 3]
)
def test_numbers_and_commas_that_belong_to_artists_stay(library, bring, line, artists):
    bring("\n".join(line.format(*each) for each in enumerate(artists)))
    assert [artist for artist, _ in songs_of(library)] == artists


def test_an_old_takeout_s_heading_is_not_its_header(library, bring):
    imported = bring("Playlist Id,Title\nPL1,Gym\n\nVideo Id,Time Added\nabcdefghijk,2020")
    assert library.tracks(1)[0].source_ids == ("youtube:abcdefghijk",)
    assert imported.passed_over == {"lines above the header": 2}


@pytest.mark.parametrize(
    ("header", "hints"),
    [
        ("Kappale;Esittäjä\n", {"columns": {"title": "kappale", "artist": "Esittäjä"}}),
        ("Lista\nA;B\n", {"columns": {"title": 1, "artist": 2}, "header_line": 2}),
        ("", {"columns": {"title": 1, "artist": 2}, "header_line": 0}),
    ],
)
def test_any_table_is_read_once_its_columns_are_assigned(library, bring, header, hints):
    with pytest.raises(BadFileError, match="no header names"):
        bring(header + each("{title};{artist}"))
    bring(header + each("{title};{artist}"), **hints)
    assert songs_of(library) == SONGS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[playlist]\nFile1=http://127.0.0.1:8000/\nLength1=-1", "1 because it is a radio stream"),
        ("<NML><COLLECTION/></NML>", "it holds no playlists"),
        ("Wer,Was\nA,a\nB,b\nMeghan Trainor,Title\nC,c", "no header names"),
        ("artist,title\nBjörk,Jóga\n".encode() + b"Caf\xe9,x", "mixes UTF-8 with another"),
        ("https://open.spotify.com/playlist/37i9dQZF1DXcBWIGoYBM5M", "a whole playlist"),
        ("<html><body/></html>", "this XML is not"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><playlist>&b;</playlist>', "declares XML entities"),
        ('{"playlist": {"track": [7]}}', "playlist 1: a value is not of the kind"),
        ('[{"header": "YouTube Music", "title": "Watched B"}]', "activity log"),
    ],
)
def test_a_file_with_nothing_usable_names_the_cause(bring, content, message):
    with pytest.raises(BadFileError, match=re.escape(message)):
        bring(content)


@pytest.mark.parametrize("kind", FILES)
@given(data=st.data())
def test_damage_gives_playlists_or_a_one_line_refusal(kind, data):
    content = FILES[kind].encode()
    start, length = data.draw(st.integers(0, len(content))), data.draw(st.integers(0, 12))
    noise = data.draw(st.sampled_from([b"", b"[]", b"null", b'"', b"<", b"\n", b"\xff", b"1e999"]))
    try:
        assert len(
            parse_file(
                Pasted.of(content[:start] + noise + content[start + length :], "x")
            ).playlists
        )
    except BadFileError as error:
        assert "\n" not in str(error)


@pytest.mark.parametrize(
    ("start", "run", "end"),
    [
        ("//", " ", "x"),
        ("#EXTM3U\n", "\n", "a.mp3"),
        ("#EXTM3U\n01", " ", ".mp3"),
        ("#EXTM3U\nhttp:", "//youtube.com/watch?", ""),
        ('{"playlist":{"track":[{"location":"http://', f"{URI}?", '\\na"}]}}'),
    ],
)
def test_a_long_run_takes_no_long_time(start, run, end):
    began = time.process_time()
    with suppress(BadFileError):
        parse_file(Pasted.of((start + run * 90_000 + end).encode(), "x"))
    assert time.process_time() - began < 5


def test_pls_files_that_were_joined_keep_every_entry(library, bring):
    bring(FILES["PLS"] + "\n" + FILES["PLS"])
    assert songs_of(library) == SONGS * 2


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_two_files_of_one_name_in_a_zip_are_both_read(library, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("Mix.txt", "A - B")
        archive.writestr("Mix.txt", "C - D")
    engine.import_files(library, tmp_path / "a.zip")
    assert [library.tracks(playlist)[0].title for playlist in library] == ["B", "D"]


def test_half_rows_of_a_genre_table_are_counted(bring):
    imported = bring("artist,genre\nA,rock\nB,\n,jazz\n")
    assert (imported.artists, imported.passed_over.total()) == (1, 2)


def test_a_name_may_start_with_a_tilde(library, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "~mix~.txt").write_text("A - B")
    assert engine.import_files(library, "~mix~.txt").entries == 1


def test_real_files_give_their_counts_or_say_why_not(real_data, tmp_path):
    refused = {}
    with (real_data / "files/expected.tsv").open(encoding="utf-8") as table:
        for number, row in enumerate(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE)):
            with engine.Library(tmp_path / str(number)) as library:
                try:
                    found = engine.import_files(library, real_data / "files" / row["file"])
                except BadFileError as error:
                    refused[row["file"]] = str(error).rpartition(" ")[2]
                    continue
            system = found.passed_over["system playlists and folders"]
            counts = found.playlists + system, found.entries + found.skipped.total()
            assert counts == (int(row["playlists"]), int(row["track_entries"])), row["file"]
    assert refused == {"traktor-nml/empty.nml": "playlists", "pls/somafm.pls": "stream"}
