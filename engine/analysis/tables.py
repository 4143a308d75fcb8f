"""Playlists, their tracks and their places as tables, and any table as a CSV or Parquet file."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import polars as pl
import polars.selectors as cs
import pyarrow.parquet
from numpy.typing import NDArray

from engine.atlas.atlas import Atlas
from engine.errors import PlayscapeError
from engine.library import metadata
from engine.library.outputs import writing
from engine.library.store import Library, PlaylistRefs, ids_of
from engine.model.model import Model
from engine.ragged import row_of_each

Ids = NDArray[np.int64]
FilePath = str | os.PathLike[str]
Column = NDArray[np.number] | Sequence[float]
Table = Iterable[pl.DataFrame]
"""In parts, of which there is at least one."""

_PART = 20_000


def save_table(table: Table | Mapping[str, Sequence[object]], file: FilePath) -> None:
    kind = Path(file).suffix.lower()
    if kind not in (".csv", ".parquet"):
        raise PlayscapeError(f"{file}: the name must end in .csv or .parquet")
    parts = iter([pl.DataFrame(dict(table))] if isinstance(table, Mapping) else table)
    first = next(parts)
    with writing(file) as stream:
        if kind == ".csv":
            # A spreadsheet would run a cell that starts like a formula.
            as_text = cs.string().str.replace(r"^([=+@\t\r-](?:\D|\d+\D|$))", "'$1")
            for part in chain([first], parts):
                part.with_columns(as_text).write_csv(stream, include_header=part is first)
        else:
            with pyarrow.parquet.ParquetWriter(stream, first.to_arrow().schema) as writer:
                for part in chain([first], parts):
                    writer.write_table(part.to_arrow())


def save_map(model: Model, file: FilePath, *, vectors: bool = False) -> None:
    """Coordinates, and with `vectors` a column for each dimension. `.npy` is vectors alone."""
    if Path(file).suffix.lower() == ".npy":
        with writing(file) as stream:
            np.save(stream, model.vectors)
    else:
        save_table(_coordinates(model, vectors), file)


def save_playlists(
    atlas: Atlas, playlists: PlaylistRefs, file: FilePath, **columns: Column
) -> None:
    """In the order given, with their traits and any other `columns`."""
    save_table(_playlists(atlas, atlas.ids[atlas.rows_of(playlists)], columns), file)


def save_entries(library: Library, playlists: PlaylistRefs, file: FilePath) -> None:
    """One row for each entry, in a layout that an import reads."""
    save_table(_entries(library, np.unique(ids_of(playlists))), file)


def _coordinates(model: Model, vectors: bool) -> Table:
    ids, xy = model.ids, model.xy
    for rows in _parts(len(ids)):
        part = _headings(model.library, ids[rows]).select("id", "source_id", "name")
        part = part.with_columns(x=xy[rows, 0], y=xy[rows, 1])
        if vectors:
            numbers = model.vectors_of(ids[rows])
            part = part.hstack(
                pl.DataFrame(numbers, [f"v{i}" for i in range(numbers.shape[1])], orient="row")
            )
        yield part


def _playlists(atlas: Atlas, ids: Ids, columns: Mapping[str, Column]) -> Table:
    traits, sheet = atlas.traits, atlas.sheet
    regions, region_of = pl.Series([r.name for r in sheet.regions]), sheet.region_of_each()
    for some in _parts(len(ids)):
        rows = atlas.rows_of(ids[some])
        yield _headings(atlas.library, ids[some]).with_columns(
            region=regions[region_of[rows]],
            genre=pl.Series(atlas.genres)[traits.genre[rows]],
            year=pl.Series(traits.year[rows], nan_to_null=True).cast(pl.Int16),
            tempo=pl.Series(traits.tempo[rows], nan_to_null=True),
            diversity=pl.Series(traits.diversity[rows], nan_to_null=True),
            x=sheet.xy[rows, 0],
            y=sheet.xy[rows, 1],
            **{name: np.asarray(values[some]) for name, values in columns.items()},
        )


def _entries(library: Library, ids: Ids) -> Table:
    for some in _parts(len(ids)):
        corpus = library.corpus(ids[some])
        row = row_of_each(corpus.offsets)
        headings = _headings(library, ids[some]).select(playlist_id="id", playlist_name="name")
        written = metadata.exported(library, corpus.spelling_ids)[corpus.entries]
        position = np.arange(len(row)) - corpus.offsets[row] + 1
        yield headings[row].with_columns(position=position).hstack(written)


def _headings(library: Library, ids: Ids) -> pl.DataFrame:
    texts = dict.fromkeys(("source_id", "name"), pl.String)
    schema = {"id": pl.Int64, **texts, "length": pl.Int64, "source": pl.String}
    rows = [tuple(vars(playlist).values()) for playlist in library.playlists(ids)]
    return pl.DataFrame(rows, schema, orient="row")


def _parts(count: int) -> Iterator[slice]:
    return (slice(start, start + _PART) for start in range(0, max(count, 1), _PART))
