"""Derives the keys by which spellings are linked, and looks them up in `track_key`.

A spelling has up to three: its id, its ISRC, and its normalised artist and title. A service's id is
the same key everywhere. A bare id is a key only inside its source, and only if it stands for one
song there. Where several tracks have one name (namesakes), the second is stored under the name's
key plus one, and so on, so a range query finds them all.
"""

import sqlite3
from itertools import chain

import numpy as np
import polars as pl
from numpy.typing import NDArray

from engine.formats import TRACK_COLUMNS
from engine.hashing import digest, digests_of
from engine.library.identity.normalisation import is_garbled, is_placeholder, with_keys
from engine.library.schema import json_list

KEYS = ("id_key", "isrc_key", "name_key")
CHUNK = 200_000
_MAX_NAMESAKES = 2**16
_OF_MANY_TRACKS = r"[/:](?:album|playlist|artist)[/:][^?]*(?:\?si=.*)?$"
_NO_ID = r"(?i)^(?:spotify:local:.*|-1|\W*(?:n/?a|nan|null|none|missing|unknown|undefined)?\W*)$"


def service_id(track_id: pl.Expr) -> pl.Expr:
    """An id that a service gave, in one standard form. Null for a bare id."""
    spotify = track_id.str.extract(
        r"^(?:spotify:(?:user:[^:]*:)?[a-z]+:|https?://open\.spotify\.com/[^?]*/)?"
        r"([0-9A-Za-z]{22})(?:\?.*)?$"
    )
    uuid = track_id.str.extract(r"(?i)(?:^|/)([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})$")
    uri = r"^(?:https?://|(?:spotify|deezer|tidal|qobuz|youtube|soundcloud):)"
    return pl.coalesce(
        pl.when(spotify.str.contains(r"\D")).then("spotify:" + spotify),
        uuid.str.to_lowercase(),
        pl.when(track_id.str.contains(uri) & ~track_id.str.contains(_NO_ID)).then(track_id),
    )


def text_digests(spellings: pl.DataFrame) -> NDArray[np.int64]:
    """A digest of each spelling exactly as written."""
    text = pl.concat_str(pl.col(TRACK_COLUMNS).fill_null(""), separator="\x1f")
    chunks = spellings.iter_slices(CHUNK)
    parts = [digests_of(chunk.select(text).to_series()).to_numpy() for chunk in chunks]
    return np.concatenate([np.empty(0, np.int64), *parts])


def has_bare_id(spellings: pl.DataFrame) -> NDArray[np.bool_]:
    track_id = pl.col("track_id")
    bare = track_id.is_not_null() & service_id(track_id).is_null()
    return spellings.select(bare).to_series().to_numpy()


def scope(source: int) -> int:
    """The salt that is XORed into the digest of a spelling with a bare id of this source."""
    return digest(b"source %d" % source)


def links(keyed: pl.DataFrame) -> pl.DataFrame:
    """A row of `id` and `key` for each key of each spelling."""
    return pl.concat([keyed.select("id", key=key) for key in KEYS]).drop_nulls()


def look_up(db: sqlite3.Connection, keys: pl.Series) -> pl.DataFrame:
    """For each `key`, the rows `stored` under it and its namesakes, with `spelling` and `track`."""
    rows = db.execute(
        """SELECT value, track_key.key, spelling.id, coalesce(track, 0)
           FROM json_each(?1)
           CROSS JOIN track_key ON track_key.key BETWEEN value - ?2 AND value + ?2
           CROSS JOIN spelling ON spelling.id = track_key.spelling""",
        (json_list(keys.drop_nulls().unique().sort().to_numpy()), _MAX_NAMESAKES),
    )
    table = np.fromiter(chain.from_iterable(rows), np.int64).reshape(-1, 4)
    return pl.DataFrame(dict(zip(("key", "stored", "spelling", "track"), table.T, strict=True)))


def with_bare_ids(spellings: pl.DataFrame) -> pl.DataFrame:
    """Adds `bare_id`, for the ids that can be trusted to mean one song in this file."""
    track_id, bare = pl.col("track_id"), has_bare_id(spellings)
    if not bare.any():
        return spellings.with_columns(bare_id=pl.lit(None, pl.String))
    reused = with_keys(spellings.filter(bare).filter(track_id.is_duplicated()))
    titles = reused.group_by(track_id).agg(pl.col("title_key").drop_nulls().n_unique())
    unsure = titles.filter(pl.col("title_key") > 1)["track_id"].implode()
    # A table with one column for the song has its placeholders there.
    filler = track_id.str.contains(_NO_ID) | is_placeholder(
        pl.when(track_id.str.contains(" ")).then(track_id)
    )
    trusted = pl.lit(pl.Series(bare)) & ~track_id.is_in(unsure) & ~filler.fill_null(False)
    return spellings.with_columns(bare_id=pl.when(trusted).then(track_id))


def with_identity_keys(spellings: pl.DataFrame, source: int | None) -> pl.DataFrame:
    """Adds `KEYS` and `artist_key` as digests, and `title_key`. Needs the column `bare_id`."""
    track_id, artist, title = pl.col("track_id"), pl.col("artist_key"), pl.col("title_key")
    # A bare id that stands beside a placeholder was made from it.
    is_lost = is_garbled(pl.col("title")) & ~track_id.str.contains("?", literal=True)
    in_source = pl.lit(source is not None) & (
        pl.col("title").is_null() | title.is_not_null() | is_lost
    )
    isrc = pl.col("isrc").str.to_uppercase().str.replace_all(r"[\s-]", "")
    is_isrc = isrc.str.contains(r"^[A-Z]{2}[A-Z0-9]{3}\d{7}$") & ~isrc.str.ends_with("0000000")
    keyed = with_keys(spellings).with_columns(
        id_key=pl.coalesce(
            pl.when(~track_id.str.contains(_OF_MANY_TRACKS)).then(service_id(track_id)),
            pl.when(in_source).then(f"{source} " + pl.col("bare_id")),
        ),
        isrc_key=pl.when(is_isrc).then("isrc " + isrc),
        name_key="name " + artist + " " + title,
    )
    return keyed.with_columns(digests_of(keyed[key]) for key in (*KEYS, "artist_key"))
