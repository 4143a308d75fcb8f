"""What an atlas is built from: the playlists of one index segment, as tables and matrices."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from engine.arrays import indices_in
from engine.atlas.credits import with_name_keys
from engine.atlas.track_genres import TrackGenres, hinted_genres
from engine.audio import TAGS
from engine.features import Corpus
from engine.knowledge import find_artists, tags_of
from engine.library import Library, metadata
from engine.ragged import binary_matrix, offsets_of


@dataclass(frozen=True)
class AtlasInputs:
    corpus: Corpus
    playlists: pl.DataFrame
    """`source` and `genre`."""
    spellings: pl.DataFrame
    """`artist`, `title`, their keys, `genre`, `year`, `tempo` and `energy`."""
    artist_genres: pl.DataFrame
    uses_built_in: bool = True
    """False leaves the built-in table of artists out, for labels that must not rest on it."""

    @classmethod
    def read(cls, library: Library, ids: NDArray[np.int64], corpus: Corpus) -> Self:
        """`corpus` holds the playlists with these ids."""
        return cls(
            corpus,
            metadata.describe_playlists(library, ids),
            with_name_keys(metadata.describe_spellings(library, corpus.spelling_ids)),
            with_name_keys(metadata.artist_genres(library)).select("artist_key", "genre"),
        )

    @cached_property
    def postings(self) -> csr_array:
        """(spellings, playlists), with one element for each entry."""
        corpus = self.corpus
        held = (
            np.ones(len(corpus.entries), np.int8),
            corpus.entries,
            corpus.offsets.astype(np.int32),
        )
        return csr_array(held, (len(corpus), len(corpus.track_of))).T.tocsr()

    @cached_property
    def name_groups(self) -> NDArray[np.uint32]:
        """For each playlist, the first with its name but for digits, so snapshots group."""
        name, row = pl.col("name"), pl.col("row")
        names = pl.DataFrame({"name": self.corpus.names}, {"name": pl.String}).with_row_index("row")
        names = names.with_columns(name.str.to_lowercase().str.replace_all(r"[\d\s[:punct:]]", ""))
        first = pl.when(name == "").then(row).otherwise(row.min().over(name))
        return names.select(first).to_series().to_numpy()

    @cached_property
    def name_weights(self) -> NDArray[np.float32]:
        """One over the size of each playlist's name group."""
        return (1 / np.bincount(self.name_groups)[self.name_groups]).astype(np.float32)

    @cached_property
    def genres(self) -> TrackGenres:
        """From files and imported tables, or else the built-in table, or else the audio."""
        spellings = self.spellings.with_row_index("row")
        by_artist = spellings.select("row", "artist_key").join(self.artist_genres, on="artist_key")
        pairs = pl.concat([spellings.select("row", "genre"), by_artist.select("row", "genre")])
        pairs = pairs.drop_nulls()
        known = pl.repeat(None, len(spellings), dtype=pl.Int32, eager=True)
        if self.uses_built_in:
            known = find_artists(spellings["artist"])
        described = pl.concat([pairs.select("row"), spellings.select("row").filter(known >= 0)])
        by_audio = _audio_tag_pairs(self.corpus).join(described, on="row", how="anti")
        return TrackGenres(*_tagged(pl.concat([pairs, by_audio]), len(spellings)), known)

    @cached_property
    def hints(self) -> csr_array:
        """(playlists, GENRES): what a playlist's genre column says, or else its name."""
        names = pl.Series(self.corpus.names, dtype=pl.String)
        texts = self.playlists.select(pl.col("genre").fill_null(names)).with_row_index("row")
        return hinted_genres(*_tagged(texts, len(texts)))


def genres_of_spellings(library: Library, spellings: NDArray[np.integer]) -> TrackGenres:
    """For these rising spelling ids, from their tags or the built-in table."""
    ids, nothing = spellings.astype(np.int64), Corpus.of_names([])
    return AtlasInputs.read(library, ids[:0], replace(nothing, spelling_ids=ids)).genres


def _audio_tag_pairs(corpus: Corpus) -> pl.DataFrame:
    """The `row` of each analysed spelling, and its strongest audio tag as a `genre`."""
    analysed = indices_in(corpus.audio_tags.tracks, corpus.track_of)
    rows = np.flatnonzero(analysed >= 0)
    cells = [TAGS[tag] for tag in corpus.audio_tags.tags[analysed[rows], 0]]
    return pl.DataFrame({"row": rows, "genre": cells}, {"row": pl.UInt32, "genre": pl.String})


def _tagged(pairs: pl.DataFrame, rows: int) -> tuple[list[str], csr_array]:
    cells = pairs["genre"].unique().sort()
    columns: dict[str, int] = {}
    split = [[columns.setdefault(tag, len(columns)) for tag in tags_of(cell)] for cell in cells]
    held = np.array([column for cell in split for column in cell], np.int32)
    in_cell = binary_matrix(offsets_of(list(map(len, split))), held, len(columns))
    places = pairs["row"].to_numpy(), pairs["genre"].rank("dense").to_numpy() - 1
    tagged = csr_array((np.ones(len(pairs), np.float32), places), (rows, len(cells))) @ in_cell
    tagged.data[:] = 1
    return list(columns), tagged
