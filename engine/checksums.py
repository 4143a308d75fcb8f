"""Detects damage in a folder of files that are written once, without reading gigabytes each time.

`checksums.json` holds each file's size, modification time, CRC-32, and the CRC-32 of a sample of
its blocks. Opening reads only the sample, unless the file has been written to or copied since.
"""

import json
import os
import time
import uuid
import zlib
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

FILE_NAME = "checksums.json"

_WHOLE_UP_TO = 1 << 18
"""A file of up to so many bytes is its own sample."""
_BLOCKS, _BLOCK_BYTES = 9, 4096
_SCRUB_SECONDS = 7 * 24 * 3600


class ChecksumError(ValueError):
    """A file is missing, or is not as it was written."""


@dataclass(frozen=True)
class _Entry:
    size: int
    modified: int
    crc: int
    sample_crc: int


def record(folder: Path) -> None:
    """Saves the checksums of all files in the folder and below it."""
    entries = {}
    for file in sorted(folder.rglob("*")):
        if file.is_file() and not file.name.startswith(FILE_NAME):
            status = file.stat()
            entries[file.relative_to(folder).as_posix()] = _Entry(
                status.st_size, status.st_mtime_ns, _crc(file), _sample_crc(file, status.st_size)
            )
    _save(folder, entries)


def verify(folder: Path, *, detailed: bool = False) -> None:
    """Raises `ChecksumError` for damage. A folder without checksums, as 0.2.0 made, passes."""
    entries, touched = _load(folder), {}
    for name, entry in entries.items():
        file = folder / name
        try:
            status = file.stat()
        except FileNotFoundError:
            raise ChecksumError(f"{folder.name}/{name} is missing") from None
        size, modified = status.st_size, status.st_mtime_ns
        is_intact = size == entry.size and _sample_crc(file, size) == entry.sample_crc
        if is_intact and size > _WHOLE_UP_TO and (detailed or modified != entry.modified):
            is_intact = _crc(file) == entry.crc
            touched[name] = replace(entry, modified=modified)
        if not is_intact:
            raise ChecksumError(f"{folder.name}/{name} has changed since it was written")
    if touched:
        with suppress(OSError):
            _save(folder, entries | touched)


def scrub(folder: Path) -> None:
    """Checks every byte, at most once a week, for damage that `verify` cannot see (bit rot).

    What it finds makes every later `verify` fail. A folder without checksums gets them.
    """
    with suppress(OSError, ChecksumError):
        if not os.access(folder, os.W_OK):
            return
        if not (folder / FILE_NAME).exists():
            record(folder)
        elif time.time() > (folder / FILE_NAME).stat().st_mtime + _SCRUB_SECONDS:
            entries = _load(folder)
            for name, entry in entries.items():
                if _crc(folder / name) != entry.crc:
                    entries[name] = replace(entry, modified=-1)
            _save(folder, entries)


def _crc(file: Path) -> int:
    crc = 0
    with file.open("rb") as stream:
        while block := stream.read(1 << 20):
            crc = zlib.crc32(block, crc)
    return crc


def _sample_crc(file: Path, size: int) -> int:
    if size <= _WHOLE_UP_TO:
        return _crc(file)
    crc = 0
    with file.open("rb", buffering=0) as stream:
        for number in range(_BLOCKS):
            stream.seek(number * (size - _BLOCK_BYTES) // (_BLOCKS - 1))
            crc = zlib.crc32(stream.read(_BLOCK_BYTES), crc)
    return crc


def _load(folder: Path) -> dict[str, _Entry]:
    try:
        stored = json.loads((folder / FILE_NAME).read_bytes())
        return {name: _Entry(**entry) for name, entry in stored.items()}
    except FileNotFoundError:
        return {}
    except (ValueError, TypeError, AttributeError) as error:
        raise ChecksumError(f"{folder.name}/{FILE_NAME} cannot be read") from error


def _save(folder: Path, entries: dict[str, _Entry]) -> None:
    # Several processes may be opening the folder, so each writes under a name of its own.
    partial = folder / f"{FILE_NAME}.{uuid.uuid4().hex}"
    try:
        with partial.open("w", encoding="utf-8") as stream:
            json.dump({name: asdict(entry) for name, entry in entries.items()}, stream)
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(folder / FILE_NAME)
    finally:
        partial.unlink(missing_ok=True)
