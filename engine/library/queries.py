"""Bulk reads that models and tools need of a library, as arrays."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Ids, Mask
from engine.library.plays import all_plays
from engine.library.schema import IN_LIST, json_list, last_spelling, select_ids, select_matrix
from engine.library.store import Library
from engine.ragged import Offsets, offsets_of

_MAX_LOOKUPS = 1000


def library_size(library: Library) -> tuple[int, int, int]:
    """The numbers of playlists, entries and spellings."""
    playlists, entries = library.db.execute(
        "SELECT count(*), total(length) FROM playlist"
    ).fetchone()
    return playlists, int(entries), last_spelling(library.db)


def playlists_in_sources(library: Library, sources: Iterable[int]) -> Ids:
    return select_ids(
        library.db, f"SELECT id FROM playlist WHERE source {IN_LIST}", json_list(sources)
    )


def known_service_ids(library: Library, ids: Iterable[str], excluded: Iterable[int]) -> set[str]:
    """Those of these services' playlist ids that a source other than the `excluded` ones has."""
    query = f"SELECT service_id FROM playlist WHERE service_id {IN_LIST} AND source NOT {IN_LIST}"
    return {id for (id,) in library.db.execute(query, (json_list(ids), json_list(excluded)))}


def source_digests(library: Library) -> dict[int, int]:
    """The digest of each source's content, by its id."""
    return dict(library.db.execute("SELECT id, digest FROM source"))


def spellings_of_tracks(library: Library, tracks: Ids) -> Ids:
    """(n, 2): an index into `tracks`, and the id of a spelling of that track."""
    query = "SELECT key, spelling.id FROM json_each(?) CROSS JOIN spelling ON track = value"
    return select_matrix(library.db, 2, query, json_list(tracks))


def track_keys(library: Library) -> Ids:
    """(n, 3) by rising key: a key that identifies a track, the track, and its artist or 0."""
    query = """SELECT track_key.key, track, coalesce(artist_key, 0)
               FROM track_key JOIN spelling ON id = track_key.spelling ORDER BY track_key.key"""
    return select_matrix(library.db, 3, query)


def tracks_with_files(library: Library) -> Ids:
    query = "SELECT track AS id FROM spelling NOT INDEXED WHERE path NOTNULL AND track NOTNULL"
    return np.unique(select_ids(library.db, query))


def stated_levels(library: Library, tracks: Ids) -> NDArray[np.float64]:
    """(n, 2): the highest tempo and energy that any spelling of each track has, or NaN."""
    highest = "(SELECT max(CAST(replace({}, ',', '.') AS REAL)) FROM spelling WHERE track = value)"
    query = f"SELECT {highest.format('tempo')}, {highest.format('energy')} FROM json_each(?)"
    return np.array(library.db.execute(query, (json_list(tracks),)).fetchall(), float)


def unidentified_spellings(library: Library, ids: Ids) -> tuple[Mask, Mask]:
    """Two masks over spelling ids: those with no track, and those of them that are no placeholder.

    They are valid at least for the entries of the playlists `ids`.
    """
    query, values = "SELECT id FROM spelling WHERE track ISNULL", []
    if len(ids) <= _MAX_LOOKUPS:
        query = f"SELECT id FROM spelling WHERE +track ISNULL AND id {IN_LIST}"
        values = [json_list(np.unique(entries_of_playlists(library, ids)[1]))]
    without_track = select_ids(library.db, query, *values)
    query = f"SELECT id FROM spelling WHERE id {IN_LIST} AND coalesce(core, path) NOTNULL"
    named = select_ids(library.db, query, json_list(without_track))
    unidentified, distinctive = np.zeros((2, last_spelling(library.db) + 2), bool)
    unidentified[without_track] = distinctive[named] = True
    return unidentified, distinctive


def entries_of_playlists(library: Library, ids: Ids) -> tuple[Offsets, NDArray[np.int32]]:
    """The spelling ids of each playlist, as ragged rows."""
    query = f"SELECT playlist, spellings FROM entries WHERE playlist {IN_LIST}"
    stored = dict(library.db.execute(query, (json_list(ids),)))
    blobs = [stored.get(id, b"") for id in ids.tolist()]
    return offsets_of([len(blob) // 4 for blob in blobs]), np.frombuffer(b"".join(blobs), "<i4")


def play_counts(library: Library) -> tuple[Ids, Ids]:
    """The ids of the tracks in listening histories, sorted, and how often each was played."""
    tracks = all_plays(library.db).tracks
    return np.unique(tracks[tracks > 0], return_counts=True)


def plays_by_year(library: Library) -> dict[int, tuple[Ids, Ids]]:
    """For each year in UTC, rising: the ids of the spellings played in it, and how often."""
    plays = all_plays(library.db)
    years = plays.times.astype("datetime64[s]").astype("datetime64[Y]").astype(int) + 1970
    return {
        year: np.unique(plays.spellings[years == year], return_counts=True)
        for year in np.unique(years[plays.times > 0]).tolist()
    }
