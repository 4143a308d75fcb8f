"""Parquet long tables: one row for each entry of a playlist."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice

import polars as pl
import polars.selectors as cs
import pyarrow as pa
import pyarrow.parquet

from engine.errors import BadFileError, UnknownColumnsError
from engine.formats.cells import cleaned
from engine.formats.collector import MAX_ENTRIES, Collector, Playlists, RowError, tidy
from engine.formats.columns import Assignment, is_readable, known_unordered, recognise
from engine.formats.files import InputFile


def read(file: InputFile, on_batch: Callable[[], None], assigned: Assignment | None) -> Playlists:
    collector = Collector(file.stem)
    try:
        with _opened(file) as table:
            if table.metadata.num_rows > MAX_ENTRIES:
                raise BadFileError(str(file), f"a file may hold at most {MAX_ENTRIES:,} entries")
            header = table.schema_arrow.names
            first = next(table.iter_batches(batch_size=1), None)
            columns = recognise(header, pl.DataFrame(first).row(0) if first else ())
            columns = assigned.places(header) if assigned else columns
            if not is_readable(columns):
                raise UnknownColumnsError(str(file), "no column holds track titles or ids")
            renamed = {header[place]: column for column, place in columns.items()}
            row = 1
            for batch in table.iter_batches(batch_size=1_000_000, columns=list(renamed)):
                rows = _as_text(pl.DataFrame(batch).rename(renamed))
                collector.add(tidy(rows.with_row_index("row", offset=row)))
                row += len(rows)
                on_batch()
    except RowError as error:
        raise BadFileError(str(file), str(error), f"row {error.row}") from error
    return cleaned(collector.finish(unordered=known_unordered(columns)), header, columns)


def first_rows(file: InputFile) -> list[list[str]]:
    with _opened(file) as table:
        batches = islice(table.iter_batches(batch_size=20), 1)
        rows = [row for batch in batches for row in pl.DataFrame(batch).rows()]
        texts = [["" if value is None else str(value) for value in row] for row in rows]
        return [table.schema_arrow.names, *texts]


@contextmanager
def _opened(file: InputFile) -> Iterator[pyarrow.parquet.ParquetFile]:
    try:
        with file.open() as stream:
            yield pyarrow.parquet.ParquetFile(stream, pre_buffer=False)
    except (pa.ArrowException, pl.exceptions.PolarsError) as error:
        cause = f"it cannot be read as a Parquet table ({str(error).splitlines()[0]})"
        raise BadFileError(str(file), cause) from error


def _as_text(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.with_columns(
        # pandas saves whole numbers as floats when one is missing: the id 7.0 is the id 7.
        cs.float().fill_nan(None).cast(pl.String).str.strip_suffix(".0"),
        (cs.list() & cs.by_name("artist", "genre", require_all=False)).list.join("; "),
    )
