"""Decides which spellings are the same track.

A spelling has up to three keys: its id, its ISRC, and its normalised artist and title. Spellings
that share a key are one track, and so are chains of them: a row with both an id and a name joins
the rows that have only that id to the rows that have only that name. A service's id is the same
key everywhere. A bare id is a key only inside its source, and only if it stands for one song there.
"""

import sqlite3
from collections.abc import Iterator
from itertools import chain

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from engine.formats.columns import TRACK_COLUMNS
from engine.library import matching
from engine.library.digest import digest, digests_of
from engine.library.names import is_placeholder, with_keys
from engine.library.schema import AMONG, insert, last_spelling, listed, numbers

_KEYS = ("id_key", "isrc_key", "name_key")
_OF_MANY_TRACKS = r"[/:](?:album|playlist|artist)[/:][^?]*(?:\?si=.*)?$"
_CHUNK = 200_000
_NO_ID = r"(?i)^(?:spotify:local:.*|-1|\W*(?:n/?a|nan|null|none|missing|unknown|undefined)?\W*)$"


def service_id(written: pl.Expr) -> pl.Expr:
    """An id that a service gave, in one standard form. Null for a bare id."""
    spotify = written.str.extract(
        r"^(?:spotify:(?:user:[^:]*:)?[a-z]+:|https?://open\.spotify\.com/[^?]*/)?"
        r"([0-9A-Za-z]{22})(?:\?.*)?$"
    )
    uuid = written.str.extract(r"(?i)(?:^|/)([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})$")
    uri = r"^(?:https?://|(?:spotify|deezer|tidal|qobuz|youtube|soundcloud):)"
    return pl.coalesce(
        pl.when(spotify.str.contains(r"\D")).then("spotify:" + spotify),
        uuid.str.to_lowercase(),
        pl.when(written.str.contains(uri) & ~written.str.contains(_NO_ID)).then(written),
    )


def text_digests(spellings: pl.DataFrame) -> NDArray[np.int64]:
    """A digest of each spelling exactly as written."""
    text = pl.concat_str(pl.col(TRACK_COLUMNS).fill_null(""), separator="\x1f")
    parts = [digests_of(chunk.select(text).to_series()).to_numpy() for chunk in _chunks(spellings)]
    return np.concatenate([np.empty(0, np.int64), *parts])


def has_bare_id(spellings: pl.DataFrame) -> NDArray[np.bool_]:
    written = pl.col("track_id")
    bare = written.is_not_null() & service_id(written).is_null()
    return spellings.select(bare).to_series().to_numpy()


def recognise(
    db: sqlite3.Connection, spellings: pl.DataFrame, source: int | None, *, loosely: bool = False
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The library's track and artist key for each spelling, or 0. Stores nothing."""
    keyed = _with_identity_keys(_with_bare_ids(spellings), source)
    known = _tracks_of_keys(db, pl.concat([keyed[key] for key in _KEYS]))
    track = pl.coalesce(
        pl.col(key).replace_strict(known["key"], known["track"], default=None) for key in _KEYS
    )
    tracks = keyed.select(track.cast(pl.Int64)).to_series()
    if loosely:
        tracks = tracks.fill_null(matching.lookalikes(db, keyed.with_columns(track=tracks)))
    query = f"SELECT track, artist_key FROM spelling WHERE artist_key NOTNULL AND track {AMONG}"
    artists = dict(db.execute(query, (listed(tracks.drop_nulls().to_numpy()),)))
    borrowed = tracks.replace_strict(artists, default=None, return_dtype=pl.Int64)
    artist_keys = keyed["artist_key"].fill_null(borrowed)
    return tracks.fill_null(0).to_numpy(), artist_keys.fill_null(0).to_numpy()


def is_renumbered(db: sqlite3.Connection, spellings: pl.DataFrame, source: int) -> bool:
    """Whether any bare id now stands for another song than it did in `source`."""
    named = _with_bare_ids(spellings).drop_nulls(["bare_id", "title"])
    now = _with_identity_keys(named, source).select("id_key", "title_key").drop_nulls()
    rows = db.execute(
        f"""SELECT track_key.key, artist, title, album
            FROM track_key JOIN spelling ON id = track_key.spelling
            WHERE title NOTNULL AND track_key.key {AMONG}""",
        (listed(now["id_key"].to_numpy()),),
    )
    schema = {"id_key": pl.Int64} | dict.fromkeys(("artist", "title", "album"), pl.String)
    both = now.join(with_keys(pl.DataFrame(rows.fetchall(), schema, orient="row")), on="id_key")
    return bool((both["title_key"] != both["title_key_right"]).any())


def store(
    db: sqlite3.Connection, spellings: pl.DataFrame, written: NDArray[np.int64], source: int
) -> Iterator[NDArray[np.int32]]:
    """Adds the spellings that are new, and yields the ids of all of them, a chunk at a time.

    `written` holds their `text_digests`.
    """
    scoped = np.where(has_bare_id(spellings), written ^ _scope(source), written)
    for chunk in _chunks(_with_bare_ids(spellings).with_columns(digest=scoped)):
        query = f"SELECT digest, id FROM spelling WHERE digest {AMONG}"
        stored = _pairs(db, query, chunk["digest"], ("digest", "id"))
        first_id = last_spelling(db) + 1
        new = chunk.join(stored, on="digest", how="anti", maintain_order="left")
        new = new.with_row_index("id", offset=first_id).cast({"id": pl.Int64})
        if len(new):
            _insert(db, _with_identity_keys(new, source))
        ids = pl.concat([stored, new.select("digest", "id")])
        yield chunk["digest"].replace_strict(ids["digest"], ids["id"]).cast(pl.Int32).to_numpy()


def stored_keys(db: sqlite3.Connection, spellings: pl.DataFrame) -> pl.DataFrame:
    """A row of `id` and `key` for each key by which one of these stored spellings is known."""
    sources = {_scope(source): source for source in numbers(db, "SELECT id FROM source").tolist()}
    scopes = pl.Series(spellings["digest"].to_numpy() ^ text_digests(spellings))
    source = scopes.replace_strict(sources, default=None, return_dtype=pl.Int64)
    links = pl.concat(
        _links(_with_identity_keys(_with_bare_ids(some), number))
        for (number,), some in spellings.with_columns(source=source).group_by("source")
    )
    known = _tracks_of_keys(db, links["key"]).join(links, on="key")
    return known.join(spellings, on=["id", "track"], how="semi").select("id", "key")


def firsts_of(edges: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Each number in the (n, 2) pairs, and the lowest that a chain of them leads to."""
    nodes, ends = np.unique(edges, return_inverse=True)
    graph = coo_array((np.ones(len(edges), bool), ends.reshape(-1, 2).T), (len(nodes),) * 2)
    _, component = connected_components(graph, directed=False)
    return nodes, nodes[np.unique(component, return_index=True)[1]][component]


def _scope(source: int) -> int:
    return digest(b"source %d" % source)


def _links(keyed: pl.DataFrame) -> pl.DataFrame:
    return pl.concat([keyed.select("id", key=key) for key in _KEYS]).drop_nulls()


def _with_bare_ids(spellings: pl.DataFrame) -> pl.DataFrame:
    """Adds `bare_id`, for the ids that can be trusted to mean one song in this file."""
    written, bare = pl.col("track_id"), has_bare_id(spellings)
    if not bare.any():
        return spellings.with_columns(bare_id=pl.lit(None, pl.String))
    reused = with_keys(spellings.filter(bare).filter(written.is_duplicated()))
    titles = reused.group_by(written).agg(pl.col("title_key").drop_nulls().n_unique())
    unsure = titles.filter(pl.col("title_key") > 1)["track_id"].implode()
    # A table with one column for the song has its placeholders there.
    filler = written.str.contains(_NO_ID) | is_placeholder(
        pl.when(written.str.contains(" ")).then(written)
    )
    trusted = pl.lit(pl.Series(bare)) & ~written.is_in(unsure) & ~filler.fill_null(False)
    return spellings.with_columns(bare_id=pl.when(trusted).then(written))


def _with_identity_keys(spellings: pl.DataFrame, source: int | None) -> pl.DataFrame:
    written, artist, title = pl.col("track_id"), pl.col("artist_key"), pl.col("title_key")
    # A bare id that stands beside a placeholder was made from it.
    in_source = pl.lit(source is not None) & (pl.col("title").is_null() | title.is_not_null())
    isrc = pl.col("isrc").str.to_uppercase().str.replace_all(r"[\s-]", "")
    is_isrc = isrc.str.contains(r"^[A-Z]{2}[A-Z0-9]{3}\d{7}$") & ~isrc.str.ends_with("0000000")
    keyed = with_keys(spellings).with_columns(
        id_key=pl.coalesce(
            pl.when(~written.str.contains(_OF_MANY_TRACKS)).then(service_id(written)),
            pl.when(in_source).then(f"{source} " + pl.col("bare_id")),
        ),
        isrc_key=pl.when(is_isrc).then("isrc " + isrc),
        name_key="name " + artist + " " + title,
    )
    return keyed.with_columns(digests_of(keyed[key]) for key in (*_KEYS, "artist_key"))


def _insert(db: sqlite3.Connection, new: pl.DataFrame) -> None:
    links = _links(new)
    known = _tracks_of_keys(db, links["key"])
    fresh = links.join(known, on="key", how="anti").group_by("key").agg(pl.col("id").min())

    # A track is named after its first spelling, so tracks and spellings share one numbering.
    holders = pl.concat([known, fresh.rename({"id": "track"})])
    nodes, track = firsts_of(links.join(holders, on="key").select("id", "track").to_numpy())

    merged = (nodes < new["id"][0]) & (track != nodes)
    moves = zip(track[merged].tolist(), nodes[merged].tolist(), strict=True)
    db.executemany("UPDATE spelling SET track = ? WHERE track = ?", moves)

    new = new.with_columns(
        track=pl.col("id").replace_strict(nodes, track, default=None, return_dtype=pl.Int64)
    )
    columns = ("id", "digest", "track", "artist_key", *TRACK_COLUMNS)
    insert(db, "spelling", new.select(*columns, matching.cores(new)))
    insert(db, "track_key", fresh.sort("key").rename({"id": "spelling"}))


def _tracks_of_keys(db: sqlite3.Connection, keys: pl.Series) -> pl.DataFrame:
    query = f"""SELECT track_key.key, track FROM track_key JOIN spelling ON id = track_key.spelling
                WHERE track_key.key {AMONG}"""
    return _pairs(db, query, keys, ("key", "track"))


def _pairs(
    db: sqlite3.Connection, query: str, among: pl.Series, names: tuple[str, str]
) -> pl.DataFrame:
    rows = db.execute(query, (listed(among.drop_nulls().unique().sort().to_numpy()),))
    pairs = np.fromiter(chain.from_iterable(rows), np.int64).reshape(-1, 2)
    return pl.DataFrame({names[0]: pairs[:, 0], names[1]: pairs[:, 1]})


def _chunks(rows: pl.DataFrame) -> Iterator[pl.DataFrame]:
    return rows.iter_slices(_CHUNK)
