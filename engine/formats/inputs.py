"""Finds the files behind the paths that the user gives: plain, gzipped, in folders or in zips."""

import gzip
import io
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path, PurePath
from typing import IO, ClassVar, cast

from engine.errors import BadFileError
from engine.formats.registry import FORMATS
from engine.formats.unpacking import LimitedReader, check_members, check_zip_method, unpacked_limit

SUFFIXES = (*dict.fromkeys(s for format in FORMATS for s in format.suffixes), ".gz", ".zip")
"""In folders and zips, only these are opened. A file that is named directly always is."""
HIDDEN_FOLDER = re.compile(r"\.[^\W\d]")
"""A folder such as .Trash, and not "...And Justice for All"."""
_UNSUPPORTED = (".xlsx", ".xls", ".ods", ".wpl", ".zpl", ".asx")
"""Opened too, so that the report says why they were not imported."""


@dataclass
class InputFile:
    """A file on disk or in a zip."""

    is_pasted: ClassVar[bool] = False
    path: Path
    size: int
    member: str | None = None
    """The name inside the zip at `path`."""
    discovered: bool = False
    """Found in a folder or zip, not named by the user."""
    saved: int | None = 0
    """When it was last changed, in seconds since 1970."""
    _archive: zipfile.ZipFile | None = None
    """Shared by a zip's members, and closed with the last of them."""
    _entry: zipfile.ZipInfo | None = None
    """Two members may have one name."""
    _raw: IO[bytes] | None = None
    _error: BadFileError | None = None
    """Why a zip in a folder is bad. `open` raises it, so the folder's other files are found."""

    def __str__(self) -> str:
        whole = self.path / self.member.lstrip("/") if self.member else self.path
        # A name in an old encoding reaches Python as text that cannot be stored.
        return str(whole).encode(errors="replace").decode()

    @property
    def name(self) -> str:
        return PurePath(str(self)).name

    @property
    def stem(self) -> str:
        """A name for its playlist, without the marks that browsers and YouTube add."""
        stem = PurePath(re.sub(r"(?i)\.gz$", "", self.name)).stem
        return unicodedata.normalize("NFC", re.sub(r"(?<=\S)(?:-videos| ?\(\d\d?\))$", "", stem))

    @property
    def folder(self) -> Path | None:
        """Where the relative paths in it start. None inside a zip."""
        return None if self.member else self.path.absolute().parent

    @property
    def location(self) -> str:
        """The same text however the path was written."""
        return str(InputFile(self.path.resolve(), self.size, self.member))

    @property
    def max_bytes(self) -> int:
        """The most bytes that it may unpack to."""
        if self._entry:
            return unpacked_limit(min(self._entry.compress_size, self.path.stat().st_size))
        return unpacked_limit(self.size)

    @property
    def fraction_read(self) -> float:
        if self._raw is None:
            return 0.0
        return 1.0 if self._raw.closed else min(1.0, self._raw.tell() / max(self.size, 1))

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The content, unpacked."""
        if self._error:
            raise self._error
        with ExitStack() as stack:
            if self._archive and self._entry:
                check_zip_method(str(self), self._entry)
                raw = stack.enter_context(self._archive.open(self._entry))
            else:
                raw = stack.enter_context(self.path.open("rb"))
            self._raw = raw
            is_gzip = raw.read(2) == b"\x1f\x8b"
            raw.seek(0)
            if is_gzip:
                unpacked = cast(IO[bytes], stack.enter_context(gzip.open(raw)))
                raw = io.BufferedReader(LimitedReader(unpacked, str(self), self.max_bytes), 1 << 18)
            yield raw


@dataclass
class Pasted(InputFile):
    """Text that is in no file."""

    is_pasted = True
    content: bytes = b""
    title: str = ""

    @classmethod
    def of(cls, content: bytes, title: str) -> "Pasted":
        return cls(Path(), len(content), saved=None, content=content, title=title)

    def __str__(self) -> str:
        return self.title.encode(errors="replace").decode()

    @property
    def name(self) -> str:
        return str(self)

    @property
    def stem(self) -> str:
        return str(self)

    @property
    def folder(self) -> None:
        return None

    @property
    def location(self) -> str:
        """Another text under the same name is another source, and replaces nothing."""
        return f"pasted:{zlib.crc32(self.content):x}"

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        yield io.BytesIO(self.content)


def find_files(path: Path) -> list[InputFile]:
    """The file at `path`, or the playlist files in the folder or zip there."""
    if path.is_dir():
        inside = (p for p in sorted(path.rglob("*")) if _wanted(p.relative_to(path)))
        return [file for p in inside if p.is_file() for file in _discover(p)]
    if not path.is_file():
        # A report names a file inside a zip this way.
        archive = next(filter(Path.is_file, path.parents), None)
        members = _files_at(archive, discovered=False) if archive else []
        if named := [file for file in members if str(file) == str(path)]:
            return [replace(named[0], discovered=False)]
        raise BadFileError(str(path), "there is no such file or folder")
    return _files_at(path, discovered=False)


def _discover(path: Path) -> list[InputFile]:
    try:
        return _files_at(path, discovered=True)
    except BadFileError as error:
        return [InputFile(path, 0, discovered=True, _error=error)]


def _files_at(path: Path, *, discovered: bool) -> list[InputFile]:
    may_be_zip = not discovered or path.suffix.lower() == ".zip"
    try:
        archive = zipfile.ZipFile(path) if may_be_zip and zipfile.is_zipfile(path) else None
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError) as error:
        raise BadFileError(str(path), f"the zip is damaged ({error})") from error
    # An office document is a zip too.
    if archive and {"[Content_Types].xml", "mimetype"}.isdisjoint(archive.namelist()):
        wanted = [m for m in archive.infolist() if _wanted(PurePath(m.filename)) and not m.is_dir()]
        check_members(path, wanted)
        return [
            InputFile(path, m.file_size, m.filename, True, _mtime(m), archive, m) for m in wanted
        ]
    stat = path.stat()
    return [InputFile(path, stat.st_size, None, discovered, int(stat.st_mtime))]


def _mtime(member: zipfile.ZipInfo) -> int:
    with suppress(ValueError):
        return int(datetime(*member.date_time).timestamp())
    return 0


def _wanted(path: PurePath) -> bool:
    # ".38 Special.csv" is a playlist, and "._Mix.csv" is what macOS leaves beside one.
    in_hidden = any(HIDDEN_FOLDER.match(part) for part in path.parts[:-1])
    is_known = path.suffix.lower() in SUFFIXES + _UNSUPPORTED
    return is_known and not in_hidden and not path.name.startswith(("._", "~$"))
