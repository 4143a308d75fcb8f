"""A library's songs and the built-in ones, as rows of one table with vectors in one space."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from engine.arrays import Ids, Indices, Mask, Vectors, even_sample, indices_in, to_unit_length
from engine.atlas import Atlas, TrackArrays
from engine.audio import TAGS
from engine.features import TAGS_PER_TRACK, Corpus
from engine.hashing import digests_of
from engine.knowledge import known_artists, known_songs, name_keys
from engine.library import (
    Library,
    Track,
    audio_tags_mtime,
    built_in_track,
    metadata,
    playlists_in_sources,
)
from engine.ragged import binary_matrix, offsets_of, row_of_each
from engine.songs.attributes import with_artists, with_genres
from engine.songs.vectors import genre_vectors, song_vectors

MAX_CORPUS_SONGS = 30_000
"""Of other people's playlists, only the commonest songs are candidates."""
_MAX_COUNTED_PLAYLISTS = 20_000
_CONTEXT_ENTRIES, _CONTEXT_WEIGHT = 9, 0.7
"""An artist with no genre takes the mean of so many entries around theirs, at this weight."""
_SCHEMA = {
    "spelling": pl.Int64, "track": pl.Int64, "artist_key": pl.Int64, "artist": pl.String,
    "title": pl.String, "tags": pl.String, "year": pl.Int32, "tempo": pl.Float32,
    "energy": pl.Float32, "playlists": pl.Int64,
}  # fmt: skip


@dataclass(frozen=True)
class Songs:
    table: pl.DataFrame
    """One row for each song.

    `spelling` and `track` are the library's ids, or 0 for a built-in song. `artist` is the credit,
    `lead` its first artist's name and `artist_id` that name normalised. `genres` are fine genres,
    `genre` is the first and `broad_genre` its root. `playlists` counts those that hold the song,
    and `popularity` is its artist's, from 1 to 5. Any of `year`, `decade`, `country`, `language`,
    `tempo` and `energy` may be null.
    """
    vectors: Vectors
    """Unit rows, or zeros where nothing is known."""

    def __len__(self) -> int:
        return len(self.table)

    def __add__(self, other: "Songs") -> "Songs":
        return Songs(pl.concat([self.table, other.table]), np.vstack([self.vectors, other.vectors]))

    def take(self, rows: Indices | Mask) -> "Songs":
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows
        return Songs(self.table[rows], self.vectors[rows])

    def where(self, condition: pl.Expr) -> "Songs":
        return self.take(self.mask(condition))

    def mask(self, condition: pl.Expr) -> Mask:
        return self.table.select(condition.fill_null(False)).to_series().to_numpy()

    def by_artist(self) -> "Songs":
        """One row for each artist, with the number of their `songs` and their mean vector."""
        table = self.table.with_row_index("row").drop_nulls("artist_id")
        commonest = pl.col("genres").filter(pl.col("genre").is_not_null()).first()
        artists = table.group_by("artist_id", maintain_order=True).agg(
            pl.exclude("row", "year", "tempo", "energy", "playlists", "genres")
            .drop_nulls()
            .first(),
            pl.col("year", "tempo", "energy").median(),
            pl.col("playlists").sum(),
            commonest.fill_null([]),
            "row",
            songs=pl.col("title").count(),
        )
        rows = artists["row"]
        members = binary_matrix(
            offsets_of(rows.list.len()), rows.explode().drop_nulls().to_numpy(), len(self)
        )
        artists = artists.with_columns(artist="lead", title=pl.lit(None, pl.String)).drop("row")
        return Songs(artists, to_unit_length(members @ self.vectors))


_latest: "list[tuple[object, SongSpace]]" = []


def open_songs(library: Library, atlas: Atlas | None = None) -> "SongSpace":
    """The library's songs. With an atlas, their vectors also say which share playlists.

    The latest space is kept until the library changes.
    """
    analysed = audio_tags_mtime(library.folder)
    state = (
        library,
        atlas,
        library.revision,
        library.notes.genre_revision,
        library.own_sources(),
        analysed,
    )
    if not _latest or _latest[0][0] != state:
        _latest[:] = [(state, SongSpace(library, atlas))]
    return _latest[0][1]


class SongSpace:
    """Each part is read on first use."""

    def __init__(self, library: Library, atlas: Atlas | None) -> None:
        self.library, self.atlas = library, atlas
        self.has_corpus = not all(source.own for source in library.sources())

    @cached_property
    def own_ids(self) -> Ids:
        """The person's playlists and listening sessions, in rising order."""
        return np.sort(playlists_in_sources(self.library, self.library.own_sources()))

    @cached_property
    def session_ids(self) -> Ids:
        return np.setdiff1d(self.own_ids, self.library.own_playlists())

    @cached_property
    def own_playlists(self) -> Corpus:
        return self.library.corpus(self.own_ids)

    @cached_property
    def mine(self) -> Songs:
        """Each song of the person's own sources once, in the order in which they first come."""
        return self._embed(self._own_table)

    @cached_property
    def catalogue(self) -> Songs:
        """Every song that can be suggested, once: the person's, a corpus's, and the built-in ones.

        `is_mine` marks the first kind, and `rank` is a song's place among its artist's best-known
        ones, or null. A built-in artist with no song has a row with no title.
        """
        built_in = known_songs().with_columns(rank=pl.int_range(pl.len()).over("artist"))
        songless = known_artists().select("artist").join(built_in, "artist", "anti")
        rows = pl.concat([built_in, songless], how="diagonal")
        known = self._attributes(rows.drop("rank"))
        ranks = known.select("song_id", rank=rows["rank"]).unique("song_id", keep="first")
        common = self._corpus_table() if self.has_corpus else known.clear()
        others = pl.concat([common, known])
        is_first = pl.col("song_id").is_first_distinct() | pl.col("title").is_null()
        others = others.filter(is_first).join(self._own_table, "song_id", "anti")
        songs = self.mine + self._embed(others)
        table = songs.table.with_columns(is_mine=pl.int_range(pl.len()) < len(self.mine))
        return Songs(table.join(ranks, "song_id", "left", maintain_order="left"), songs.vectors)

    @cached_property
    def artists(self) -> Songs:
        """The artists of the catalogue."""
        return self.catalogue.by_artist()

    @cached_property
    def artist_playlists(self) -> csr_array:
        """(artists, playlists): which of a sample of the library's playlists hold each artist."""
        keys, corpus = self.artists.table["artist_key"].to_numpy(), self._sample
        order = np.argsort(keys)
        rows = indices_in(keys[order], corpus.artist_of)[corpus.entries]
        offsets = offsets_of(rows >= 0)[corpus.offsets]
        matrix = binary_matrix(offsets, order[rows[rows >= 0]], len(keys)).T.tocsr()
        matrix.sum_duplicates()
        return matrix.sign()

    def describe(self, tracks: Sequence[Track]) -> Songs:
        """One row for each track, in order."""
        spellings = np.array([track.spelling or 0 for track in tracks], np.int64)
        names = pl.DataFrame(
            [(track.artist, track.title, track.artist_key) for track in tracks],
            {name: _SCHEMA[name] for name in ("artist", "title", "artist_key")},
            orient="row",
        )
        rows = self._read(spellings).with_columns(names)
        return self._embed(self._attributes(rows))

    def in_playlists(self, ids: Iterable[int]) -> Songs:
        """Each song of these playlists once."""
        return self._embed(self._table_of(self.library.corpus(np.unique(list(ids)))))

    def tracks(self, songs: Songs) -> list[Track]:
        """A built-in song is a track with no `id` and no `spelling`."""
        spellings = songs.table["spelling"].to_numpy()
        stored = iter(self.library.get_tracks(spellings[spellings > 0].astype(np.int32)))
        return [
            next(stored) if spelling else built_in_track(artist, title, key or None)
            for spelling, artist, title, key in songs.table[
                "spelling", "artist", "title", "artist_key"
            ].rows()
        ]

    @cached_property
    def _own_table(self) -> pl.DataFrame:
        return self._table_of(self.own_playlists)

    @cached_property
    def _sample(self) -> Corpus:
        ids = self.library.ids()
        return self.library.corpus(ids[even_sample(len(ids), _MAX_COUNTED_PLAYLISTS)])

    def _corpus_table(self) -> pl.DataFrame:
        return self._table_of(self._sample, MAX_CORPUS_SONGS).drop_nulls("song_id")

    def _table_of(self, corpus: Corpus, limit: int | None = None) -> pl.DataFrame:
        """Each track of the playlists once. With a `limit`, those in the most playlists."""
        entries = corpus.entries[
            corpus.first_occurrences() | (corpus.track_of[corpus.entries] == 0)
        ]
        spellings, tracks = corpus.spelling_ids[entries], corpus.track_of[entries]
        # A title with no artist has no track, and is a song all the same.
        songs = np.where(tracks > 0, tracks, -spellings)
        _, first, counts = np.unique(songs, return_index=True, return_counts=True)
        order = np.argsort(first) if limit is None else np.argsort(-counts, stable=True)[:limit]
        return self._attributes(
            self._read(spellings[first[order]]).with_columns(playlists=counts[order])
        )

    def _read(self, spellings: Ids) -> pl.DataFrame:
        tracks, artists = self.library.tracks_and_artists(spellings).T
        rows = metadata.describe_spellings(self.library, spellings).rename({"genre": "tags"})
        return rows.with_columns(spelling=spellings, track=tracks, artist_key=artists)

    def _attributes(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Completes a table that has some of the columns of `_SCHEMA`."""
        rows = rows.with_columns(pl.lit(None).alias(name) for name in _SCHEMA if name not in rows)
        rows = with_artists(rows.select(pl.col(name).cast(kind) for name, kind in _SCHEMA.items()))
        rows = rows.with_columns(
            pl.col("spelling", "track", "playlists").fill_null(0),
            pl.col("artist_key").fill_null(digests_of(rows["artist_id"])).fill_null(0),
        )
        audio = self.library.audio_tags
        top_tag = dict(
            zip(audio.tracks.tolist(), (TAGS[tag] for tag in audio.tags[:, 0]), strict=True)
        )
        by_ear = pl.col("track").replace_strict(top_tag, default=None, return_dtype=pl.String)
        rows = rows.with_columns(
            tags=pl.coalesce(
                "tags",
                _look_up(pl.col("artist_id"), self._artist_tags),
                pl.when(pl.col("artist_genres").list.len() == 0).then(by_ear),
            ),
            corrected=_look_up(pl.col("spelling"), self._corrections),
        )
        return with_genres(rows).drop("tags", "corrected", "artist_genres")

    def _embed(self, table: pl.DataFrame) -> Songs:
        genre, blocks = genre_vectors(table["genres"]), {}
        artists, context = self._context_genres
        rows = (
            table["artist_id"].replace_strict(artists, range(len(artists)), default=-1).to_numpy()
        )
        guessed = (rows >= 0) & ~genre.any(axis=1)
        genre[guessed] = _CONTEXT_WEIGHT * context[rows[guessed]]
        tracks = TrackArrays(table["track"].to_numpy(), table["artist_key"].to_numpy())
        if len((audio := self.library.audio_tags).tracks):
            rows = indices_in(audio.tracks, tracks.ids)
            blocks["sound"] = sound = np.zeros((len(table), len(TAGS)), np.float32)
            ranks = np.linspace(1, 0.3, TAGS_PER_TRACK)
            sound[np.flatnonzero(rows >= 0)[:, None], audio.tags[rows[rows >= 0]]] = ranks
            to_unit_length(sound)
        if self.atlas:
            # A handful of playlists say little about which songs belong together.
            trust = np.interp(np.log10(len(self.atlas.ids)), (0, 1.3, 3.5), (0, 0.4, 1))
            blocks["cooccurrence"] = np.float32(trust) * tracks.vectors(self.atlas)
        return Songs(table, song_vectors(table, genre, **blocks))

    @cached_property
    def _context_genres(self) -> tuple[pl.Series, Vectors]:
        """The person's artists with no genre, and the mean genre vector of nearby entries."""
        corpus, table = (
            self.own_playlists,
            self._own_table.filter(pl.col("track") > 0).sort("track"),
        )
        rows = indices_in(table["track"].to_numpy(), corpus.track_of[corpus.entries])
        offsets, rows = offsets_of(rows >= 0)[corpus.offsets], rows[rows >= 0]
        unknown = table[rows].select(pl.when(pl.col("genre").is_null()).then("artist_id"))
        groups = unknown.with_row_index("entry").drop_nulls().group_by("artist_id").agg("entry")
        entries = groups["entry"].explode().drop_nulls().to_numpy().astype(np.intp)
        window = np.arange(_CONTEXT_ENTRIES) - _CONTEXT_ENTRIES // 2
        playlists = row_of_each(offsets)[entries, None]
        near = rows[
            (entries[:, None] + window).clip(offsets[playlists], offsets[playlists + 1] - 1)
        ]
        sizes = _CONTEXT_ENTRIES * groups["entry"].list.len().to_numpy()
        sums = binary_matrix(offsets_of(sizes), near.ravel(), len(table)) @ genre_vectors(
            table["genres"]
        )
        return groups["artist_id"], (sums / sizes[:, None]).astype(np.float32)

    @cached_property
    def _artist_tags(self) -> pl.DataFrame:
        table = metadata.artist_genres(self.library)
        table = table.with_columns(artist=name_keys(table["artist"])).drop_nulls()
        return table.group_by("artist", maintain_order=True).agg(pl.col("genre").str.join(";"))

    @cached_property
    def _corrections(self) -> pl.DataFrame:
        corrections = self.library.notes.genre_corrections()
        columns = {
            "spelling": [ids.tolist() for ids in corrections.values()],
            "genre": list(corrections),
        }
        schema = pl.Schema({"spelling": pl.List(pl.Int64), "genre": pl.String()})
        return pl.DataFrame(columns, schema).explode("spelling").drop_nulls()


def _look_up(keys: pl.Expr, pairs: pl.DataFrame) -> pl.Expr:
    return keys.replace_strict(*pairs.get_columns(), default=None, return_dtype=pl.String)
