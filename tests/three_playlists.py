"""A listener's three playlists, of artists whom the built-in knowledge surely has."""

import engine
from tests.tables import write_table

HEADER = ["playlist_id", "playlist_name", "artist", "title", "year", "tempo"]
PLAYLISTS = {
    "Loud": (["Metallica", "Slayer", "Megadeth", "Iron Maiden"], 1980, 160),
    "Late": (["Miles Davis", "John Coltrane", "Bill Evans", "Thelonious Monk"], 1955, 70),
    "<b>Rhymes</b>": (["Nas", "Jay-Z", "Wu-Tang Clan", "The Notorious B.I.G."], 1994, 95),
}
SONGS_EACH = 6


def build(folder):
    rows = [
        (name, name, artist, f"{artist} piece {'ABCDEF'[n]}", year + n, tempo + n)
        for name, (artists, year, tempo) in PLAYLISTS.items()
        for artist in artists
        for n in range(SONGS_EACH)
    ]
    with engine.Library(folder / "famous") as library:
        engine.import_files(library, write_table(folder / "famous.csv", rows, HEADER))
    return folder / "famous"


def artists_in(name):
    return {artist.casefold() for artist in PLAYLISTS[name][0]}
