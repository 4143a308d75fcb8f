import os

import pytest

import engine
from tests.tables import write_table

HEADER = ["playlist_name", "artist", "title", "duration_ms"]


def rows_of(name, *songs):
    return [(name, *song, "")[:4] for song in songs]


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        (("The Internet", "Girl"), ("The Internet, KAYTRANADA", "Girl"), True),
        (("Bob Marley & The Wailers", "Jamming"), ("Bob Marley", "Jammin'"), True),
        (("Arijit Singh · Pritam", "Kabira"), ("Pritam", 'Kabira (From "YJHD")'), True),
        (("Daft Punk", "Da Funk"), ("Daft Punk - Topic", "Da Funk (Official Video) [HD]"), True),
        (("Sasha Alex Sloan", "Older"), ("Sasha Sloan", "Older"), True),
        (("The Clash", "Train in Vain (Stand by Me)"), ("Clash", "Train In Vain"), True),
        (("Coldplay", "Clocks - Royksopp Remix"), ("Röyksopp", "Clocks (Röyksopp Mix)"), True),
        (("Taj Mahal & Kasse", "Tunkaranke"), ("Taj Mahal & Toumani", "Tunkaranke"), False),
        (("Herbie Hancock", "Butterfly"), ("Kasai feat. Herbie Hancock", "Butterfly"), False),
        (("Albert Ayler Trio", "Ghosts"), ("Albert Ayler Quartet", "Ghosts"), False),
        (("Black Sabbath", "Caravan"), ("Mau vs. Black Sabbath", "Caravan"), False),
        (("Frenship", "Capsize"), ("Frenship", "Capsize - Dzeko & Torres"), False),
        (("Ray Charles", "Yesterday"), ("Ray Price", "Yesterday"), False),
        (("Hank Williams", "Kaw-Liga"), ("Hank Williams Jr.", "Kaw-Liga"), False),
        (("Drake", "One Dance"), ("Nick Drake", "One Dance"), False),
        (("Prince", "Kiss"), ("Prince Royce", "Kiss"), False),
        (("Aimer", "Ref"), ("Aimer", "Ref (ライブ)"), False),
        (("Mecano", "Aire"), ("Mecano", "Aire (En Directo)"), False),
        (("Queen", "Innuendo"), ("Queen Tribute Band", "Innuendo"), False),
        (("Queen", "Innuendo"), ("Queen, Bowie", "Innuendo (Live at Wembley)"), False),
        (("Queen", "Innuendo - A Remix"), ("Queen", "Innuendo - B Remix"), False),
        (("Bach", "Suite - I. Prelude"), ("Bach", "Suite - II. Allemande"), False),
        (("Wilco", "Outtasite (Part 1)"), ("Wilco", "Outtasite"), False),
        (("Avicii", "Dear Boy", "479000"), ("Avicii, MØ", "Dear Boy", "331000"), False),
    ],
)
def test_songs_that_only_resemble_each_other(library, add, tmp_path, one, other, same):
    add(rows_of("p", one), HEADER)
    assert add(rows_of("q", other), HEADER).matched == same
    assert (library.tracks(1)[0].id == library.tracks(2)[0].id) == same


@pytest.mark.parametrize(
    ("credit", "is_the_lead_s"),
    [("Tyler, Drake", True), ("Tyler, The Creator", False), ("Tyler, Wind & Fire", False)],
)
def test_a_list_of_artists_is_credited_to_its_lead(library, add, credit, is_the_lead_s):
    add(rows_of("p", ("Tyler", "One")), HEADER)
    add(rows_of("q", (credit, "Two")), HEADER)
    assert (library.tracks(1)[0].artist_key == library.tracks(2)[0].artist_key) == is_the_lead_s


@pytest.mark.parametrize(
    ("numbers", "age", "lengths"),
    [(range(1, 8), 0, [6, 7]), (range(1, 8), 3600, [6, 7]), (range(3, 10), 0, [6, 7])],
    ids=["newer export", "older export", "another playlist"],
)
def test_a_second_download_of_a_playlist(library, tmp_path, numbers, age, lengths):
    for name, held in (("Mix.csv", range(6)), ("Mix (1).csv", numbers)):
        file = write_table(tmp_path / name, [("A", f"Song {n}") for n in held], ["artist", "title"])
        os.utime(file, (0, 10**9 - age * (name != "Mix.csv")))
        engine.import_files(library, file)
    assert [(playlist.name, playlist.length) for playlist in library] == [
        ("Mix", n) for n in lengths
    ]
    assert len(library.sources()) == len(lengths)


def test_a_newer_download_takes_over_what_did_not_change(library, add):
    road, gym = rows_of("Road", ("A", "x"), ("A", "y")), rows_of("Gym", ("B", "x"), ("B", "y"))
    add(road + gym + rows_of("Gone", ("C", "x")), HEADER)
    assert add(road + gym + rows_of("Gym", ("B", "z")), HEADER).replaced == [
        't.csv replaced "Gym".'
    ]
    engine.remove_source(library, 1)
    assert [(playlist.name, playlist.length) for playlist in library] == [("Road", 2), ("Gym", 3)]


def test_neither_a_paste_nor_its_own_export_replaces_a_playlist(library, add, tmp_path):
    add(rows_of("Mix", ("A", "x", "1000"), ("B", "y")), HEADER)
    engine.export_playlist("Mix", library.tracks(1), tmp_path / "Mix.txt")
    assert engine.import_files(library, tmp_path / "Mix.txt").playlists == 0
    for text in ("A - x\nB - y\nC - z", "A\tx\nB\ty\nC\tz\nD\tw"):
        engine.import_text(library, text, "Mix")
    assert [playlist.length for playlist in library] == [2, 3, 4]
