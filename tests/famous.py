"""A small library of famous artists with no tags, no telling names and no artist used twice."""

from tests.tables import HEADER

ARTISTS = {
    "rap": ["Nas", "Wu-Tang Clan", "Jay-Z", "Eminem", "Kendrick Lamar", "Dr. Dre", "2Pac",
            "Snoop Dogg"],
    "kpop": ["BTS", "BLACKPINK", "TWICE", "EXO", "Red Velvet", "Stray Kids", "NewJeans", "SHINee"],
    "jazz": ["Miles Davis", "John Coltrane", "Charlie Parker", "Thelonious Monk", "Bill Evans",
             "Charles Mingus", "Duke Ellington", "Sonny Rollins"],
}  # fmt: skip
TAGGED = [
    ("tagged-1", "91", "Metallica", "Cover", "Jazz"),
    ("tagged-1", "91", "Metallica", "Own", "Metal"),
    ("tagged-1", "91", "Metallica", "Vague", "seen live"),
    ("tagged-1", "91", "Zzyzx", "Unheard", "Shoegaze"),
]
TAGGED_HEADER = [*HEADER, "genre"]


def famous_rows():
    """Four playlists a scene, with two artists each. An id starts with its scene."""
    return [
        (f"{scene}-{place % 4}", f"{10 * number + place % 4}", artist, f"{artist} song {song}", "")
        for number, (scene, artists) in enumerate(ARTISTS.items())
        for place, artist in sorted(enumerate(artists), key=lambda pair: pair[0] % 4)
        for song in range(3)
    ]
