"""Limits on what a packed file may unpack to."""

import io
import zipfile
from pathlib import Path
from typing import IO, Any

from engine.errors import BadFileError

MAX_MEMBERS = 200_000
_MAX_TIMES = 200
"""Real tables shrink some twentyfold at best."""
_ALWAYS_ALLOWED = 32 << 20
SWELLS = f"it unpacks to more than {_MAX_TIMES} times its size"


def room_for(packed_bytes: int) -> int:
    return _ALWAYS_ALLOWED + _MAX_TIMES * packed_bytes


def check_method(name: str, member: zipfile.ZipInfo) -> None:
    """Python unpacks bzip2 and LZMA with no bound, whatever size is declared."""
    if member.flag_bits & 1:
        raise BadFileError(name, "it is protected by a password")
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise BadFileError(name, "it is zipped by a method other than Deflate: unpack it first")


def check_members(archive: Path, members: list[zipfile.ZipInfo]) -> None:
    """Python reads no more of a member than the size that it declares."""
    if len(members) > MAX_MEMBERS:
        raise BadFileError(str(archive), f"a zip may hold at most {MAX_MEMBERS:,} files")
    if sum(member.file_size for member in members) > room_for(archive.stat().st_size):
        raise BadFileError(str(archive), SWELLS)


class Bounded(io.RawIOBase):
    """A gzipped file declares no size that could be trusted, so it is stopped as it swells."""

    def __init__(self, unpacked: IO[bytes], name: str, room: int) -> None:
        self._unpacked, self._name, self._room = unpacked, name, room

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        content = self._unpacked.read(len(buffer))
        if self._unpacked.tell() > self._room:
            raise BadFileError(self._name, SWELLS)
        buffer[: len(content)] = content
        return len(content)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        while whence == io.SEEK_END and self.read(1 << 20):
            pass
        return self._unpacked.seek(offset, whence)
