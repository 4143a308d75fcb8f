import engine
from engine.analysis.explanation import top_artists


def test_reasons_name_what_is_shared(library, add):
    add(
        [
            ("1", "Gym", "Drake feat. Future", "One"),
            ("1", "Gym", "Drake", "Two"),
            ("1", "Gym", "Adele", "Hello"),
            ("1", "Gym", "Unknown", "Track 01"),
            ("2", "Car", "ADELE", "hello"),
            ("2", "Car", "Drake", "Three"),
            ("2", "Car", "Unknown", "Track 01"),
            ("3", "My gym", "Other", "Song"),
            ("4", "Else", "Other", "Song"),
        ]
    )
    first, *others = library
    assert list(map(str, engine.explain(library, first, others))) == [
        "Shares 1 track and 2 artists: Drake, Adele",
        "Both names have “gym”",
        "Nothing shared, but other playlists mix their music",
    ]
    assert top_artists(library, 1) == ["Drake", "Adele"]
