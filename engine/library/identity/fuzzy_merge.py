"""Joins a file's new tracks to those of the library that they only resemble.

A resemblance is weaker than a shared key, so it never joins two tracks that the library already
had, nor two of one file. It is for a person's own files: two corpora are not compared.
"""

import sqlite3
from collections.abc import Mapping
from itertools import combinations

import numpy as np
import polars as pl
from numpy.typing import NDArray

from engine.hashing import digests_of
from engine.library.identity import spelling_rows
from engine.library.identity.clustering import Spelling, are_rivals
from engine.library.identity.fuzzy_match import Reading, clues_of, core_of, resemblance
from engine.library.identity.normalisation import ON_MANY_ALBUMS, fold, with_keys
from engine.library.schema import AMONG, listed, numbers

SMALL_LIBRARY = 50_000
"""With no more spellings than this, a library is taken to be a person's own."""

_ALL = 2**62
_MAX_ALIKE = 50
_SCHEMA = dict.fromkeys(("id", "track", "core"), pl.Int64) | dict.fromkeys(
    ("artist", "title", "isrc", "duration_ms"), pl.String
)
_READ = f"SELECT {', '.join(_SCHEMA)} FROM spelling"


def cores(spellings: pl.DataFrame) -> pl.Series:
    """What the column `core` holds. The spellings have their `title_key`."""
    core = pl.col("core")
    is_telling = pl.col("title_key").is_not_null() & ~core.str.contains(ON_MANY_ALBUMS)
    table = spellings.with_columns(core=core_of(pl.col("title")))
    return digests_of(table.select(pl.when(is_telling).then(core)).to_series())


def fill_in_cores(db: sqlite3.Connection) -> None:
    """For a library from before that column."""
    schema = {"id": pl.Int64} | dict.fromkeys(("artist", "title", "album"), pl.String)
    rows = db.execute(f"SELECT {', '.join(schema)} FROM spelling WHERE title NOTNULL").fetchall()
    table = with_keys(pl.DataFrame(rows, schema, orient="row"))
    filled = zip(cores(table), table["id"], strict=True)
    db.executemany("UPDATE spelling SET core = ? WHERE id = ?", filled)


def join_lookalikes(db: sqlite3.Connection, last_old: int) -> None:
    """For the tracks whose spellings all come after `last_old`, inside a transaction."""
    query = f"""{_READ} WHERE track > ?1 AND artist_key NOTNULL AND EXISTS (
                    SELECT 1 FROM spelling AS old WHERE old.core = spelling.core AND old.id <= ?1
                )"""
    new = pl.DataFrame(db.execute(query, (last_old,)).fetchall(), _SCHEMA, orient="row")
    if new.is_empty():
        return
    pairs = _best_matches(db, new, last_old)
    if len(pairs):
        news = spelling_rows.by_track(db, pairs["track"])
        moves = [(old, new) for new, old in _chosen(db, news, pairs["track", "track_old"]).items()]
        db.executemany("UPDATE spelling SET track = ? WHERE track = ?", moves)


def lookalikes(db: sqlite3.Connection, spellings: pl.DataFrame) -> pl.Series:
    """The track that each resembles, or null. Only those whose `track` is null are looked up.

    The spellings have their keys, and their row as `id`.
    """
    new = spellings.with_columns(cores(spellings))
    unknown = new.filter(pl.col("track").is_null()).drop_nulls(["artist_key", "title_key"])
    pairs = _best_matches(db, unknown.select(*_SCHEMA), _ALL)
    rows = spelling_rows.with_evidence(unknown.join(pairs, on="id", how="semi"))
    news = {one.id: [one] for one in spelling_rows.records(rows)}
    chosen = _chosen(db, news, pairs["id", "track_old"]) if news else {}
    return new["id"].replace_strict(chosen, default=None, return_dtype=pl.Int64)


def _chosen(
    db: sqlite3.Connection, news: Mapping[int, list[Spelling]], pairs: pl.DataFrame
) -> dict[int, int]:
    """The old track that each new one joins, from pairs of the two with the closest first.

    It joins none if it resembles two tracks that are known to be different recordings.
    """
    olds, chosen = spelling_rows.by_track(db, pairs["track_old"]), {}
    candidates: dict[int, list[int]] = {}
    for new, old in pairs.unique(maintain_order=True).rows():
        candidates.setdefault(new, []).append(old)
    for new, tracks in candidates.items():
        names = {one.name_key for one in news[new]} - {None}
        # Namesakes that are still apart were kept apart on purpose.
        if any(one.name_key in names for track in tracks for one in olds[track]):
            continue
        fitting = [track for track in tracks if not are_rivals(news[new], olds[track])]
        if fitting and not any(are_rivals(olds[a], olds[b]) for a, b in combinations(fitting, 2)):
            chosen[new] = fitting[0]
            olds[fitting[0]] += news[new]
    return chosen


def _best_matches(db: sqlite3.Connection, new: pl.DataFrame, last_old: int) -> pl.DataFrame:
    """Pairs of a new spelling and an old one that it resembles, closest first."""
    query = f"{_READ} WHERE core {AMONG} AND +id <= ? AND track NOTNULL AND artist_key NOTNULL"
    rows = db.execute(query, (listed(new["core"].drop_nulls().unique().to_numpy()), last_old))
    new, old = _folded(new), _folded(pl.DataFrame(rows.fetchall(), _SCHEMA, orient="row"))
    ids = _clues(new).join(_clues(old), on=["core", "clue"], suffix="_old").select("id", "id_old")
    ids = ids.unique().sort("id", "id_old").group_by("id", maintain_order=True).head(_MAX_ALIKE)
    news, olds = _readings(new, ids["id"]), _readings(old, ids["id_old"])
    scores = [resemblance(news[one], olds[other]) for one, other in ids.rows()]
    pairs = ids.with_columns(score=pl.Series(scores, dtype=pl.Float64)).filter(pl.col("score") > 0)
    pairs = pairs.join(new.select("id", "track"), on="id")
    pairs = pairs.join(old.select(id_old="id", track_old="track"), on="id_old")
    return pairs.sort("score", "id_old", descending=[True, False])


def credit_lead_artists(db: sqlite3.Connection, last_old: int) -> None:
    """ "A, B" becomes A's, if the library knows A and no act called "A, B"."""
    query = """SELECT id, artist, artist_key FROM spelling
               WHERE id > ? AND artist_key NOTNULL AND artist GLOB '*[,·|] *'"""
    schema = {"id": pl.Int64, "artist": pl.String, "whole": pl.Int64}
    new = pl.DataFrame(db.execute(query, (last_old,)).fetchall(), schema, orient="row")
    artist = pl.col("artist")
    # "Tyler, The Creator" and "Earth, Wind & Fire" are one act each.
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
    db: sqlite3.Connection, keys: NDArray[np.int64], last_old: int = _ALL
) -> NDArray[np.int64]:
    """Those of the keys that the library has."""
    query = """SELECT value AS id FROM json_each(?) WHERE EXISTS (
                   SELECT 1 FROM spelling WHERE artist_key = value AND +spelling.id <= ?
               )"""
    return numbers(db, query, listed(keys), last_old)


def _folded(spellings: pl.DataFrame) -> pl.DataFrame:
    return spellings.with_columns(
        fold(pl.col("artist", "title")), pl.col("duration_ms").cast(pl.Float64, strict=False)
    )


def _clues(folded: pl.DataFrame) -> pl.DataFrame:
    clues = clues_of(pl.col("artist"), pl.col("title"))
    return folded.select("id", "core", clue=clues).explode("clue").drop_nulls().unique()


def _readings(folded: pl.DataFrame, ids: pl.Series) -> dict[int, Reading]:
    rows = folded.filter(pl.col("id").is_in(ids.implode()))
    return {id: Reading(*said) for id, _, _, *said in rows.iter_rows()}
