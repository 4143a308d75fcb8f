"""Parquet long tables: one row for each entry of a playlist."""

from collections.abc import Callable
from contextlib import suppress

import polars as pl
import pyarrow as pa
import pyarrow.compute

from engine.errors import BadFileError, UnknownColumnsError
from engine.formats.collector import BLANKS, MAX_ENTRIES, Collector, ParsedFile, RowError, nulled
from engine.formats.columns import Assignment, is_readable, known_unordered, recognise
from engine.formats.inputs import InputFile
from engine.formats.tables.cells import cleaned
from engine.formats.tables.row_groups import RowGroups, is_list, opened


def read(file: InputFile, on_batch: Callable[[], None], assigned: Assignment | None) -> ParsedFile:
    collector = Collector(file.stem)
    try:
        with opened(file) as table:
            if table.length > MAX_ENTRIES:
                raise BadFileError(str(file), f"a file may hold at most {MAX_ENTRIES:,} entries")
            header = table.schema.names
            columns = assigned.places(header) if assigned else recognise(header, *_top(table, 1))
            if not is_readable(columns):
                raise UnknownColumnsError(str(file), "no column holds track titles or ids")
            for column, place in columns.items():
                if not _is_flat(table.schema.types[place], listed=column in ("artist", "genre")):
                    cause = f"the column {header[place]!r:.40} holds lists or records"
                    raise UnknownColumnsError(str(file), cause)
            row = 1
            for batch in table.batches(columns.values()):
                rows = pl.DataFrame({name: _as_text(batch[at]) for name, at in columns.items()})
                collector.add(nulled(rows.with_row_index("row", offset=row)))
                row += len(rows)
                on_batch()
    except RowError as error:
        raise BadFileError(str(file), str(error), f"row {error.row}") from error
    return cleaned(collector.finish(unordered=known_unordered(columns)), header, columns)


def first_rows(file: InputFile) -> list[list[str]]:
    with opened(file) as table:
        return [table.schema.names, *_top(table, 20)]


def _top(table: RowGroups, count: int) -> list[list[str]]:
    """Blank for what is no text, such as a cover's picture."""
    flat = {place for place, kind in enumerate(table.schema.types) if _is_flat(kind, listed=True)}
    batch = next(table.batches(flat, count), {})
    rows = [[""] * len(table.schema) for _ in next(iter(batch.values()), ())]
    for place, values in batch.items():
        with suppress(pa.ArrowException):
            for row, text in zip(rows, _as_text(values), strict=True):
                row[place] = text or ""
    return rows


def _is_flat(kind: pa.DataType, *, listed: bool) -> bool:
    return not pa.types.is_nested(kind.value_type if listed and is_list(kind) else kind)


def _as_text(values: pa.Array) -> pl.Series:
    """Trimmed. Arrow converts most types, since polars panics on some."""
    if is_list(values.type):
        texts = pl.Series(values.cast(pa.large_list(pa.large_string())))
        return texts.list.join("; ").str.strip_chars(BLANKS)
    if pa.types.is_floating(values.type):
        # pandas saves whole numbers as floats when one is missing: the id 7.0 is the id 7.
        return pl.Series(values).fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if pa.types.is_integer(values.type):
        return pl.Series(values).cast(pl.String)
    return pl.Series(pyarrow.compute.utf8_trim(values.cast(pa.large_string()), BLANKS))
