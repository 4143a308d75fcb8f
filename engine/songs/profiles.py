"""What is known of one artist or one song: genres, similar artists, and the playlists it is in."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from rapidfuzz import fuzz, process

from engine.arrays import Ids, Vectors, indices_in
from engine.atlas import TrackArrays
from engine.errors import PlayscapeError
from engine.knowledge import genre_label
from engine.library import Playlist, Track
from engine.query import occurrences, search_tracks
from engine.ragged import binary_matrix, offsets_of, row_of_each
from engine.songs.attributes import with_artists
from engine.songs.space import Songs, SongSpace

MAX_LISTED = 50
_POPULARITY_WEIGHT = 0.06
"""Added to a cosine for each step of popularity, since a name that is known says more."""
_KNN_WEIGHT, _KNN_SHRINKAGE = 1.5, 50
_MIN_COSINE = 0.35
_MIN_FIT = 0.45
_MAX_NAME = 300


@dataclass(frozen=True)
class SimilarArtist:
    artist: str
    score: float
    """From 0 to 1."""
    reason: str


@dataclass(frozen=True)
class ArtistProfile:
    name: str
    genres: list[str]
    decade: int | None
    country: str | None
    built_in: bool
    """Whether the model-written table has this artist."""
    songs: list[Track]
    """The best-known first."""
    playlists: list[Playlist]
    """The person's own first."""


@dataclass(frozen=True)
class SongProfile:
    track: Track
    artist: str
    genres: list[str]
    year: int | None
    tempo: float | None
    built_in: bool
    """Whether the model-written table has its artist."""
    playlists: list[Playlist]
    belongs_in: list[Playlist]
    """The person's playlists that it would fit and is not in, best first."""


def similar_artists(space: SongSpace, name: str, k: int = 20) -> list[SimilarArtist]:
    """Best first. Fewer than `k`, or none, if too little is known of the artist."""
    if k < 1:
        raise PlayscapeError("Ask for at least one artist")
    artist, others = _songs_by(space, name).by_artist(), space.artists
    own = artist.table.row(0, named=True)
    cosines = others.vectors @ artist.vectors[0]
    popularity = others.table["popularity"].fill_null(1).to_numpy()
    together = _item_knn(space, own["artist_id"]) if space.has_corpus else 0
    scores = cosines + _POPULARITY_WEIGHT * popularity + _KNN_WEIGHT * together
    scores /= max(scores.max(), 1)
    allowed = (cosines >= _MIN_COSINE) & others.mask(pl.col("artist_id") != own["artist_id"])
    best = np.flatnonzero(allowed)[np.argsort(-scores[allowed], stable=True)[:k]]
    return [
        SimilarArtist(other["lead"], float(score), resemblance(own, other))
        for other, score in zip(others.table[best].rows(named=True), scores[best], strict=True)
    ]


def _item_knn(space: SongSpace, artist_id: str) -> Vectors:
    """The shrunk cosine of each artist's playlists with this one's."""
    matrix = space.artist_playlists
    own = matrix.T @ space.artists.mask(pl.col("artist_id") == artist_id).astype(np.float32)
    norms = np.sqrt(np.diff(matrix.indptr) * own.sum())
    return (matrix @ own / (norms + _KNN_SHRINKAGE)).astype(np.float32)


def resemblance(one: dict[str, Any], other: dict[str, Any]) -> str:
    """What two rows of songs or artists have in common, in a few words."""
    shared = [genre_label(genre) for genre in other["genres"] if genre in one["genres"]]
    if not shared:
        return genre_label(other["genre"]) if other["genre"] else "In similar playlists"
    decade = other["decade"]
    return f"Also {' and '.join(shared[:2])}" + f", from the {decade}s" * (
        decade is not None and decade == one["decade"]
    )


def artist_profile(space: SongSpace, name: str) -> ArtistProfile:
    songs = _songs_by(space, name)
    artist = songs.by_artist().table.row(0, named=True)
    titled = songs.table.with_row_index("row").drop_nulls("title")
    ranked = titled.sort(
        "rank", "playlists", descending=[False, True], nulls_last=True, maintain_order=True
    )
    best = ranked.filter(pl.col("song_id").is_first_distinct())["row"].head(MAX_LISTED).to_numpy()
    return ArtistProfile(
        artist["lead"],
        list(map(genre_label, artist["genres"])),
        artist["decade"],
        artist["country"],
        artist["popularity"] is not None,
        space.tracks(songs.take(best)),
        _playlists_with(space, songs),
    )


def song_profile(space: SongSpace, track: Track) -> SongProfile:
    song = space.describe([track])
    row = song.table.row(0, named=True)
    holding = _playlists_with(space, song)
    fitting = _fitting_playlists(space, song.vectors[0])
    return SongProfile(
        track,
        row["lead"] or "",
        list(map(genre_label, row["genres"])),
        row["year"],
        row["tempo"],
        row["popularity"] is not None,
        holding,
        [playlist for playlist in fitting if playlist not in holding][:3],
    )


def find_song(space: SongSpace, text: str) -> Track:
    """By "Artist - Title", or by its title alone. Of several, the best known."""
    parts = re.split(r"\s[-–—]\s", text.strip()[:_MAX_NAME], maxsplit=1)
    readings = pl.DataFrame({"artist": [parts[0], "x"], "title": [parts[-1], text[:_MAX_NAME]]})
    named, titled = with_artists(readings)["song_id"]
    catalogue, song_id = space.catalogue, pl.col("song_id")
    for condition in (song_id == (named or ""), song_id.str.ends_with(titled.removeprefix("x"))):
        if len(songs := catalogue.where(condition)):
            known = songs.table.select(pl.col("playlists") + pl.col("popularity").fill_null(0))
            return space.tracks(songs.take(np.array([known.to_series().arg_max()])))[0]
    if space.atlas and (tracks := search_tracks(space.atlas, text, 1)):
        return tracks[0]
    raise PlayscapeError(f'No song is called {text!r}. Write it as "Artist - Title".')


def _songs_by(space: SongSpace, name: str) -> Songs:
    credit = pl.DataFrame({"artist": [name[:_MAX_NAME]], "title": [""]})
    songs = space.catalogue.where(
        pl.col("artist_id") == (with_artists(credit)["artist_id"][0] or "")
    )
    if not len(songs) and (atlas := space.atlas):
        # A guest, or an artist who is too rare in a corpus for the catalogue.
        found = zip(atlas.facts, occurrences.artist_spellings(atlas, name), strict=True)
        spellings = np.concatenate([facts.spelling_ids[rows[:MAX_LISTED]] for facts, rows in found])
        rare = space.describe(space.library.get_tracks(spellings.astype(np.int32)))
        one_artist = {
            "lead": pl.lit(name),
            "artist_id": pl.lit(name),
            "rank": None,
            "popularity": None,
        }
        songs = Songs(rare.table.with_columns(**one_artist), rare.vectors)
    if not len(songs):
        close = process.extractOne(
            name,
            space.artists.table["lead"],
            scorer=fuzz.ratio,
            processor=str.casefold,
            score_cutoff=80,
        )
        raise PlayscapeError(
            f"No artist is called {name!r}" + (f". Did you mean {close[0]}?" if close else "")
        )
    return songs


def _playlists_with(space: SongSpace, songs: Songs) -> list[Playlist]:
    """The person's own first, and within each kind those with the most of the songs."""
    tracks, corpus = np.unique(songs.table["track"].to_numpy()), space.own_playlists
    tracks = tracks[tracks > 0]
    rows = row_of_each(corpus.offsets)[np.isin(corpus.track_of, tracks)[corpus.entries]]
    found = [_by_count(space.own_ids[rows])]
    if space.atlas and space.has_corpus and len(tracks):
        postings = TrackArrays(tracks, tracks).postings(space.atlas, 4 * MAX_LISTED)
        others = np.concatenate([ids for _, ids in postings])
        found.append(_by_count(others[~np.isin(others, space.own_ids)]))
    ids = np.concatenate(found)
    return space.library.playlists(ids[~np.isin(ids, space.session_ids)][:MAX_LISTED])


def _by_count(ids: Ids) -> Ids:
    distinct, counts = np.unique(ids, return_counts=True)
    return distinct[np.argsort(-counts, stable=True)]


def _fitting_playlists(space: SongSpace, vector: Vectors) -> list[Playlist]:
    """The person's playlists whose mean vector is close, which that of a mixed list never is."""
    corpus, tracks = space.own_playlists, space.mine.table["track"].to_numpy()
    order = np.argsort(tracks)
    rows = indices_in(tracks[order], corpus.track_of[corpus.entries])
    offsets = offsets_of(rows >= 0)[corpus.offsets]
    cosines = (space.mine.vectors @ vector)[order]
    means = (
        binary_matrix(offsets, rows[rows >= 0], len(tracks))
        @ cosines
        / np.maximum(np.diff(offsets), 1)
    )
    means[np.isin(space.own_ids, space.session_ids)] = 0
    best = np.argsort(-means, stable=True)[:MAX_LISTED]
    return space.library.playlists(space.own_ids[best[means[best] >= _MIN_FIT]])
