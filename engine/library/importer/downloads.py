"""Recognises a newer download of the same account, whose playlists carry no ids.

One playlist with a known name and many known tracks may be a friend's, and so may a few. Two
downloads are of one account if at least two playlists recur, and those are half of each download or
three quarters of the older. A playlist that someone else's download holds too is not replaced.
"""

import re
import sqlite3
from collections import defaultdict
from itertools import product

from engine.library.importer.plan import playlists_of
from engine.library.importer.write import ImportReport, drop_empty_sources, note_replaced

_MIN_RECURRING = 2
# The files of a zip are one download, and so are those of Spotify's download once it is unpacked.
_FILE_IN_DOWNLOAD = re.compile(r"(?is)(?<=\.zip)[/\\].*|[/\\](?:Playlist\d+|YourLibrary)\.json$")
_REPLACED_COLUMNS = "source, source_id, name, owner, genre, length, service_id, digest, revision"


def update_from_newer_downloads(db: sqlite3.Connection, report: ImportReport) -> None:
    """For each pair in `report.namesakes` that is of one account, the newer replaces the older."""
    pairs_between = _newer_pairs(db, report.namesakes)
    # What the downloads hold is read before any playlist moves from one to another.
    playlists_in = {
        name: _playlists_in(db, name) for name in {n for pair in pairs_between for n in pair}
    }
    same_account, held_by_others = [], set()
    for (old, new), pairs in pairs_between.items():
        before, now = playlists_in[old], playlists_in[new]
        recurring = len({id for id, _ in pairs} | (before & now))
        if recurring < len(before) / 2:
            held_by_others.update(pairs)
        elif recurring >= max(_MIN_RECURRING, min(len(now) / 2, 0.75 * len(before))):
            same_account += pairs
    updates: dict[int, int] = {}
    for old_id, new_id in same_account:
        if (old_id, new_id) not in held_by_others and new_id not in updates.values():
            updates.setdefault(old_id, new_id)
    report.namesakes = [pair for pair in report.namesakes if pair not in updates.items()]
    replaced_by = defaultdict(list)
    for pair in updates.items():
        file, name = _replace(db, *pair)
        replaced_by[file].append(name)
    for file, names in replaced_by.items():
        note_replaced(report, file, names)
    drop_empty_sources(db)


def _newer_pairs(
    db: sqlite3.Connection, namesakes: list[tuple[int, int]]
) -> dict[tuple[str, str], list[tuple[int, int]]]:
    """For each two downloads, the namesakes of which the second download has the newer."""
    compared, dated = [], defaultdict(list)
    for pair in namesakes:
        older, newer = (_files_of(db, id) for id in pair)
        for (old, old_time), (new, new_time) in product(older, newer):
            downloads = _FILE_IN_DOWNLOAD.sub("", old), _FILE_IN_DOWNLOAD.sub("", new)
            is_liked = new.endswith("YourLibrary.json")
            compared.append((downloads, pair, is_liked, old_time <= new_time))
            if not is_liked:
                dated[downloads].append(old_time <= new_time)
    pairs_between: dict[tuple[str, str], list[tuple[int, int]]] = defaultdict(list)
    for downloads, pair, is_liked, is_later in compared:
        # Liked songs have only their file's time, which copying changes. The playlists know better.
        is_newer = any(dated[downloads]) if is_liked and dated[downloads] else is_later
        if is_newer and downloads[0] != downloads[1] and pair not in pairs_between[downloads]:
            pairs_between[downloads].append(pair)
    return pairs_between


def _files_of(db: sqlite3.Connection, playlist: int) -> list[tuple[str, int]]:
    """The location of each file that holds the playlist, and when it was saved."""
    query = """SELECT location, saved FROM source WHERE id IN (
                   SELECT source FROM playlist WHERE id = ?1
                   UNION SELECT source FROM also_in WHERE playlist = ?1
               )"""
    return [(location, saved or 0) for location, saved in db.execute(query, (playlist,))]


def _playlists_in(db: sqlite3.Connection, download: str) -> set[int]:
    return {
        id
        for source, location in db.execute("SELECT id, location FROM source").fetchall()
        if _FILE_IN_DOWNLOAD.sub("", location) == download
        for id in playlists_of(db, source)
    }


def _replace(db: sqlite3.Connection, old: int, new: int) -> tuple[str, str]:
    """Moves a playlist that was just added to an older id. Returns its file's name and its own."""
    [[file, name]] = db.execute(
        f"""UPDATE playlist SET ({_REPLACED_COLUMNS})
                = (SELECT {_REPLACED_COLUMNS} FROM playlist WHERE id = ?2)
            WHERE id = ?1
            RETURNING (SELECT name FROM source WHERE source.id = playlist.source), name""",
        (old, new),
    )
    db.execute(
        """UPDATE entries SET spellings = (SELECT spellings FROM entries WHERE playlist = ?2)
           WHERE playlist = ?1""",
        (old, new),
    )
    db.execute("DELETE FROM also_in WHERE playlist IN (?, ?)", (old, new))
    for table in ("playlist", "entries", "playlist_words"):
        db.execute(f"DELETE FROM {table} WHERE rowid = ?", (new,))
    return file, name
