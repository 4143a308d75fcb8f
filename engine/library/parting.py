"""Undoes the links that a removed source made between the tracks that stay.

One table with a column sorted on its own gives each id another song's name, and would otherwise
fuse those songs for good.
"""

import sqlite3

import polars as pl

from engine.formats.columns import TRACK_COLUMNS
from engine.library import identity, matching
from engine.library.schema import AMONG, listed, numbers

_SCHEMA = dict.fromkeys(("id", "digest", "track"), pl.Int64) | dict.fromkeys(
    TRACK_COLUMNS, pl.String
)
_CHUNK = 100_000


def part_tracks(db: sqlite3.Connection, blanked: str) -> None:
    """Inside a transaction. `blanked` lists the spellings that have just gone."""
    query = f"SELECT DISTINCT track AS id FROM spelling WHERE id {AMONG} AND track NOTNULL"
    tracks = numbers(db, query, blanked)
    read = f"SELECT {', '.join(_SCHEMA)} FROM spelling WHERE track {AMONG} AND digest != id"
    keys = []
    for start in range(0, len(tracks), _CHUNK):
        rows = db.execute(read, (listed(tracks[start : start + _CHUNK]),)).fetchall()
        spellings = pl.DataFrame(rows, _SCHEMA, orient="row")
        links = identity.stored_keys(db, spellings)
        firsts = links.with_columns(first=pl.col("id").min().over("key"))
        _part(db, spellings.select("id", "track"), firsts.select("id", "first"))
        keys.append(firsts.select("key", spelling="first").unique())
    db.execute(f"DELETE FROM track_key WHERE spelling {AMONG}", (blanked,))
    for some in keys:
        db.executemany("INSERT OR IGNORE INTO track_key VALUES (?, ?)", some.rows())


def _part(db: sqlite3.Connection, spellings: pl.DataFrame, edges: pl.DataFrame) -> None:
    """The part with a track's earliest spelling keeps its number."""

    def parted(edges: pl.DataFrame) -> pl.DataFrame:
        nodes, first = identity.firsts_of(edges.to_numpy())
        part = pl.col("id").replace(nodes, first)
        return spellings.with_columns(part=part).filter(
            pl.col("part") != pl.col("id").min().over("track")
        )

    if len(loose := parted(edges)):
        alike = matching.resembling_their_own(db, loose["id"].to_numpy())
        moves = parted(pl.concat([edges, alike.rename({"id_old": "first"})]))
        db.executemany("UPDATE spelling SET track = ? WHERE id = ?", moves["part", "id"].rows())
