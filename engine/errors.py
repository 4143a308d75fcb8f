"""Errors whose message is meant for the person using the app."""

import errno
import re
import sqlite3


class PlayscapeError(Exception):
    """Something a person can put right. The message is one line and names the cause."""


class BadFileError(PlayscapeError):
    """A file that cannot be read as playlists."""

    def __init__(self, file: str, cause: str, where: str | None = None) -> None:
        super().__init__(f"{file}, {where}: {cause}" if where else f"{file}: {cause}")


class OtherFileError(BadFileError):
    """A file that holds something else, like most of those in an account download."""


class UnknownColumnsError(BadFileError):
    """A table that can be read once a person says what its columns hold."""


class UnknownEncodingError(BadFileError):
    """Text that can be read once a person names its encoding."""

    def __init__(
        self, file: str, candidates: list[str], cause: str = "its encoding cannot be told"
    ) -> None:
        advice = f"Import it with --encoding ({' or '.join(candidates)}), or save it as UTF-8"
        super().__init__(file, f"{cause}. {advice}")
        self.candidates = candidates
        """Codecs, the likeliest first."""


EXPECTED_ERRORS = (PlayscapeError, OSError, sqlite3.DatabaseError, MemoryError)

_DISK_FULL = "The disk is full. Free some space and try again."
_ON_A_COPY = "Put that right, or work on a copy."
_SQLITE_MESSAGES = {
    sqlite3.SQLITE_BUSY: "Another import is running. Try again when it has ended.",
    sqlite3.SQLITE_FULL: _DISK_FULL,
    sqlite3.SQLITE_IOERR: "The library's disk failed or is full. Free some space and try again.",
    sqlite3.SQLITE_READONLY: f"The library is read-only, or its disk is full. {_ON_A_COPY}",
    sqlite3.SQLITE_CORRUPT: "The library's file is damaged. Restore its folder from a backup.",
}


def describe_error(error: BaseException) -> str:
    """One line that names the cause and, where that is known, says what to do."""
    if isinstance(error, sqlite3.Error):
        kind = getattr(error, "sqlite_errorcode", 0) & 0xFF
        return _SQLITE_MESSAGES.get(kind, f"Cannot use the library: {error}")
    if isinstance(error, MemoryError):
        return "The computer ran out of memory. Close other programs and try again."
    if isinstance(error, OSError):
        # polars gives the number only in its text, and numpy reports a short write with none.
        match = re.search(r"os error (\d+)", str(error))
        number = int(match[1]) if match else error.errno
        if number in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) or "requested and" in str(error):
            return _DISK_FULL
        if number in (errno.EACCES, errno.EROFS):
            return f"{error.filename or 'The folder'} is read-only or locked. {_ON_A_COPY}"
    return str(error) or type(error).__name__
