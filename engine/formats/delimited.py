"""CSV and TSV long tables: one row for each entry of a playlist."""

import csv
import io
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import charset_normalizer
import polars as pl
import pyarrow as pa
import pyarrow.csv

from engine.errors import BadFileError
from engine.formats.collector import Collector, Playlists, RowError, refuse
from engine.formats.columns import identifies_tracks, known_unordered, recognise
from engine.formats.files import InputFile

_SEPARATORS = ",\t;|"
_LINES_ABOVE_HEADER = 50
_BLOCK_BYTES = 4 << 20
_BATCH_ROWS = 1_000_000


@dataclass(frozen=True)
class _Layout:
    encoding: str
    separator: str
    header_line: int
    header: list[str]
    columns: dict[str, int]


def read(file: InputFile, head: bytes, on_batch: Callable[[], None]) -> Playlists:
    layout = _find_layout(file, head)
    collector = Collector(file.stem)
    repeats_header = pl.all_horizontal(
        pl.col(column).eq_missing(layout.header[place].strip())
        for column, place in layout.columns.items()
    )
    # A quote that is never closed swallows the rows after it, up to the next quote.
    separator = f"[{layout.separator}]"
    swallowed_row = rf"[\r\n](?:[^\r\n]*?{separator}){{{min(len(layout.header) - 1, 2)}}}"
    swallowed_row += rf"|{separator}[^\r\n]*[\r\n][^\r\n]*{separator}"
    swallows = pl.any_horizontal(pl.exclude("row").str.contains(swallowed_row))
    try:
        for batch in _batches(file, layout):
            rows = collector.numbered(batch).filter(~repeats_header)
            refuse(rows, swallows, "a quote opens here and is not closed")
            collector.add(rows)
            on_batch()
    except (RowError, pa.ArrowInvalid, UnicodeError) as error:
        raise _locate(file, layout, error) from error
    return collector.finish(unordered=known_unordered(layout.columns))


def _find_layout(file: InputFile, head: bytes) -> _Layout:
    """The header is the line, near the top, that has the most known column names."""
    text = charset_normalizer.from_bytes(
        head, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0
    ).best()
    if text is None or "\0" in str(text)[:1000]:
        raise BadFileError(str(file), "it is not text in UTF-8, UTF-16 or Windows-1252")
    lines = itertools.islice(io.StringIO(str(text), newline=None), _LINES_ABOVE_HEADER)
    layouts = [
        _Layout(text.encoding, separator, number, header, recognise(header))
        for number, line in enumerate(lines, start=1)
        for separator in _SEPARATORS
        for header in csv.reader([line[:20_000]], delimiter=separator, skipinitialspace=True)
    ]
    best = max(layouts, key=lambda layout: (len(layout.columns), -layout.header_line), default=None)
    if best is None or not identifies_tracks(best.columns):
        raise BadFileError(
            str(file),
            "no header names a column of track titles or ids, such as title or track_id",
            f"line {best.header_line if best else 1}",
        )
    return best


def _batches(file: InputFile, layout: _Layout) -> Iterator[pl.DataFrame]:
    names = [str(place) for place in range(len(layout.header))]
    wanted = [names[place] for place in layout.columns.values()]
    with file.open() as stream:
        reader = pyarrow.csv.open_csv(
            stream,
            pyarrow.csv.ReadOptions(
                use_threads=False,
                block_size=_BLOCK_BYTES,
                skip_rows=layout.header_line - 1,
                column_names=names,
                encoding=layout.encoding,
            ),
            pyarrow.csv.ParseOptions(
                delimiter=layout.separator,
                newlines_in_values=True,
                invalid_row_handler=lambda row: (
                    "error" if row.text.strip(' "\x1a,;|\t') else "skip"
                ),
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(wanted, pa.string()), include_columns=wanted
            ),
        )
        blocks = []
        for block in reader:
            blocks.append(block.rename_columns(list(layout.columns)))
            if sum(map(len, blocks)) >= _BATCH_ROWS:
                yield pl.DataFrame(pa.Table.from_batches(blocks))
                blocks = []
        if blocks:
            yield pl.DataFrame(pa.Table.from_batches(blocks))


def _locate(file: InputFile, layout: _Layout, error: Exception) -> BadFileError:
    """Reads the file again, slowly, to find the line of a fault. Arrow counts only rows."""
    width, row = len(layout.header), -1
    with file.open() as stream:
        lines = io.TextIOWrapper(stream, layout.encoding, "surrogateescape", newline="")
        below = itertools.islice(lines, layout.header_line - 1, None)
        records = csv.reader(below, delimiter=layout.separator)
        while True:
            where = f"line {layout.header_line + records.line_num}"
            try:
                record = next(records)
                "".join(record).encode()
            except StopIteration:
                return BadFileError(str(file), str(error).splitlines()[0])
            except csv.Error:
                return BadFileError(str(file), "a value is too long, or a quote is open", where)
            except UnicodeError:
                return BadFileError(str(file), f"the text is not {layout.encoding}", where)
            if len(record) == width:
                row += 1
                if isinstance(error, RowError) and row == error.row:
                    return BadFileError(str(file), str(error), where)
            elif "".join(record).strip():
                cause = f"the row has {len(record)} values, and the header has {width}"
                if any("\n" in value for value in record):
                    cause = "a quote opens here and is not closed"
                return BadFileError(str(file), cause, where)
