"""Different recordings stay different tracks, in an import, beside it, and in the migration."""

import itertools
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import engine
from engine.library.importer.files import read_file
from tests.tables import write_table

HEADER = ["playlist_name", "artist", "title", "duration_ms", "isrc", "album"]
NOCTURNE = "Nocturne Op. 9 No. 2"
DIFFERENT = [
    (("Miguel", "Waves - RAC Mix"), ("Luna Shadows", "Waves - RAC Mix")),
    (("Alba", "Alone (Dance Mix)"), ("Cato", "Alone (Dance Mix)")),
    (("Alba", "Home (feat. Dora)"), ("Cato", "Home (feat. Dora)")),
    (("Ryan Adams", "Heaven"), ("Bryan Adams", "Heaven")),
    (("Rachmaninoff", "Prelude in C♯ minor"), ("Rachmaninoff", "Prelude in C minor")),
    (("Rachmaninoff", "Etude in C# minor"), ("Rachmaninoff", "Etude in C minor")),
    (("Chopin", "Waltz in A♭"), ("Chopin", "Waltz in A")),
    (("Travis", "Sing"), ("Travis", "Sin")),
    (("Chopin; Rubinstein", "Berceuse"), ("Chopin; Pollini", "Berceuse")),
    (("Chopin, Rubinstein", "Barcarolle"), ("Chopin, Pollini", "Barcarolle")),
    (("Bach; London Orchestra", "Air"), ("Bach; Berlin Orchestra", "Air")),
    (("Chopin", NOCTURNE, "", "USAAA0000001"), ("Chopin", NOCTURNE, "", "DEAAA0000002")),
    (("Young T", "Rush (feat. Headie One)"), ("Young T", "Rush (feat. DaBaby)")),
    (("Hoya", "Station", "229000", "CNAAA2000001"), ("Hoya", "Station", "95000", "CNAAA2000002")),
    (("Hans", "Main Title", "", "", "Film One"), ("Hans", "Main Title", "", "", "Film Two")),
    (("Jay", "???? (Live)"), ("Jay", "?? (Live)")),
    (("Jay", "???? 2"), ("Jay", "??? 2")),
    (("DJ ???", "Love"), ("DJ ????", "Love")),
]
SAME = [
    (
        ("Queen", "Bijou", "216000", "GBAAA9100001"),
        ("Queen", "Bijou - 2011 Remaster", "221000", "GBAAA1100002"),
    ),
    (("Liszt", "Etude in C♯ minor"), ("Liszt", "Etude in C# Minor")),
    (("Alba", "Why???"), ("Alba", "Why")),
    (("? and the Mysterians", "96 Tears"), ("? & The Mysterians", "96 Tears")),
    (("Alba; Cato; Dora", "Steps"), ("Alba", "Steps (feat. Dora)")),
    (("The Internet", "Girl"), ("The Internet, KAYTRANADA", "Girl")),
]
CASES = [(*pair, False) for pair in DIFFERENT] + [(*pair, True) for pair in SAME]


def rows_of(name, *songs):
    return [(name, *song, "", "", "")[:6] for song in songs]


def tracks_of(library, playlist):
    return [track.id for track in library.tracks(playlist)]


def mistakes(firsts, seconds):
    found = [bool(one) and one == other for one, other in zip(firsts, seconds, strict=True)]
    return [case for case, same in zip(CASES, found, strict=True) if same != case[2]]


def test_in_two_files(library, add, tmp_path):
    add(rows_of("p", *(case[0] for case in CASES)), HEADER)
    file = write_table(tmp_path / "q.csv", rows_of("q", *(case[1] for case in CASES)), HEADER)
    [(_, beside)] = read_file(library, file)
    assert mistakes(tracks_of(library, 1), beside.track_of[beside.entries]) == []
    engine.import_files(library, file)
    assert mistakes(tracks_of(library, 1), tracks_of(library, 2)) == []


def test_in_one_file(library, add):
    add(rows_of("p", *itertools.chain(*DIFFERENT)), HEADER)
    tracks = list(filter(None, tracks_of(library, 1)))
    assert len(set(tracks)) == len(tracks) == 2 * len(DIFFERENT) - 6


def test_the_migration_parts_what_format_3_merged_and_keeps_the_other_numbers(tmp_path):
    with closing(sqlite3.connect(tmp_path / "library.sqlite")) as db:
        db.executescript(Path(__file__).with_name("format_3_merged.sql").read_text("utf-8"))
        before = dict(db.execute("SELECT id, track FROM spelling"))
    with engine.Library(tmp_path) as library:
        firsts, seconds = tracks_of(library, 1), tracks_of(library, 2)
        assert mistakes(firsts, seconds) == []
        assert all(t.id in (None, before[t.spelling]) for t in library.tracks(1))
        rows = rows_of("r", *(case[1] for case in CASES))
        rows = [(*row, "Pop") for row in rows]
        engine.import_files(library, write_table(tmp_path / "r.csv", rows, [*HEADER, "genre"]))
        assert tracks_of(library, 3) == seconds


SHORT, LONG, BARE = ("A", "Run", "120000"), ("A", "Run", "300000"), ("A", "Run")


@pytest.mark.parametrize("order", list(itertools.permutations((SHORT, LONG, BARE))))
def test_a_name_that_fits_two_recordings_joins_neither(library, add, order):
    for number, song in enumerate(order):
        add(rows_of(f"p{number}", song), HEADER)
    tracks = {song: tracks_of(library, number + 1)[0] for number, song in enumerate(order)}
    assert len(set(tracks.values())) == 3
    add(rows_of("q", ("a", "RUN", "301000"), ("a", "RUN"), ("a", "RUN", "119000")), HEADER)
    assert tracks_of(library, 4) == [tracks[LONG], tracks[BARE], tracks[SHORT]]


def test_a_name_finds_its_recording_again_when_the_other_is_removed(library, add):
    for number, song in enumerate((SHORT, LONG, BARE)):
        add(rows_of(f"p{number}", song), HEADER)
    engine.remove_source(library, 1)
    assert tracks_of(library, 2) == tracks_of(library, 3) == [2]


def test_a_remixer_does_not_chain_two_artists(library, add):
    for artist in ("Miguel", "RAC", "Luna Shadows"):
        add(rows_of(artist, (artist, "Waves - RAC Mix")), HEADER)
    assert [tracks_of(library, playlist) for playlist in (1, 2, 3)] == [[1], [1], [3]]


def test_a_missing_value_is_filled_from_another_spelling_of_its_track(library, add):
    uri = "spotify:track:{:a>22}".format
    rows = [
        ("Gaps", "<MISSING>", "<MISSING>", "N/A", uri(1)),
        ("Gaps", "Unknown", "Lullaby", "", uri(2)),
        ("Gaps", "Hozier", "Unknown", "", uri(3)),
        ("Gaps", "Low", "<MISSING>", "", uri(4)),
        ("Names", "Low", "Words", "Hope", uri(1)),
        ("Names", "Low", "Lullaby", "", uri(2)),
        ("Names", "Hozier", "Unknown / Nth", "", uri(3)),
        ("Names", "Low", "null", "", uri(4)),
    ]
    add(rows, ["playlist_name", "artist", "title", "album", "track_id"])
    assert [(track.artist, track.title, track.album) for track in library.tracks(1)] == [
        ("Low", "Words", "Hope"),
        ("Low", "Lullaby", None),
        ("Hozier", "Unknown", None),
        ("Low", "<MISSING>", None),
    ]
