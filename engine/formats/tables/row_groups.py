"""Reads a Parquet file in batches with Arrow, within a limit on its unpacked size.

Dictionary and delta encodings let a few bytes stand for a long text in millions of rows. No value
is longer than its column chunk, so a small enough batch is always safe. If that would be too small,
or a row may be a long list, columns are read dictionary-encoded and measured before decoding.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from typing import IO, Any

import polars as pl
import pyarrow as pa
import pyarrow.compute
from pyarrow.parquet import ParquetFile
from pyarrow.types import is_dictionary

from engine.errors import BadFileError
from engine.formats.collector import BLANKS
from engine.formats.inputs import InputFile
from engine.formats.unpacking import TOO_LARGE

_BATCH_ROWS = 1_000_000
_BATCH_BYTES = 256 << 20
_FEW_ROWS = 250
_MANY_ROWS = 10_000
"""From here on, threads gain more than they cost."""
_VALUE_BYTES = 8
"""What even a null takes, once it is read."""
_COMPACT_ENCODINGS = frozenset(("PLAIN_DICTIONARY", "RLE_DICTIONARY", "DELTA_BYTE_ARRAY"))


class RowGroups:
    def __init__(self, file: InputFile, stream: IO[bytes]) -> None:
        self._file, self._stream = file, stream
        self._whole = ParquetFile(stream, pre_buffer=False)
        self._footer, self._paths = self._whole.metadata, self._whole.reader.column_paths
        self.schema: pa.Schema = self._whole.schema_arrow
        self.length: int = self._footer.num_rows
        if len(set(self.schema.names)) < len(self.schema):
            raise BadFileError(str(file), "two of its columns have the same name")

    def batches(self, indices: Collection[int], first: int = 0) -> Iterator[dict[int, pa.Array]]:
        """Batches of those columns, by index: of all rows, or only of the `first` few."""
        names = {index: self.schema.field(index).name for index in indices}
        pending, rows, size = [], 0, 0
        for part in chain(self._parts(set(names.values()), first), [None]):
            if part:
                pending.append(part)
                rows, size = rows + len(part), size + part.get_total_buffer_size()
            if pending and (part is None or rows >= (first or _BATCH_ROWS) or size > _BATCH_BYTES):
                batch = pa.concat_batches(pending)[: first or None]
                # polars does not validate Arrow's arrays, and crashes on text that is not UTF-8.
                batch.validate(full=True)
                pending, rows, size = [], 0, 0
                yield {index: batch[name] for index, name in names.items()}
                if first:
                    return

    def _parts(self, names: set[str], first: int) -> Iterator[pa.RecordBatch]:
        leaves = [leaf for leaf, path in enumerate(self._paths) if path[0] in names]
        groups = [*range(self._footer.num_row_groups if leaves else 0)]
        chunks = [self._chunks(group, leaves) for group in groups]
        max_bytes = self._file.max_bytes
        declared = sum(self._declared(*c, first) for group in chunks for c in group.items())
        self._check_size(declared, max_bytes)

        def safe_rows(encoded: Collection[int]) -> int:
            longest = max((_max_row_bytes(group, encoded) for group in chunks), default=0)
            return min(first or _BATCH_ROWS, max(max_bytes // max(longest, 1), 1))

        kinds = [field.type for field in self.schema if field.name in names]
        keep = safe_rows(()) < _FEW_ROWS or any(is_list(k) or is_dictionary(k) for k in kinds)
        encoded = {leaf for leaf in leaves if keep and self._can_keep_dictionary(leaf, chunks)}
        table = ParquetFile(
            self._stream, metadata=self._footer, read_dictionary=encoded, pre_buffer=False
        )
        rows = safe_rows(encoded)
        # A batch cannot have two row groups' dictionaries.
        for span in [[group] for group in groups] if keep else [groups]:
            for part in table.reader.iter_batches(rows, span, leaves, rows >= _MANY_ROWS):
                if keep:
                    part.validate(full=True)
                size = sum(map(_size, part.columns)) if keep else part.get_total_buffer_size()
                self._check_size(size, max_bytes)
                max_bytes -= size
                if keep:
                    part = pa.record_batch([*map(_decoded, part.columns)], part.schema.names)
                yield part

    def _chunks(self, group: int, leaves: list[int]) -> dict[int, Any]:
        # pyarrow aborts the process if asked about a damaged chunk, but reading no rows raises.
        next(self._whole.reader.iter_batches(0, [group], leaves, use_threads=False), None)
        return {leaf: self._footer.row_group(group).column(leaf) for leaf in leaves}

    def _declared(self, leaf: int, chunk: Any, first: int) -> int:
        column = self._footer.schema.column(leaf)
        values = chunk.num_values if column.max_repetition_level or not first else 1
        return max(chunk.total_uncompressed_size, max(column.length, _VALUE_BYTES) * values, 0)

    def _can_keep_dictionary(self, leaf: int, chunks: list[dict[int, Any]]) -> bool:
        """Arrow keeps no dictionary for an extension type, or in a delta encoding."""
        field = self.schema.field(self._paths[leaf][0])
        encodings = " ".join({each for group in chunks for each in group[leaf].encodings})
        is_usual = "DELTA" not in encodings and not isinstance(field.type, pa.BaseExtensionType)
        return is_usual and "DICTIONARY" in encodings

    def _check_size(self, size: int, max_bytes: int) -> None:
        if size > max_bytes:
            raise BadFileError(str(self._file), TOO_LARGE)


@contextmanager
def open_parquet(file: InputFile) -> Iterator[RowGroups]:
    with file.open() as stream:
        try:
            yield RowGroups(file, stream)
        except (pa.ArrowException, OSError, UnicodeError, pl.exceptions.PolarsError) as error:
            message = str(error).partition("\n")[0]
            cause = f"it cannot be read as a Parquet table ({message:.200})"
            raise BadFileError(str(file), cause) from error


def is_list(kind: pa.DataType) -> bool:
    return isinstance(kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType) and (
        not pa.types.is_map(kind)
    )


def _max_row_bytes(chunks: dict[int, Any], encoded: Collection[int]) -> int:
    """An upper bound on the decoded size of one row."""
    return sum(
        chunk.total_uncompressed_size
        for leaf, chunk in chunks.items()
        if chunk.physical_type == "BYTE_ARRAY"
        and leaf not in encoded
        and not _COMPACT_ENCODINGS.isdisjoint(chunk.encodings)
    )


def _size(values: pa.Array) -> int:
    """In bytes, once dictionaries are decoded."""
    if is_list(values.type):
        return _size(values.flatten())
    if is_dictionary(values.type):
        lengths = pyarrow.compute.binary_length(values.dictionary).take(values.indices)
        return lengths.sum(min_count=0).as_py()
    return values.nbytes


def _decoded(values: pa.Array) -> pa.Array:
    if is_list(values.type) and is_dictionary(values.type.value_type):
        return values.cast(pa.large_list(values.type.value_type.value_type))
    return values.dictionary_decode() if is_dictionary(values.type) else values


def top_rows(table: RowGroups, count: int) -> list[list[str]]:
    """The first rows as text. A value that is no text, such as a cover's picture, is blank."""
    flat = {i for i, kind in enumerate(table.schema.types) if is_flat(kind, lists_too=True)}
    batch = next(table.batches(flat, count), {})
    rows = [[""] * len(table.schema) for _ in next(iter(batch.values()), ())]
    for index, values in batch.items():
        with suppress(pa.ArrowException):
            for row, text in zip(rows, as_text(values), strict=True):
                row[index] = text or ""
    return rows


def is_flat(kind: pa.DataType, *, lists_too: bool) -> bool:
    return not pa.types.is_nested(kind.value_type if lists_too and is_list(kind) else kind)


def as_text(values: pa.Array) -> pl.Series:
    """Trimmed strings. Arrow converts most types, since polars panics on some."""
    if is_list(values.type):
        texts = pl.Series(values.cast(pa.large_list(pa.large_string())))
        return texts.list.join("; ").str.strip_chars(BLANKS)
    if pa.types.is_floating(values.type):
        # pandas saves whole numbers as floats when one is missing: the id 7.0 is the id 7.
        return pl.Series(values).fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if pa.types.is_integer(values.type):
        return pl.Series(values).cast(pl.String)
    return pl.Series(pyarrow.compute.utf8_trim(values.cast(pa.large_string()), BLANKS))
