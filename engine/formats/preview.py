"""The top of a table, for a person to say what its columns hold."""

from pathlib import Path

from engine.errors import BadFileError
from engine.formats import delimited, parquet
from engine.formats.files import decoded, find
from engine.formats.reading import faults_named, head_of


def first_rows(path: Path) -> list[list[str]]:
    """A row for each line, so that a place in the list gives a header's line."""
    match find(path):
        case [file]:
            with faults_named(file):
                head = head_of(file)
                if head.startswith(b"PAR1"):
                    return parquet.first_rows(file)
                return delimited.first_rows(decoded(file, head)[0].rstrip())
    raise BadFileError(str(path), "it holds several files, or none")
