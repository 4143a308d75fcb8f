"""Exports playlists, their entries and map coordinates, or any table, as CSV or Parquet."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import polars as pl
import polars.selectors as cs
import pyarrow.parquet
from numpy.typing import NDArray

from engine.arrays import Ids
from engine.atlas import Atlas
from engine.errors import PlayscapeError
from engine.library import Library, PlaylistRefs, ids_of, metadata, open_output
from engine.model import Model
from engine.ragged import row_of_each

FilePath = str | os.PathLike[str]
NumberColumn = NDArray[np.number] | Sequence[float]
TableChunks = Iterable[pl.DataFrame]
"""A table in at least one chunk of rows."""

_CHUNK_ROWS = 20_000


def save_table(table: TableChunks | Mapping[str, Sequence[object]], file: FilePath) -> None:
    suffix = Path(file).suffix.lower()
    if suffix not in (".csv", ".parquet"):
        raise PlayscapeError(f"{file}: the name must end in .csv or .parquet")
    parts = iter([pl.DataFrame(dict(table))] if isinstance(table, Mapping) else table)
    first = next(parts)
    with open_output(file) as stream:
        if suffix == ".csv":
            # A spreadsheet would run a cell that starts like a formula.
            as_text = cs.string().str.replace(r"^([=+@\t\r-](?:\D|\d+\D|$))", "'$1")
            for part in chain([first], parts):
                part.with_columns(as_text).write_csv(stream, include_header=part is first)
        else:
            with pyarrow.parquet.ParquetWriter(stream, first.to_arrow().schema) as writer:
                for part in chain([first], parts):
                    writer.write_table(part.to_arrow())


def save_map(model: Model, file: FilePath, *, vectors: bool = False) -> None:
    """Writes coordinates, and with `vectors` a column per dimension. `.npy` is vectors alone."""
    if Path(file).suffix.lower() == ".npy":
        with open_output(file) as stream:
            np.save(stream, model.vectors)
    else:
        save_table(_coordinates(model, vectors), file)


def save_playlists(
    atlas: Atlas, playlists: PlaylistRefs, file: FilePath, **columns: NumberColumn
) -> None:
    """Writes a row for each playlist in the order given, with its traits and any `columns`."""
    save_table(_playlists(atlas, atlas.ids[atlas.rows_of(playlists)], columns), file)


def save_entries(library: Library, playlists: PlaylistRefs, file: FilePath) -> None:
    """Writes a row for each entry, in a layout that an import reads."""
    save_table(_entries(library, np.unique(ids_of(playlists))), file)


def _coordinates(model: Model, vectors: bool) -> TableChunks:
    ids, xy = model.ids, model.xy
    for rows in _chunks(len(ids)):
        part = _records(model.library, ids[rows]).select("id", "source_id", "name")
        part = part.with_columns(x=xy[rows, 0], y=xy[rows, 1])
        if vectors:
            values = model.vectors_of(ids[rows])
            names = [f"v{i}" for i in range(values.shape[1])]
            part = part.hstack(pl.DataFrame(values, names, orient="row"))
        yield part


def _playlists(atlas: Atlas, ids: Ids, columns: Mapping[str, NumberColumn]) -> TableChunks:
    traits, sheet = atlas.traits, atlas.sheet
    regions, region_of = pl.Series([r.name for r in sheet.regions]), sheet.region_of_each()
    for chunk in _chunks(len(ids)):
        rows = atlas.rows_of(ids[chunk])
        yield _records(atlas.library, ids[chunk]).with_columns(
            region=regions[region_of[rows]],
            genre=pl.Series(atlas.genres)[traits.genre[rows]],
            year=pl.Series(traits.year[rows], nan_to_null=True).cast(pl.Int16),
            tempo=pl.Series(traits.tempo[rows], nan_to_null=True),
            diversity=pl.Series(traits.diversity[rows], nan_to_null=True),
            x=sheet.xy[rows, 0],
            y=sheet.xy[rows, 1],
            **{name: np.asarray(values[chunk]) for name, values in columns.items()},
        )


def _entries(library: Library, ids: Ids) -> TableChunks:
    for chunk in _chunks(len(ids)):
        corpus = library.corpus(ids[chunk])
        row = row_of_each(corpus.offsets)
        playlists = _records(library, ids[chunk]).select(playlist_id="id", playlist_name="name")
        tracks = metadata.spellings_for_export(library, corpus.spelling_ids)[corpus.entries]
        position = np.arange(len(row)) - corpus.offsets[row] + 1
        yield playlists[row].with_columns(position=position).hstack(tracks)


def _records(library: Library, ids: Ids) -> pl.DataFrame:
    texts = dict.fromkeys(("source_id", "name"), pl.String)
    schema = {"id": pl.Int64, **texts, "length": pl.Int64, "source": pl.String}
    rows = [tuple(vars(playlist).values()) for playlist in library.playlists(ids)]
    return pl.DataFrame(rows, schema, orient="row")


def _chunks(count: int) -> Iterator[slice]:
    return (slice(start, start + _CHUNK_ROWS) for start in range(0, max(count, 1), _CHUNK_ROWS))
