"""Limits on unpacked sizes, which guard against decompression bombs."""

import io
import zipfile
from pathlib import Path
from typing import IO, Any

from engine.errors import BadFileError

MAX_MEMBERS = 200_000
_MAX_RATIO = 200
"""Real tables shrink some twentyfold at best."""
_ALWAYS_ALLOWED = 32 << 20
TOO_LARGE = f"it unpacks to more than {_MAX_RATIO} times its size"


def unpacked_limit(packed_bytes: int) -> int:
    return _ALWAYS_ALLOWED + _MAX_RATIO * packed_bytes


def check_zip_method(name: str, member: zipfile.ZipInfo) -> None:
    """Refuses encrypted members, and bzip2 and LZMA, which Python unpacks without a bound."""
    if member.flag_bits & 1:
        raise BadFileError(name, "it is protected by a password")
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise BadFileError(name, "it is zipped by a method other than Deflate: unpack it first")


def check_members(archive: Path, members: list[zipfile.ZipInfo]) -> None:
    """Limits the number and declared sizes of members. Python reads no more than is declared."""
    if len(members) > MAX_MEMBERS:
        raise BadFileError(str(archive), f"a zip may hold at most {MAX_MEMBERS:,} files")
    if sum(member.file_size for member in members) > unpacked_limit(archive.stat().st_size):
        raise BadFileError(str(archive), TOO_LARGE)


class LimitedReader(io.RawIOBase):
    """Raises once `max_bytes` are unpacked, since gzip declares no size that can be trusted."""

    def __init__(self, unpacked: IO[bytes], name: str, max_bytes: int) -> None:
        self._unpacked, self._name, self._max_bytes = unpacked, name, max_bytes

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        content = self._unpacked.read(len(buffer))
        if self._unpacked.tell() > self._max_bytes:
            raise BadFileError(self._name, TOO_LARGE)
        buffer[: len(content)] = content
        return len(content)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        while whence == io.SEEK_END and self.read(1 << 20):
            pass
        return self._unpacked.seek(offset, whence)
