"""Exact dedup: stores spellings and decides, by their keys, which are the same track.

Tracks are the connected components of spellings that share a key: a row with both an id and a name
joins the rows that have only that id to the rows that have only that name. That is done in bulk.
The few tracks in which something may conflict, or that share a file, are then regrouped.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

import numpy as np
import polars as pl
from numpy.typing import NDArray

from engine.formats import TRACK_COLUMNS
from engine.library.identity import conflicts, fuzzy_merge, keys, spelling_rows, unmerge
from engine.library.identity.clustering import compatible_tracks, is_same_file
from engine.library.identity.keys import has_bare_id, text_digests
from engine.library.identity.normalisation import with_keys
from engine.library.schema import IN_LIST, insert, json_list, last_spelling


def find_tracks(
    db: sqlite3.Connection, spellings: pl.DataFrame, source: int | None, *, fuzzy: bool = False
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The library's track and artist key for each spelling, or 0. Stores nothing."""
    keyed = keys.with_identity_keys(keys.with_bare_ids(spellings), source)
    keyed = keyed.with_columns(id=pl.int_range(pl.len()), track=pl.lit(None, pl.Int64))
    known = keys.look_up(db, keys.links(keyed)["key"])
    exact = known.filter(pl.col("key") == pl.col("stored"))
    by_id, by_isrc, by_name = (
        keyed[key].replace_strict(exact["key"], exact["track"], default=None, return_dtype=pl.Int64)
        for key in keys.KEYS
    )
    tracks = by_id.fill_null(by_isrc)
    pending = tracks.is_null() & (by_name.is_not_null() | keyed["path"].is_not_null())
    if pending.any():
        resolved = _by_file_or_name(db, keyed.filter(pending), known)
        tracks = tracks.fill_null(
            keyed["id"].replace_strict(resolved, default=None, return_dtype=pl.Int64)
        )
    if fuzzy:
        tracks = tracks.fill_null(
            fuzzy_merge.find_fuzzy_matches(db, keyed.with_columns(track=tracks))
        )
    query = f"SELECT track, artist_key FROM spelling WHERE artist_key NOTNULL AND track {IN_LIST}"
    artists = dict(db.execute(query, (json_list(tracks.drop_nulls().to_numpy()),)))
    borrowed = tracks.replace_strict(artists, default=None, return_dtype=pl.Int64)
    artist_keys = keyed["artist_key"].fill_null(borrowed)
    return tracks.fill_null(0).to_numpy(), artist_keys.fill_null(0).to_numpy()


def is_renumbered(db: sqlite3.Connection, spellings: pl.DataFrame, source: int) -> bool:
    """Whether any bare id now stands for another song than it did in `source`."""
    named = keys.with_bare_ids(spellings).drop_nulls(["bare_id", "title"])
    now = keys.with_identity_keys(named, source).select("id_key", "title_key").drop_nulls()
    rows = db.execute(
        f"""SELECT track_key.key, artist, title, album
            FROM track_key JOIN spelling ON id = track_key.spelling
            WHERE title NOTNULL AND track_key.key {IN_LIST}""",
        (json_list(now["id_key"].to_numpy()),),
    )
    schema = {"id_key": pl.Int64} | dict.fromkeys(("artist", "title", "album"), pl.String)
    both = now.join(with_keys(pl.DataFrame(rows.fetchall(), schema, orient="row")), on="id_key")
    return bool((both["title_key"] != both["title_key_right"]).any())


def store_spellings(
    db: sqlite3.Connection, spellings: pl.DataFrame, text_hashes: NDArray[np.int64], source: int
) -> Iterator[NDArray[np.int32]]:
    """Adds the spellings that are new, and yields the ids of all of them, a chunk at a time.

    `text_hashes` holds their `text_digests`.
    """
    scoped = np.where(has_bare_id(spellings), text_hashes ^ keys.scope(source), text_hashes)
    for chunk in keys.with_bare_ids(spellings).with_columns(digest=scoped).iter_slices(keys.CHUNK):
        stored = _by_digest(db, chunk["digest"], "id")
        first_id = last_spelling(db) + 1
        new = chunk.join(stored, on="digest", how="anti", maintain_order="left")
        new = new.with_row_index("id", offset=first_id).cast({"id": pl.Int64})
        if len(new):
            _insert(db, keys.with_identity_keys(new, source))
        ids = pl.concat([stored, new.select("digest", "id")])
        yield chunk["digest"].replace_strict(ids["digest"], ids["id"]).cast(pl.Int32).to_numpy()


def _insert(db: sqlite3.Connection, new: pl.DataFrame) -> None:
    links = keys.links(new)
    known = keys.look_up(db, links["key"])
    fresh = links.join(known, on="key", how="anti").group_by("key").agg(pl.col("id").min())

    # A track's id is that of its first spelling, so tracks and spellings share one numbering.
    postings = pl.concat([known.select("key", "track"), fresh.rename({"id": "track"})])
    nodes, minima = unmerge.component_minima(
        links.join(postings, on="key").select("id", "track").to_numpy()
    )
    track = pl.col("id").replace_strict(nodes, minima, default=None, return_dtype=pl.Int64)
    new = new.with_columns(fuzzy_merge.base_title_keys(new), track=track)
    if new["path"].count():
        has_file = spelling_rows.file_keys(new).is_not_null()
        new = new.with_columns(track=pl.col("track").fill_null(pl.when(has_file).then("id")))
    columns = ("id", "digest", "track", "artist_key", "core", *TRACK_COLUMNS)
    insert(db, "spelling", new.select(columns))
    insert(db, "track_key", fresh.sort("key").rename({"id": "spelling"}))

    # Old tracks that a new spelling would chain together are left for `regroup` to merge.
    chained = pl.Series(minima[(nodes < new["id"][0]) & (minima != nodes)])
    suspect = pl.concat([chained, _tracks_to_regroup(db, new)]).implode()
    unmerge.regroup(db, new.filter(pl.col("track").is_in(suspect))["id"])


def _tracks_to_regroup(db: sqlite3.Connection, new: pl.DataFrame) -> pl.Series:
    """The tracks of new spellings that may hold a conflict, or that share a file."""
    track, first_id = pl.col("track"), new["id"][0]
    suspect = [new["track"].clear()]
    joined = new.filter(track.is_not_null() & (track.is_duplicated() | (track < first_id)))
    if len(joined):
        old = spelling_rows.read(db, "track", joined.filter(track < first_id)["track"])
        sides = joined, old.filter(pl.col("id") < first_id)
        both = pl.concat(each.select("track", *TRACK_COLUMNS) for each in sides)
        groups = both.with_columns(conflicts.evidence()).group_by("track")
        suspect.append(groups.agg(suspect=conflicts.may_conflict()).filter("suspect")["track"])
    if new["path"].count():
        near = spelling_rows.at_paths(db, new["path"])
        suspect.append(near.filter(spelling_rows.file_keys(near).is_duplicated())["track"])
    return pl.concat(suspect)


def _by_file_or_name(
    db: sqlite3.Connection, pending: pl.DataFrame, known: pl.DataFrame
) -> dict[int, int]:
    """The track of each row `id` that no id or ISRC decides. `known` has the names' tracks."""
    pending = pending.with_columns(digest=text_digests(pending))
    stored = pending.join(_by_digest(db, pending["digest"], "track"), on="digest", suffix="_held")
    track_of = dict(stored["id", "track_held"].rows())
    pending = pending.join(stored, on="id", how="anti").with_columns(core=None)
    if pending.is_empty():
        return track_of

    at_file, namesakes = defaultdict(list), defaultdict(list)
    near = spelling_rows.with_stored_keys(db, spelling_rows.at_paths(db, pending["path"]))
    for other in sorted(spelling_rows.records(near), key=lambda o: (o.named_by_path, -o.id)):
        at_file[other.file].append(other)
    known = known.filter(pl.col("key").is_in(pending["name_key"].implode())).sort("stored")
    members = spelling_rows.by_track(db, known["track"])
    for key, track in known["key", "track"].rows():
        namesakes[key].append(track)

    for one in spelling_rows.records(spelling_rows.with_evidence(pending)):
        tracks = [other.track or 0 for other in at_file[one.file] if is_same_file(one, [other])][:1]
        candidates = {t: {o.evidence for o in members.get(t, ())} for t in namesakes[one.name_key]}
        tracks = tracks or compatible_tracks({one.evidence}, candidates)
        if len(tracks) > 1:  # An ambiguous row joins only a track with the same evidence.
            tracks = [track for track in tracks if candidates[track] == {one.evidence}]
        if tracks and tracks[0]:
            track_of[one.id] = tracks[0]
    return track_of


def _by_digest(db: sqlite3.Connection, digests: pl.Series, column: str) -> pl.DataFrame:
    """The `digest` and one other column of the spellings that are stored."""
    query = f"SELECT digest, {column} FROM spelling WHERE digest {IN_LIST} AND {column} NOTNULL"
    rows = db.execute(query, (json_list(digests.unique().sort().to_numpy()),))
    pairs = np.fromiter(chain.from_iterable(rows), np.int64).reshape(-1, 2)
    return pl.DataFrame({"digest": pairs[:, 0], column: pairs[:, 1]})
