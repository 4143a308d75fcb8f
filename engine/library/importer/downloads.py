"""Recognises a newer download of the same account, whose playlists carry no ids.

One playlist with a known name and many known tracks may be a friend's. A download in which at least
half of an older download's playlists recur, and at least two, is taken for the same account.
"""

import re
import sqlite3
from collections import defaultdict

from engine.library.importer.write import ImportReport, drop_empty_sources, note_replaced

_MIN_RECURRING = 2
# The files of a zip are one download, and so are those of Spotify's download once it is unpacked.
_FILE_IN_DOWNLOAD = re.compile(r"(?is)(?<=\.zip)[/\\].*|[/\\](?:Playlist\d+|YourLibrary)\.json$")
_REPLACED_COLUMNS = "source, source_id, name, owner, genre, length, service_id, digest, revision"


def update_from_newer_downloads(db: sqlite3.Connection, report: ImportReport) -> None:
    """For each pair in `report.namesakes` that is of one account, the newer replaces the older."""
    pairs_between = defaultdict(list)
    for pair in report.namesakes:
        (old, old_time), (new, new_time) = (_download_of(db, id) for id in pair)
        if old != new and old_time <= new_time:
            pairs_between[old, new].append(pair)
    # What the downloads hold is read before any playlist moves from one to another.
    playlists_in = {
        name: _playlists_of(db, name) for name in {n for pair in pairs_between for n in pair}
    }
    updates: dict[int, int] = {}
    for (old, new), pairs in pairs_between.items():
        recurring = {id for id, _ in pairs} | (playlists_in[old] & playlists_in[new])
        if len(recurring) >= max(_MIN_RECURRING, len(playlists_in[old]) / 2):
            updates = dict(pairs) | updates
    report.namesakes = [pair for pair in report.namesakes if pair not in updates.items()]
    replaced_by = defaultdict(list)
    for pair in updates.items():
        file, name = _replace(db, *pair)
        replaced_by[file].append(name)
    for file, names in replaced_by.items():
        note_replaced(report, file, names)
    drop_empty_sources(db)


def _download_of(db: sqlite3.Connection, playlist: int) -> tuple[str, int]:
    """The location of the download that the playlist came in, and when its file was saved."""
    query = (
        "SELECT location, saved FROM source WHERE id = (SELECT source FROM playlist WHERE id = ?)"
    )
    location, saved = db.execute(query, (playlist,)).fetchone()
    return _FILE_IN_DOWNLOAD.sub("", location), saved or 0


def _playlists_of(db: sqlite3.Connection, download: str) -> set[int]:
    query = """SELECT id FROM playlist WHERE source = ?1
               UNION SELECT playlist FROM also_in WHERE source = ?1"""
    return {
        id
        for source, location in db.execute("SELECT id, location FROM source").fetchall()
        if _FILE_IN_DOWNLOAD.sub("", location) == download
        for (id,) in db.execute(query, (source,))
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
