"""Small playlist tables for tests."""

import csv
import random

SCENES = {"jazz": "Blue", "metal": "Iron", "salsa": "Sol", "techno": "Volt"}
HEADER = ["playlist_id", "playlist_name", "artist", "title"]


def write_table(file, rows, header=HEADER):
    with file.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([header, *rows])
    return file


def song(scene, number):
    return f"{SCENES[scene]} Band {number % 12}", f"{SCENES[scene]} Song {number}"


def planted_rows(each=40, seed=0):
    """Four scenes that share a few hits. A playlist's id starts with its scene."""
    chance = random.Random(seed)
    rows = []
    for scene in SCENES:
        for number in range(each):
            name = f"{scene} {number}" if number % 2 else f"Number {scene[0]}{number}"
            songs = [song(scene, n) for n in chance.sample(range(80), 12)]
            songs.append(("Everyone", f"Hit {chance.randrange(10)}"))
            rows += [(f"{scene}-{number}", name, *each_song) for each_song in songs]
    return rows


def scene_of(playlist):
    return playlist.source_id.split("-")[0]
