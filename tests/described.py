"""A planted library whose tracks have tags, years and tempos.

Half of the blues and rock artists are tagged, salsa is known only from playlists' names, and the
fourth scene has nothing but repeated and dated names.
"""

import random

import engine
from tests.tables import write_table

HEADER = ["playlist_id", "playlist_name", "artist", "title", "genre", "year", "tempo"]
SCENES = {
    "blues": ("Delta", "Chicago blues; electric blues", 1958),
    "rock": ("Amp", "Classic Rock", 1975),
    "salsa": ("Sol", "", 1994),
    "mystery": ("Fog", "", ""),
}
MOODS = ["night", "porch", "road", "party", "dawn", "kitchen", "winter", "beach"]
SONGS = 100


def song(scene, number):
    word, tag, year = SCENES[scene]
    tempo = "" if scene == "mystery" else 70 + number
    return f"{word} Band {number % 10}", f"{word} Song {number}", tag * (number % 2), year, tempo


def by_tempo(songs, trend):
    rising = sorted(songs, key=lambda each: each[-1])
    return {"rising": rising, "falling": rising[::-1], "arch": rising[::2] + rising[::-2]}[trend]


def corpus_rows():
    chance, playlists = random.Random(0), []

    def draw(scene, count):
        return [song(scene, number) for number in chance.sample(range(SONGS), count)]

    for scene in SCENES:
        for n in range(40):
            name = f"{scene} {MOODS[n % 8]} {n}" + " rainy" * (scene == "blues" and n < 8)
            if scene == "mystery":
                name = "Discover Weekly" if n % 2 else f"March {1990 + n}"
            playlists.append((f"{scene}-{n}", name, draw(scene, 16)))
    for length in (20, 50, 90):
        for trend in ("rising", "falling", "arch"):
            songs = by_tempo(draw("blues", length // 2) + draw("rock", length // 2), trend)
            playlists.append((f"mixed-{length}-{trend}", f"Mixed {length} {trend}", songs))
    copied = draw("salsa", 20)
    guest = ("Amp Band 1", "Duet (feat. Sol Band 3)", "", "", "")
    playlists += [
        ("pure-50-rising", "Pure 50 rising", by_tempo(draw("rock", 50), "rising")),
        ("journey", "Journey", draw("blues", 16) + draw("salsa", 16)),
        ("half-timed", "Half timed", by_tempo(draw("rock", 9), "rising") + draw("mystery", 11)),
        *((f"copy-{n}", f"Copy {n}", copied[n:] + draw("mystery", 1)) for n in range(3)),
        ("odd", '12" (夜) [Re:Zero] <b>=1+1', [*draw("rock", 12), guest]),
    ]
    return [(id, name, *each) for id, name, songs in playlists for each in songs]


def build(folder):
    """The corpus is public. A second source is the person's own, and has no real order."""
    songs = by_tempo(
        [song(scene, n) for scene in ("blues", "rock") for n in range(0, 100, 4)], "rising"
    )
    own = [("own", "My own", *each) for each in songs]
    with engine.Library(folder / "library") as library:
        for name, rows in (("corpus.csv", corpus_rows()), ("mine.csv", own)):
            engine.import_files(library, write_table(folder / name, rows, HEADER))
        library.set_own(1, False)
        library.set_ordered(2, False)
        engine.train(library)
    return folder / "library"


def in_scene(library, scene):
    return [playlist.id for playlist in library if playlist.source_id.startswith(f"{scene}-")]
