"""Previews a file's first lines, so that the user can assign its columns or pick its encoding."""

from contextlib import suppress
from itertools import filterfalse, islice
from pathlib import Path

from engine.errors import BadFileError
from engine.formats.inputs import InputFile, find_files
from engine.formats.registry import naming_errors, read_head
from engine.formats.tables import delimited, parquet, row_groups
from engine.formats.text import ENCODINGS, RARE_ENCODINGS, decode_text, rank_codecs

_PREVIEW_LINES = 12


def first_rows(path: Path, encoding: str | None = None) -> list[list[str]]:
    """The cells of the first lines, blank ones included, so that row i is line i + 1."""
    file = _only_file(path)
    with naming_errors(file):
        head = read_head(file)
        if head.startswith(parquet.MAGIC):
            with row_groups.open_parquet(file) as table:
                return [table.schema.names, *row_groups.top_rows(table, 20)]
        return delimited.first_rows(decode_text(str(file), head, encoding, whole=False)[0].rstrip())


def lines_by_encoding(path: Path) -> dict[str, list[str]]:
    """The first lines that are not ASCII, in each codec that fits, the likeliest first."""
    file = _only_file(path)
    with naming_errors(file):
        head = read_head(file)
    previews = {}
    for codec in dict.fromkeys([*rank_codecs(head), *ENCODINGS, *RARE_ENCODINGS]):
        with suppress(BadFileError):
            lines = decode_text(str(file), head, codec, whole=False)[0].split("\n")
            non_ascii = list(islice(filterfalse(str.isascii, lines), _PREVIEW_LINES))
            previews[codec] = non_ascii or lines[:_PREVIEW_LINES]
    if not previews:
        raise BadFileError(str(file), "it is not text")
    return previews


def _only_file(path: Path) -> InputFile:
    match find_files(path):
        case [file]:
            return file
    raise BadFileError(str(path), "it holds several files, or none")
