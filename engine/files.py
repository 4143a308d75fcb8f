"""Atomic writes: a file is replaced whole, or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from engine.errors import PlayscapeError, describe_error


def partial_of(file: Path) -> Path:
    """The temporary file that `replacing` writes."""
    return file.with_name(f".{file.name[-100:]}.partial")


@contextmanager
def replacing(file: Path) -> Iterator[IO[bytes]]:
    """Writes a temporary file and renames it over `file`, so a failure leaves the old one whole."""
    partial = partial_of(file)
    try:
        with partial.open("wb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(file)
    except OSError as error:
        raise PlayscapeError(f"Cannot write {file}. {describe_error(error)}") from error
    finally:
        with suppress(OSError):
            partial.unlink()
