"""Small simulated corpora, each laid out as the real one is published."""

import gzip
import io
import json
import zipfile

NOWPLAYING_HEADER = '"user_id", "artistname", "trackname", "playlistname"\n'


def spotify_id(kind, number):
    return f"{kind}{number:0>{22 - len(kind)}}"


def mix(number, songs, category="Mixed Genre"):
    return {
        "category": category,
        "filtered_lists": [],
        "mix_id": number,
        "playlist": [[list(song), None] for song in songs],
        "timestamp": "2005-03-27T10:53:00",
        "user": {"member_since": 1.0e9, "mixes_posted": "3", "name": f"maker{number % 7}"},
    }


def aotm(playlists):
    mixes = [mix(number, songs, name) for number, (name, songs) in enumerate(playlists.items())]
    return gzip.compress(json.dumps(mixes).encode(), mtime=0)


def nowplaying(playlists):
    rows = [("a1", *song, name) for name, songs in playlists.items() for song in songs]
    table = NOWPLAYING_HEADER + "".join('"' + '","'.join(row) + '"\n' for row in rows)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("README.txt", "This dataset is based on the #nowplaying dataset.\n")
        archive.writestr("spotify_dataset.csv", table)
    return packed.getvalue()


def sql_value(value):
    if not isinstance(value, str):
        return "NULL" if value is None else str(value)
    escapes = {"\\": "\\\\", "'": "\\'", '"': '\\"', "\n": "\\n", "\r": "\\r"}
    return f"'{value.translate(str.maketrans(escapes))}'"


def dump(tables, rows_in_line=3):
    lines = ["-- MySQL dump 10.13  Distrib 5.7.33, for Linux (x86_64)", "--"]
    for table, rows in tables.items():
        lines += [f"CREATE TABLE `{table}` (", ");", f"LOCK TABLES `{table}` WRITE;"]
        tuples = [f"({','.join(map(sql_value, row))})" for row in rows]
        for start in range(0, len(tuples), rows_in_line):
            values = ",".join(tuples[start : start + rows_in_line])
            lines.append(f"INSERT INTO `{table}` VALUES {values};")
        lines.append("UNLOCK TABLES;")
    return "\n".join([*lines, "-- Dump completed on 2021-02-11 15:42:39\n"]).encode()


def tables_of(playlists):
    songs = dict.fromkeys(song for songs in playlists.values() for song in songs)
    tracks = {song: spotify_id("t", number) for number, song in enumerate(songs)}
    artists = {artist: spotify_id("a", number) for number, (artist, _) in enumerate(songs)}
    lists = {name: spotify_id("p", number) for number, name in enumerate(playlists)}
    album = spotify_id("b", 0)
    return {
        "album": [(album, "Collected", f"spotify:album:{album}")],
        "artist": [(id, name, f"spotify:artist:{id}") for name, id in artists.items()],
        "playlist": [(id, name, 1, None, len(playlists[name])) for name, id in lists.items()],
        "track": [
            (id, title, 200_000, 0.5, "false", None, f"spotify:track:{id}", album)
            for (_, title), id in tracks.items()
        ],
        "track_artist1": [(id, artists[artist]) for (artist, _), id in tracks.items()],
        "track_playlist1": sorted(
            (tracks[song], id) for name, id in lists.items() for song in playlists[name]
        ),
    }


def playlist2vec(playlists):
    return dump(tables_of(playlists))
