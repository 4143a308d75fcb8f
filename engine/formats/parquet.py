"""Parquet long tables: one row for each entry of a playlist."""

from collections.abc import Callable

import polars as pl
import polars.selectors as cs
import pyarrow as pa
import pyarrow.parquet

from engine.errors import BadFileError
from engine.formats.cells import cleaned
from engine.formats.collector import Collector, Playlists, RowError, tidy
from engine.formats.columns import Assignment, is_readable, known_unordered, recognise
from engine.formats.files import InputFile


def read(file: InputFile, on_batch: Callable[[], None], assigned: Assignment | None) -> Playlists:
    collector = Collector(file.stem)
    try:
        with file.open() as stream:
            table = pyarrow.parquet.ParquetFile(stream, pre_buffer=False)
            header = table.schema_arrow.names
            first = next(table.iter_batches(batch_size=1), None)
            columns = recognise(header, pl.DataFrame(first).row(0) if first else ())
            columns = assigned.places(header) if assigned else columns
            if not is_readable(columns):
                raise BadFileError(str(file), "no column holds track titles or ids")
            renamed = {header[place]: column for column, place in columns.items()}
            row = 1
            for batch in table.iter_batches(batch_size=1_000_000, columns=list(renamed)):
                rows = _as_text(pl.DataFrame(batch).rename(renamed))
                collector.add(tidy(rows.with_row_index("row", offset=row)))
                row += len(rows)
                on_batch()
    except RowError as error:
        raise BadFileError(str(file), str(error), f"row {error.row}") from error
    except (pa.ArrowException, pl.exceptions.PolarsError) as error:
        cause = f"it cannot be read as a Parquet table ({str(error).splitlines()[0]})"
        raise BadFileError(str(file), cause) from error
    return cleaned(collector.finish(unordered=known_unordered(columns)), header, columns)


def _as_text(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.with_columns(
        # pandas saves whole numbers as floats when one is missing: the id 7.0 is the id 7.
        cs.float().fill_nan(None).cast(pl.String).str.strip_suffix(".0"),
        (cs.list() & cs.by_name("artist", "genre", require_all=False)).list.join("; "),
    )
