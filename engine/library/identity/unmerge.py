"""Works out again which stored spellings are one track, and unmerges or merges them to match.

A removal, the migration to format 4 and the doubtful part of an import all go through `regroup`.
"""

import sqlite3
from collections.abc import Iterable

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from engine.library.identity import conflicts, fuzzy_merge, keys, spelling_rows
from engine.library.identity.clustering import cluster
from engine.library.schema import IN_LIST, json_list, select_ids

_CHUNK = 100_000
_REKEYED = "*[?♯♭\ufffd]*"
"""Only names with these marks have other keys in format 4 than before."""


def unmerge_removed(db: sqlite3.Connection, blanked: str) -> None:
    """Splits the tracks that only `blanked`, a JSON list of ids, linked. Needs a transaction."""
    query = f"SELECT DISTINCT track AS id FROM spelling WHERE id {IN_LIST} AND track NOTNULL"
    tracks = pl.Series(select_ids(db, query, blanked))
    gone = pl.Series(
        select_ids(db, f"SELECT key AS id FROM track_key WHERE spelling {IN_LIST}", blanked)
    )
    namesakes = keys.look_up(db, gone).filter(pl.col("key") != pl.col("stored"))["track"]
    regroup(db, spelling_rows.read(db, "track", pl.concat([tracks, namesakes]))["id"])
    db.execute(f"DELETE FROM track_key WHERE spelling {IN_LIST}", (blanked,))


def migrate_tracks(db: sqlite3.Connection) -> None:
    """The migration to format 4: derives keys again, and regroups by the current rules."""
    marked = "artist GLOB ?1 OR title GLOB ?1 OR album GLOB ?1"
    ids = pl.Series(select_ids(db, f"SELECT id FROM spelling WHERE {marked}", _REKEYED))
    table = spelling_rows.with_stored_keys(db, spelling_rows.read(db, "id", ids))
    # An artist's key may be that of the lead of a list, which stays.
    db.executemany(
        """UPDATE spelling SET core = ?1, artist_key = iif(artist GLOB ?4, ?2, artist_key)
           WHERE id = ?3""",
        table.select(
            fuzzy_merge.base_title_keys(table), "artist_key", "id", pl.lit(_REKEYED)
        ).rows(),
    )
    stored_keys = db.execute(
        f"SELECT key, spelling FROM track_key WHERE spelling {IN_LIST}", (json_list(ids.to_list()),)
    )
    stale = set(stored_keys) - set(keys.links(table).select("key", "id").rows())
    db.executemany("DELETE FROM track_key WHERE key = ? AND spelling = ?", stale)

    query = """SELECT id FROM spelling WHERE path NOTNULL OR track IN (
                   SELECT track FROM spelling GROUP BY track HAVING count(*) > 1
               ) ORDER BY track"""
    regroup(db, pl.concat([ids, pl.Series(select_ids(db, query))]))


def regroup(db: sqlite3.Connection, ids: pl.Series) -> None:
    """Decides anew the tracks of these spellings, and of all that share a key or a file with them.

    A track's number stays with its earliest spelling, so models go on knowing it.
    """
    for start in range(0, len(ids), _CHUNK):
        table, stored_keys = _with_linked(db, ids[start : start + _CHUNK])
        if len(table):
            table = _with_clusters(table)
            _write_tracks(db, table)
            _write_keys(db, table, stored_keys)


def component_minima(edges: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The nodes of a graph with these (n, 2) edges, and the lowest in the component of each."""
    nodes, ends = np.unique(edges, return_inverse=True)
    graph = coo_array((np.ones(len(edges), bool), ends.reshape(-1, 2).T), (len(nodes),) * 2)
    _, component = connected_components(graph, directed=False)
    return nodes, nodes[np.unique(component, return_index=True)[1]][component]


def _with_linked(db: sqlite3.Connection, ids: pl.Series) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The spellings and all that are linked to them, and the stored rows of their keys."""
    frontier, seen = spelling_rows.read(db, "id", ids), pl.Series([], dtype=pl.Int64)
    same_tracks = spelling_rows.read(db, "track", frontier["track"])
    frontier = pl.concat([frontier, same_tracks]).unique("id")
    tables, stored_keys = [], []
    while True:
        tables.append(table := spelling_rows.with_stored_keys(db, frontier))
        stored_keys.append(keys.look_up(db, keys.links(table)["key"]))
        seen = pl.concat([seen, table["id"]])
        near = spelling_rows.at_paths(db, table["path"])
        tracks = pl.concat([stored_keys[-1]["track"], near["track"]])
        tracks = tracks.filter(~tracks.is_in(table["track"].drop_nulls().implode()))
        frontier = pl.concat([near, spelling_rows.read(db, "track", tracks)])
        frontier = frontier.unique("id").filter(~pl.col("id").is_in(seen.implode()))
        if frontier.is_empty():
            return pl.concat(tables).sort("id"), pl.concat(stored_keys).unique("stored")


def _with_clusters(table: pl.DataFrame) -> pl.DataFrame:
    """Adds `first`, the lowest id of each one's cluster, and drops the names that do not count."""

    def components(columns: Iterable[str]) -> pl.Series:
        edges = pl.concat(
            table.drop_nulls(column).select("id", first=pl.col("id").min().over(column))
            for column in ("id", *columns)
        )
        return pl.Series(component_minima(edges.to_numpy())[1])

    table = table.with_columns(
        first=components(keys.KEYS), group=components((*keys.KEYS, "file", "track"))
    )
    # In most groups the shared keys link everything, and nothing speaks against them.
    is_doubtful = (
        (pl.col("first").n_unique() > 1)
        | (pl.col("file").drop_nulls().len() > 1)
        | conflicts.may_conflict()
    )
    doubtful = table.group_by("group").agg(doubtful=is_doubtful).filter("doubtful")
    rows = table.join(doubtful, on="group", how="semi", maintain_order="left")
    firsts, overruled = cluster(spelling_rows.records(rows))
    id = pl.col("id")
    return table.with_columns(
        first=id.replace_strict(firsts, default=pl.col("first"), return_dtype=pl.Int64),
        name_key=pl.when(~id.is_in(list(overruled))).then("name_key"),
    )


def _write_tracks(db: sqlite3.Connection, table: pl.DataFrame) -> None:
    id, track = pl.col("id"), pl.col("track")
    # The number may be that of an earlier spelling, which a removal blanked.
    is_earliest = id == id.min().over("track")
    has_key = pl.any_horizontal(pl.col(*keys.KEYS, "file").is_not_null())
    table = table.with_columns(own=pl.when(is_earliest).then(track.fill_null(id)).otherwise(id))
    moved = table.with_columns(
        new=pl.when(has_key.any().over("first")).then(pl.col("own").min().over("first"))
    ).filter(pl.col("new").ne_missing(track))
    db.executemany("UPDATE spelling SET track = ? WHERE id = ?", moved["new", "id"].rows())
    blanks = "UPDATE spelling SET track = ? WHERE track = ? AND digest = id"
    earliest = moved.join(table.filter(is_earliest), on="id", how="semi").drop_nulls("track")
    db.executemany(blanks, earliest["new", "track"].rows())


def _write_keys(db: sqlite3.Connection, table: pl.DataFrame, stored_keys: pl.DataFrame) -> None:
    links = keys.links(table).join(table.select("id", "first"), on="id")
    wanted = links.group_by("key", "first").agg(spelling=pl.col("id").min())
    rank = pl.col("spelling").rank("ordinal").over("key").cast(pl.Int64) - 1
    wanted = wanted.select("spelling", stored=pl.col("key") + rank)
    stale = stored_keys.join(wanted, on=["stored", "spelling"], how="anti")
    fresh = wanted.join(stored_keys, on=["stored", "spelling"], how="anti")
    db.executemany("DELETE FROM track_key WHERE key = ?", stale.select("stored").rows())
    db.executemany("INSERT INTO track_key VALUES (?, ?)", fresh["stored", "spelling"].rows())
