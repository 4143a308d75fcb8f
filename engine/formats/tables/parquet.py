"""Parquet long tables: one row for each entry of a playlist."""

from typing import TYPE_CHECKING

from engine.errors import UnknownColumnsError
from engine.formats.base import Format
from engine.formats.columns import detect_columns, is_readable, known_unordered
from engine.formats.context import ParseContext

if TYPE_CHECKING:
    from engine.formats.collector import ParsedFile

MAGIC = b"PAR1"


def recognises(context: ParseContext) -> bool:
    return context.head.startswith(MAGIC)


def read(context: ParseContext) -> "ParsedFile":
    import polars as pl

    from engine.formats.collector import MAX_ENTRIES, Collector, blanks_to_null
    from engine.formats.tables.cells import clean_cells
    from engine.formats.tables.row_groups import as_text, is_flat, open_parquet, top_rows

    file, assigned = context.file, context.assigned
    collector = Collector(file.stem)
    with open_parquet(file) as table:
        if table.length > MAX_ENTRIES:
            raise context.error(f"a file may hold at most {MAX_ENTRIES:,} entries")
        header = table.schema.names
        columns = (
            assigned.indices(header) if assigned else detect_columns(header, *top_rows(table, 1))
        )
        if not is_readable(columns):
            raise UnknownColumnsError(str(file), "no column holds track titles or ids")
        for column, index in columns.items():
            if not is_flat(table.schema.types[index], lists_too=column in ("artist", "genre")):
                cause = f"the column {header[index]!r:.40} holds lists or records"
                raise UnknownColumnsError(str(file), cause)
        row = 1
        for batch in table.batches(columns.values()):
            rows = pl.DataFrame({name: as_text(batch[index]) for name, index in columns.items()})
            collector.add(blanks_to_null(rows.with_row_index("row", offset=row)))
            row += len(rows)
            context.on_batch()
    return clean_cells(collector.finish(unordered=known_unordered(columns)), header, columns)


FORMAT: Format = Format("Parquet", (".parquet",), "bytes", recognises, read, row_name="row")
