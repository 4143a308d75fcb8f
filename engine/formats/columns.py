"""Recognises a table's columns by their usual names."""

import re
from collections.abc import Sequence

PLAYLIST_COLUMNS = ("playlist_id", "playlist_name", "owner", "playlist_genre")
TRACK_COLUMNS = (
    "artist", "title", "track_id", "isrc", "album", "released", "genre", "path",
    "duration_ms", "tempo", "energy",
)  # fmt: skip

ESSENTIAL = ("playlist_id", "playlist_name", "position", "artist", "title", "track_id")
"""A row may stop short of any other column."""

# Lower case, letters and digits only. Where a table has several, the earliest here wins.
_USUAL_NAMES = {
    "playlist_id": "playlistid pid playlisturi playlisturl listid mixid",
    "playlist_name": "playlistname playlisttitle playlist listname",
    "owner": "playlistowner userid owner",
    "playlist_genre": "playlistgenre",
    "position": "position pos trackposition playlistposition order trackorder sequence index #",
    "track_id": "trackuri spotifyuri spotifytrackuri spotifytrackid spotifyid trackid songid"
    " uri trackurl itemid tid",
    "artist": "artist artistname artistnames artistname1 artists trackartist trackartists"
    " performer künstler künstlernamen",
    "title": "tracktitle trackname songtitle songname title titel song track name",
    "isrc": "isrc trackisrc",
    "album": "album albumname albumtitle trackalbumname",
    "released": "releasedate albumreleasedate trackalbumreleasedate released releaseyear year",
    "genre": "genre genres trackgenre artistgenres",
    "path": "path filepath location",
    "duration_ms": "durationms trackdurationms",
    "tempo": "tempo bpm",
    "energy": "energy",
}


def recognise(header: Sequence[str]) -> dict[str, int]:
    """Maps our name for each known column to its place in the header."""
    names = [re.sub(r"[^\w#]|_", "", name.casefold()) for name in header]
    found = {}
    for column, usual in _USUAL_NAMES.items():
        if known := [name for name in usual.split() if name in names]:
            found[column] = names.index(known[0])

    title = names[found["title"]] if "title" in found else None
    if "name" in names and "playlist_id" in found and "playlist_name" not in found:
        if title != "name" or "artist" not in found:
            found["playlist_name"] = names.index("name")
        if title == "name" and "artist" not in found:
            del found["title"]
    if not {"artist", "track_id"} & found.keys():
        # With no artist beside them, these hold whatever identifies a track in this table.
        if title in ("track", "song"):
            found["track_id"] = found.pop("title")
        elif "id" in names and len(found) > 0:
            found["track_id"] = names.index("id")
    return found


def identifies_tracks(columns: dict[str, int]) -> bool:
    return bool({"title", "track_id", "isrc"} & columns.keys())


def known_unordered(columns: dict[str, int]) -> bool:
    """The layouts of #nowplaying and TidyTuesday, whose row order is not the playlists' order."""
    nowplaying = columns.keys() == {"owner", "artist", "title", "playlist_name"}
    tidytuesday = {"playlist_id", "playlist_genre", "track_id", "tempo"} <= columns.keys()
    return "position" not in columns and (nowplaying or tidytuesday)
