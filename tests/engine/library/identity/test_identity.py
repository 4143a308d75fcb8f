import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

import engine
from tests.tables import write_table

HEADER = ["playlist_id", "artist", "title", "track_id", "isrc"]
SPOTIFY = "6YUTL4dYpB9xZO5qExPf05"


def row(playlist, artist="", title="", track_id="", isrc=""):
    return playlist, artist, title, track_id, isrc


def linked(library):
    first, second = (library.tracks(playlist)[0].id for playlist in list(library)[:2])
    return first is not None and first == second


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (("Beyoncé", "Déjà Vu"), ("BEYONCE", "deja vu")),
        (("Røyksopp", "Eple"), ("Royksopp", "Eple")),
        (("The Beatles", "Help!"), ("Beatles, The", "Help - Remastered 2009")),
        (("Queen", "Innuendo"), ("Queen", "Innuendo (2011 Digital Remaster)")),
        (("Queen", "Innuendo - Live"), ("Queen", "Innuendo (Live) [Remastered 2011]")),
        (("Queen", "Innuendo - Live"), ("Queen", "Innuendo - Live / Remastered 2011")),
        (("Drake", "Uptown (feat. Bun B)"), ("Drake feat. Bun B", "Uptown")),
        (("Drake", "Uptown {Ft. Bun B}"), ("Drake;Bun B", "Uptown ft. Bun B")),
        (("Kygo", "It Ain’t Me (with Selena Gomez)"), ("Kygo", "It Ain't Me")),
        (("Simon & Garfunkel", "America"), ("Simon and Garfunkel", "America")),
        (("!!!", "Myth Takes"), ("!!!", "myth takes")),
        (("Little Feat", "Willin'"), ("little feat", "Willin")),
        (("Everything but the Girl", "Missing"), ("Everything But The Girl", "Missing Remastered")),
        (("The xx", "Intro"), ("The XX", "intro")),
        (("", "", SPOTIFY), ("A", "B", f"spotify:track:{SPOTIFY}")),
        (("", "", SPOTIFY), ("", "", f"https://open.spotify.com/track/{SPOTIFY}?si=1")),
        (("A", "B", "", "GBAYE1600763"), ("C", "D", "", "gb-aye-16-00763")),
    ],
)
def test_the_same_song_from_two_sources_is_one_track(library, add, one, other):
    add([row("p", *one)], HEADER)
    add([row("q", *other)], HEADER)
    assert linked(library)
    assert library.tracks(2)[0].title == (other[1] or None)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (("Coldplay", "Yellow"), ("Coldplay", "Yellow - Live")),
        (("Coldplay", "Yellow"), ("Coldplay", "Yellow (Seeb Remix)")),
        (("Coldplay", "Yellow"), ("Coldplay", "Yellow (feat. X) - Seeb Remix")),
        (("Coldplay", "Yellow"), ("Coldplay", "Yellow feat. X (Acoustic)")),
        (("Coldplay", "Yellow"), ("Coldplay", "Yellow (feat. X - Live)")),
        (("Coldplay", "Yellow"), ("Coldplay", "Yellow - Live; 2011 Remaster")),
        (("Coldplay", "Yellow"), ("Coldplay", "Yellow feat. X Remix")),
        (("Coldplay", "Yellow"), ("Coldplay", "Yellow (with X, Live)")),
        (("Somebody", "<MISSING>"), ("Somebody", "<MISSING>")),
        (("Adele", "Hello"), ("Lionel Richie", "Hello")),
        (("", "Hello"), ("", "Hello")),
        (("Aimer", "カラス"), ("Aimer", "ガラス")),
        (("Aimer", "春"), ("Aimer", "秋")),
        (("<MISSING>", "<MISSING>"), ("<MISSING>", "<MISSING>")),
        (("Unknown Artist", "Summer"), ("Unknown Artist", "Summer")),
        (("Somebody", "Track 01"), ("Somebody", "Track 01")),
        (("Music Behind Dj:gas", "Gas 1"), ("Music Behind Dj:gas", "Gas 1")),
        (("A", "B", "", "000000000000"), ("C", "D", "", "000000000000")),
        (("", "", "7"), ("", "", "7")),
        (("A", "B", "7"), ("C", "D", "7")),
    ],
)
def test_other_songs_stay_apart(library, add, one, other):
    add([row("p", *one)], HEADER)
    add([row("q", *other)], HEADER)
    assert not linked(library)


@pytest.mark.parametrize(
    ("track", "links"),
    [
        (("", "", "7"), True),
        (("", "", "track7"), True),
        (("", "", "N/A"), False),
        (("", "", "Track 01"), False),
        (("Bob", "Track 01", "7"), False),
    ],
)
def test_a_bare_id_links_inside_its_source(library, add, track, links):
    add([row("p", *track), row("q", *track)], HEADER)
    assert linked(library) == links


def test_a_bare_id_beside_two_songs_links_neither(library, add):
    add([row("p", "ABBA", "SOS", "0"), row("q", "Slayer", "Raining Blood", "0")], HEADER)
    assert not linked(library)


def test_renumbering_a_file_merges_no_songs(library, add):
    add([row("p", "A", "x", "1"), row("p", "B", "y", "2")], HEADER, name="mine.csv")
    rows = [row("p", "A", "x", "1"), row("p", "C", "z", "2"), row("p", "B", "y", "3")]
    add(rows, HEADER, name="mine.csv")
    assert len({track.id for track in library.tracks(list(library)[-1])}) == 3


def test_a_later_row_joins_an_id_to_a_name(library, add):
    add([row("p", track_id=SPOTIFY), row("q", "Calvin Harris", "Summer")], HEADER)
    assert not linked(library)
    add([row("r", "CALVIN HARRIS", "Summer", f"spotify:track:{SPOTIFY}")], HEADER)
    assert linked(library)
    [track] = library.tracks(1)
    assert (track.artist, track.title) == ("CALVIN HARRIS", "Summer")
    assert track.source_ids == (SPOTIFY, f"spotify:track:{SPOTIFY}")


@given(
    st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=2, max_size=8),
    st.integers(1, 3),
)
def test_tracks_are_the_chains_of_shared_keys_however_files_are_cut(tmp_path_factory, pairs, size):
    folder = tmp_path_factory.mktemp("chains")
    rows = [row(n, "A", f"Song {a}", isrc=f"GBAYE160000{b + 1}") for n, (a, b) in enumerate(pairs)]
    group = list(range(len(pairs)))
    for _, i, j in itertools.product(pairs, range(len(pairs)), range(len(pairs))):
        if pairs[i][0] == pairs[j][0] or pairs[i][1] == pairs[j][1]:
            group[i] = min(group[i], group[j])
    with engine.Library(folder) as library:
        for start in range(0, len(rows), size):
            file = write_table(folder / f"{start}.csv", rows[start : start + size], HEADER)
            engine.import_files(library, file)
        tracks = [library.tracks(playlist)[0].id for playlist in library]
    assert [tracks.index(track) for track in tracks] == group
