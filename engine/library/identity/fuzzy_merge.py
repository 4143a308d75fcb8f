"""Fuzzy dedup: merges a file's new tracks into the library's tracks that they fuzzily match.

A fuzzy match is weaker than a shared key, so it never merges two tracks that the library already
had, nor two of one file. It is for the user's own files: two corpora are not compared.
"""

import sqlite3
from collections.abc import Mapping
from itertools import combinations

import numpy as np
import polars as pl
from numpy.typing import NDArray

from engine.hashing import digests_of
from engine.library.identity import spelling_rows
from engine.library.identity.clustering import Spelling, forbids_merge
from engine.library.identity.fuzzy_match import ParsedName, base_title, blocking_keys, match_score
from engine.library.identity.normalisation import ON_MANY_ALBUMS, fold, with_keys
from engine.library.schema import IN_LIST, json_list, select_ids

SMALL_LIBRARY = 50_000
"""With no more spellings than this, a library is taken to be the user's own."""

_MAX_ID = 2**62
_MAX_CANDIDATES = 50
_SCHEMA = dict.fromkeys(("id", "track", "core"), pl.Int64) | dict.fromkeys(
    ("artist", "title", "isrc", "duration_ms"), pl.String
)
_READ = f"SELECT {', '.join(_SCHEMA)} FROM spelling"


def base_title_keys(spellings: pl.DataFrame) -> pl.Series:
    """The digest of each base title, which the SQL column `core` holds. Needs `title_key`."""
    base = pl.col("core")
    is_distinctive = pl.col("title_key").is_not_null() & ~base.str.contains(ON_MANY_ALBUMS)
    table = spellings.with_columns(core=base_title(pl.col("title")))
    return digests_of(table.select(pl.when(is_distinctive).then(base)).to_series())


def fill_base_title_keys(db: sqlite3.Connection) -> None:
    """Fills `core` in the migration to format 3."""
    schema = {"id": pl.Int64} | dict.fromkeys(("artist", "title", "album"), pl.String)
    rows = db.execute(f"SELECT {', '.join(schema)} FROM spelling WHERE title NOTNULL").fetchall()
    table = with_keys(pl.DataFrame(rows, schema, orient="row"))
    filled = zip(base_title_keys(table), table["id"], strict=True)
    db.executemany("UPDATE spelling SET core = ? WHERE id = ?", filled)


def merge_fuzzy_matches(db: sqlite3.Connection, last_old: int) -> None:
    """Merges the tracks whose spellings all come after `last_old`. Needs a transaction."""
    query = f"""{_READ} WHERE track > ?1 AND artist_key NOTNULL AND EXISTS (
                    SELECT 1 FROM spelling AS old WHERE old.core = spelling.core AND old.id <= ?1
                )"""
    new = pl.DataFrame(db.execute(query, (last_old,)).fetchall(), _SCHEMA, orient="row")
    if new.is_empty():
        return
    pairs = _best_matches(db, new, last_old)
    if len(pairs):
        incoming = spelling_rows.by_track(db, pairs["track"])
        chosen = _choose_tracks(db, incoming, pairs["track", "track_old"])
        moves = [(old, new) for new, old in chosen.items()]
        db.executemany("UPDATE spelling SET track = ? WHERE track = ?", moves)


def find_fuzzy_matches(db: sqlite3.Connection, spellings: pl.DataFrame) -> pl.Series:
    """The matching track of each spelling whose `track` is null, or else null. Stores nothing.

    The spellings have their keys, and their row as `id`.
    """
    new = spellings.with_columns(base_title_keys(spellings))
    unknown = new.filter(pl.col("track").is_null()).drop_nulls(["artist_key", "title_key"])
    pairs = _best_matches(db, unknown.select(*_SCHEMA), _MAX_ID)
    rows = spelling_rows.with_evidence(unknown.join(pairs, on="id", how="semi"))
    incoming = {one.id: [one] for one in spelling_rows.records(rows)}
    chosen = _choose_tracks(db, incoming, pairs["id", "track_old"]) if incoming else {}
    return new["id"].replace_strict(chosen, default=None, return_dtype=pl.Int64)


def _choose_tracks(
    db: sqlite3.Connection, incoming: Mapping[int, list[Spelling]], pairs: pl.DataFrame
) -> dict[int, int]:
    """The old track that each new one joins, from pairs of the two with the closest first.

    It joins none if it matches two tracks that are known to be different recordings.
    """
    stored, chosen = spelling_rows.by_track(db, pairs["track_old"]), {}
    candidates: dict[int, list[int]] = {}
    for new, old in pairs.unique(maintain_order=True).rows():
        candidates.setdefault(new, []).append(old)
    for new, tracks in candidates.items():
        names = {one.name_key for one in incoming[new]} - {None}
        # Tracks of one name that are still apart are in conflict.
        if any(one.name_key in names for track in tracks for one in stored[track]):
            continue
        fitting = [track for track in tracks if not forbids_merge(incoming[new], stored[track])]
        in_conflict = (forbids_merge(stored[a], stored[b]) for a, b in combinations(fitting, 2))
        if fitting and not any(in_conflict):
            chosen[new] = fitting[0]
            stored[fitting[0]] += incoming[new]
    return chosen


def _best_matches(db: sqlite3.Connection, new: pl.DataFrame, last_old: int) -> pl.DataFrame:
    """Pairs of a new spelling and an old one that it matches, best first."""
    query = f"{_READ} WHERE core {IN_LIST} AND +id <= ? AND track NOTNULL AND artist_key NOTNULL"
    rows = db.execute(query, (json_list(new["core"].drop_nulls().unique().to_numpy()), last_old))
    new, old = _fold_names(new), _fold_names(pl.DataFrame(rows.fetchall(), _SCHEMA, orient="row"))
    ids = _blocks(new).join(_blocks(old), on=["core", "block"], suffix="_old")
    ids = ids.select("id", "id_old").unique().sort("id", "id_old")
    ids = ids.group_by("id", maintain_order=True).head(_MAX_CANDIDATES)
    new_names, old_names = _parsed_names(new, ids["id"]), _parsed_names(old, ids["id_old"])
    scores = [match_score(new_names[one], old_names[other]) for one, other in ids.rows()]
    pairs = ids.with_columns(score=pl.Series(scores, dtype=pl.Float64)).filter(pl.col("score") > 0)
    pairs = pairs.join(new.select("id", "track"), on="id")
    pairs = pairs.join(old.select(id_old="id", track_old="track"), on="id_old")
    return pairs.sort("score", "id_old", descending=[True, False])


def credit_lead_artists(db: sqlite3.Connection, last_old: int) -> None:
    """ "A, B" becomes A's, if the library knows A and no artist called "A, B"."""
    query = """SELECT id, artist, artist_key FROM spelling
               WHERE id > ? AND artist_key NOTNULL AND artist GLOB '*[,·|] *'"""
    schema = {"id": pl.Int64, "artist": pl.String, "whole": pl.Int64}
    new = pl.DataFrame(db.execute(query, (last_old,)).fetchall(), schema, orient="row")
    artist = pl.col("artist")
    # "Tyler, The Creator" and "Earth, Wind & Fire" are one artist each.
    is_one = artist.str.contains(r"(?i), (?:the|jr|sr|inc)\b|,[^,]*(?:&| and )")
    leads = (
        new.filter(~is_one).with_columns(artist.str.extract(r"^(.+?)(?:, | [·|] )")).drop_nulls()
    )
    if len(leads):
        blank = pl.lit(None, pl.String)
        lead = digests_of(with_keys(leads.with_columns(title=blank, album=blank))["artist_key"])
        both = np.concatenate([lead.drop_nulls().to_numpy(), leads["whole"].to_numpy()])
        known = pl.Series(known_artists(db, both, last_old)).implode()
        leads = leads.with_columns(lead).filter(
            pl.col("artist_key").is_in(known) & ~pl.col("whole").is_in(known)
        )
        db.executemany(
            "UPDATE spelling SET artist_key = ? WHERE id = ?", leads["artist_key", "id"].rows()
        )


def known_artists(
    db: sqlite3.Connection, keys: NDArray[np.int64], last_old: int = _MAX_ID
) -> NDArray[np.int64]:
    """Those of the keys that the library has."""
    query = """SELECT value AS id FROM json_each(?) WHERE EXISTS (
                   SELECT 1 FROM spelling WHERE artist_key = value AND +spelling.id <= ?
               )"""
    return select_ids(db, query, json_list(keys), last_old)


def _fold_names(spellings: pl.DataFrame) -> pl.DataFrame:
    return spellings.with_columns(
        fold(pl.col("artist", "title")), pl.col("duration_ms").cast(pl.Float64, strict=False)
    )


def _blocks(folded: pl.DataFrame) -> pl.DataFrame:
    keys = blocking_keys(pl.col("artist"), pl.col("title"))
    return folded.select("id", "core", block=keys).explode("block").drop_nulls().unique()


def _parsed_names(folded: pl.DataFrame, ids: pl.Series) -> dict[int, ParsedName]:
    rows = folded.filter(pl.col("id").is_in(ids.implode()))
    return {id: ParsedName(*values) for id, _, _, *values in rows.iter_rows()}
