"""Reads a playlist file of any known format, which its content gives away."""

import gzip
import re
import zipfile
import zlib

from engine.errors import BadFileError
from engine.formats import delimited, mpd, parquet
from engine.formats.collector import Playlists
from engine.formats.files import InputFile
from engine.progress import Progress, Report, ignore

_HEAD_BYTES = 4 << 20
_OTHER_PLAYLIST = re.compile(rb"(?i)(?:\xef\xbb\xbf)?\s*(?:<[?!a-z]|#EXTM3U|\[playlist\])")
_JSON = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\{\s*["}]|\[\s*[\[{"\]])')


def read(file: InputFile, report: Report = ignore) -> Playlists:
    def on_batch() -> None:
        report(Progress(f"Reading {file.name}", file.share_read))

    on_batch()
    try:
        head = _head(file)
        if not head.strip():
            raise BadFileError(str(file), "it is empty")
        if head.startswith(b"PK\x03\x04"):
            cause = "it is a spreadsheet, or a damaged or nested zip: save or unpack it as CSV"
            raise BadFileError(str(file), cause)
        if _OTHER_PLAYLIST.match(head):
            raise BadFileError(str(file), "Playscape reads tables, and this is XML, M3U or PLS")
        if head.startswith(b"PAR1"):
            found = parquet.read(file, on_batch)
        elif _JSON.match(head):
            found = mpd.read(file)
        else:
            found = delimited.read(file, head, on_batch)
    except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile) as error:
        raise BadFileError(str(file), f"it is damaged or cut short ({error})") from error
    except (OSError, NotImplementedError) as error:
        raise BadFileError(str(file), getattr(error, "strerror", None) or str(error)) from error
    if found.playlists.is_empty():
        raise BadFileError(str(file), "it holds no playlists")
    return found


def _head(file: InputFile) -> bytes:
    """The start of the file, ending on a whole character."""
    with file.open() as stream:
        head = stream.read(_HEAD_BYTES) + stream.readline(_HEAD_BYTES)
        return head + stream.read(len(head) % 2 if head.startswith(b"\xff\xfe") else 0)
