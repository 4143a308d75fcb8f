"""Parses CSV and TSV: finds the separator and the header, and reads the rows in batches.

Arrow reads a regular table quickly, but it takes no irregular row and knows no line numbers. If it
fails, the `csv` module reads the table again, more leniently, and gives the line of any error.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import polars as pl
import pyarrow as pa
import pyarrow.csv

from engine.errors import BadFileError, UnknownColumnsError
from engine.formats.base import RowError
from engine.formats.collector import Collector, ParsedFile, clean_text
from engine.formats.columns import (
    ESSENTIAL,
    ColumnAssignment,
    detect_columns,
    is_readable,
    known_unordered,
    normalise_headings,
)
from engine.formats.inputs import InputFile
from engine.formats.tables.cells import clean_cells
from engine.formats.tables.exporter_layouts import is_video_id

_SEPARATORS = ",\t;|"
_LINES_ABOVE_HEADER = 50
_BLOCK_BYTES = 4 << 20
_BLOCKS_IN_BATCH = 16
_LINES_IN_BATCH = 100_000
_OPEN_QUOTE = "a quote opens here and is not closed"

Batches = Generator[pl.DataFrame, None, None]


@dataclass(frozen=True)
class Layout:
    encoding: str
    separator: str
    header_line: int
    header: list[str]
    columns: dict[str, int]
    quoted: bool = True
    above: int = 0
    """Lines above the header that are not blank."""
    spaced: bool = False
    """Whether quotes follow spaces. Arrow would take those for part of the value."""

    def swallows_rows(self, value: str) -> bool:
        """Whether a value of several lines holds whole rows, because a quote was left open."""
        counts = [line.count(self.separator) for line in re.split(r"\r\n?|\n", value)]
        return len(counts) > 1 and len(self.header) - 1 in (*counts[1:], sum(counts))


def read(file: InputFile, layout: Layout, on_batch: Callable[[], None]) -> ParsedFile:
    if not layout.spaced:
        with suppress(RowError, pa.ArrowInvalid, UnicodeError):
            return _collect(file, layout, _arrow_batches(file, layout), on_batch)
    return _collect(file, layout, _csv_module_batches(file, layout), on_batch)


def find_layout(
    file: InputFile, text: str, encoding: str, assigned: ColumnAssignment | None
) -> Layout:
    """Picks the header line and the separator that give the most known column names."""
    lines = text.split("\n", _LINES_ABOVE_HEADER)[:_LINES_ABOVE_HEADER]

    def as_header(number: int, separator: str) -> Layout:
        header = _cells(lines[max(number - 1, 0)], separator)
        below = (_cells(line, separator) for line in lines[number:])
        example = next(filter(any, below), [])
        columns = assigned.indices(header) if assigned else detect_columns(header, example)
        return Layout(encoding, separator, number, header, columns)

    numbers: Sequence[int] = range(1, len(lines) + 1)
    if assigned and assigned.header_line is not None:
        numbers = [min(max(assigned.header_line, 0), len(lines))]
    separators = _separator(lines) if assigned else _SEPARATORS
    layouts = (
        as_header(number, separator)
        for number in numbers
        for separator in separators
        if separator == separators[0] or separator in lines[number - 1]
    )
    best = max(layouts, key=_header_score)
    if assigned and (absent := assigned.columns.keys() - best.columns.keys()):
        raise BadFileError(str(file), f"it has no column {assigned.columns[min(absent)]!r}")
    above = [
        cells
        for line in lines[: max(best.header_line - 1, 0)]
        if any(cells := _cells(line, best.separator))
    ]
    # One known word below rows of its own width is a song called "Title".
    is_a_row = len(best.columns) == 1 and sum(len(row) == len(best.header) for row in above) > 2
    if not is_readable(best.columns) or (is_a_row and not assigned):
        cause = "no header names a column of track titles or ids, such as title or track_id"
        raise UnknownColumnsError(str(file), cause, f"line {best.header_line}")
    return _with_quoting(replace(best, above=len(above)), text)


def find_header(
    text: str, encoding: str, headings: dict[str, str], needed: set[str]
) -> Layout | None:
    """The layout of a table that has the `needed` columns, or None.

    `headings` has a pattern for each column. The first normalised heading that matches is taken.
    """
    for number, line in enumerate(text.split("\n", _LINES_ABOVE_HEADER)[:_LINES_ABOVE_HEADER], 1):
        for separator in filter(line.__contains__, _SEPARATORS):
            header = _cells(line, separator)
            columns = {
                column: index
                for index, name in reversed(list(enumerate(normalise_headings(header))))
                for column, pattern in headings.items()
                if re.fullmatch(pattern, name)
            }
            if needed <= columns.keys():
                return _with_quoting(Layout(encoding, separator, number, header, columns), text)
    return None


def layout_without_header(text: str, encoding: str, columns: Sequence[str], above: int) -> Layout:
    """For a table that has just these columns, below `above` other lines."""
    separator = _separator(text.split("\n", _LINES_ABOVE_HEADER)[:_LINES_ABOVE_HEADER])
    indices = {column: index for index, column in enumerate(columns)}
    return _with_quoting(Layout(encoding, separator, above, list(columns), indices), text)


def read_rows(
    file: InputFile, layout: Layout, on_batch: Callable[[], None]
) -> Iterator[dict[str, Any]]:
    """The known columns of each row, None where blank, and its line as "row"."""
    for batch in _csv_module_batches(file, layout):
        yield from batch.filter(~_is_header(layout)).iter_rows(named=True)
        on_batch()


def _with_quoting(layout: Layout, text: str) -> Layout:
    # Tab-separated files often quote nothing, and then `"Heroes" - Live` is a title.
    unquoted = layout.separator == "\t" and re.search(r'(?m)(?:^|\t)"[^"\t\n]+"[^"\t\r\n]', text)
    spaced = re.search(rf'[{layout.separator}] +"[^"]', text[:100_000])
    return replace(layout, quoted=not unquoted, spaced=bool(spaced))


def _is_header(layout: Layout) -> pl.Expr:
    return pl.all_horizontal(
        pl.col(column).eq_missing(layout.header[index].strip())
        for column, index in layout.columns.items()
    )


def _header_score(layout: Layout) -> tuple[int, ...]:
    """The first line that is surely a header wins, and otherwise the one with most known names."""
    columns, line = layout.columns, layout.header_line
    is_video = "track_id" in columns and is_video_id(
        normalise_headings(layout.header)[columns["track_id"]]
    )
    is_sure = is_video or {"artist", "title"} <= columns.keys()
    return is_sure, -line * is_sure, len(columns), -line


def first_rows(text: str) -> list[list[str]]:
    """The values on each line that could be the header."""
    lines = text.split("\n", _LINES_ABOVE_HEADER)[:_LINES_ABOVE_HEADER]
    separator = _separator(lines)
    return [_cells(line, separator) for line in lines]


def is_regular(lines: list[str]) -> bool:
    """Whether nearly all lines have the same number of values, and more than one."""
    lines = [re.sub(r"[,;|] ", " ", line) for line in lines]  # That is how people punctuate.
    return len(lines) > 2 and _regularity(lines, _separator(lines))[0] >= 0.9 * len(lines)


def _separator(lines: list[str]) -> str:
    return max(_SEPARATORS, key=lambda separator: _regularity(lines, separator))


def _regularity(lines: list[str], separator: str) -> tuple[int, int]:
    """How many lines have the commonest number of values above one, and that number."""
    widths = Counter(len(_cells(line, separator)) for line in lines)
    return max(((count, width) for width, count in widths.items() if width > 1), default=(0, 1))


def _cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line[:20_000]], delimiter=separator, skipinitialspace=True), [])


def _collect(
    file: InputFile, layout: Layout, batches: Batches, on_batch: Callable[[], None]
) -> ParsedFile:
    is_header = _is_header(layout)
    collector, repeats = Collector(file.stem), 0
    with closing(batches), ThreadPoolExecutor(1) as reader:
        next_batch = reader.submit(next, batches, None)
        while (batch := next_batch.result()) is not None:
            next_batch = reader.submit(next, batches, None)
            collector.add(rows := batch.filter(~is_header) if layout.header_line else batch)
            repeats += len(batch) - len(rows)
            on_batch()
    parsed = collector.finish(unordered=known_unordered(layout.columns))
    parsed.passed_over.update(
        +Counter({"lines above the header": layout.above, "repeated headers": repeats})
    )
    return clean_cells(parsed, layout.header, layout.columns)


def _arrow_batches(file: InputFile, layout: Layout) -> Batches:
    names = [str(index) for index in range(len(layout.header))]
    with file.open() as stream:
        reader = pyarrow.csv.open_csv(
            stream,
            pyarrow.csv.ReadOptions(
                use_threads=False,
                block_size=_BLOCK_BYTES,
                skip_rows=layout.header_line,
                column_names=names,
                encoding=layout.encoding,
            ),
            pyarrow.csv.ParseOptions(
                delimiter=layout.separator,
                quote_char=layout.quoted and '"',
                newlines_in_values=True,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
        known = {column: names[index] for column, index in layout.columns.items()}
        while blocks := list(islice(reader, _BLOCKS_IN_BATCH)):
            rows = pl.DataFrame(pa.Table.from_batches(blocks))
            broken = rows.filter(pl.any_horizontal(pl.all().str.contains(r"[\r\n]")))
            if any(layout.swallows_rows(value) for row in broken.rows() for value in row):
                raise RowError(0, _OPEN_QUOTE)
            batch = clean_text(rows.select(**known).with_row_index("row"))
            # The search for empty rows is slow, and most tables have a column with no gaps.
            if all(batch[column].has_nulls() for column in known):
                is_filled = pl.any_horizontal(pl.all().str.contains(r"\S"))
                batch = batch.filter(rows.select(is_filled).to_series())
            yield batch


def _csv_module_batches(file: InputFile, layout: Layout) -> Batches:
    schema = {"row": pl.Int64} | dict.fromkeys(layout.columns, pl.String)
    with file.open() as stream:
        lines = io.TextIOWrapper(stream, layout.encoding, "surrogateescape", newline="")
        rows = _rows(islice(lines, layout.header_line, None), layout)
        while batch := list(islice(rows, _LINES_IN_BATCH)):
            yield clean_text(pl.DataFrame(batch, schema, orient="row"))


def _rows(lines: Iterator[str], layout: Layout) -> Iterator[list[object]]:
    """The line number and the known columns of each row below the header."""
    width = len(layout.header)
    shortest = 1 + max(layout.columns.get(name, 0) for name in ESSENTIAL)
    records = csv.reader(
        lines,
        delimiter=layout.separator,
        skipinitialspace=True,
        quoting=csv.QUOTE_MINIMAL if layout.quoted else csv.QUOTE_NONE,
    )
    line, widths = layout.header_line + 1, range(0)
    try:
        for record in records:
            last_line = layout.header_line + records.line_num
            if last_line > line and any(map(layout.swallows_rows, record)):
                raise RowError(line, _OPEN_QUOTE)
            if "".join(record).encode().strip():
                # Blank values past the header are harmless only if every row has them. In one row
                # alone they may be what an unquoted separator pushed along.
                padded = len(record) > width
                widths = widths or range(
                    len(record) if padded else shortest, max(len(record), width) + 1
                )
                if len(record) not in widths or "".join(record[width:]).strip():
                    cause = f"the row has {len(record)} values, and the header has {width}"
                    raise RowError(line, _OPEN_QUOTE if "\n" in record[-1] else cause)
                record += [""] * width
                yield [line, *(record[index] for index in layout.columns.values())]
            line = last_line + 1
    except csv.Error as error:
        raise RowError(line, "a value is too long, or a quote is not closed") from error
    except UnicodeError as error:
        cause = f"the text is not {layout.encoding} like the rest. Name another with --encoding"
        raise RowError(line, cause) from error
