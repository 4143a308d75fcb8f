"""Reads a playlist file of any known format, which its content gives away."""

import gzip
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from engine.errors import BadFileError, UnknownColumnsError
from engine.formats import documents
from engine.formats.collector import ParsedFile
from engine.formats.columns import Assignment
from engine.formats.corpora import aotm, nowplaying, playlist2vec
from engine.formats.inputs import InputFile, Pasted
from engine.formats.players import m3u, plain, pls
from engine.formats.tables import delimited, parquet
from engine.formats.text import decode, is_unicode
from engine.progress import Progress, Report, ignore

_HEAD_BYTES = 4 << 20
_TELLING_LINES = 200
_XML = re.compile(r"(?i)\s*<(?:[?!]|(?:\w+:)?[a-z_]+(?:\s+[\w:]+=|\s*/?>\s*(?:<|$)))")
_JSON = re.compile(r'\s*(?://.*+\s*)?(?:\{\s*["}]|\[\s*[\[{"\]])')


def read(
    file: InputFile,
    report: Report = ignore,
    assigned: Assignment | None = None,
    encoding: str | None = None,
) -> ParsedFile:
    """With `assigned`, a text file is read as a table with those columns.

    Without `encoding` it is detected, and `UnknownEncodingError` says that it cannot be told.
    """

    def on_batch() -> None:
        report(Progress(f"Reading {file.name}", file.share_read))

    on_batch()
    with faults_named(file):
        found = _read(file, on_batch, assigned, encoding)
    if found.skipped and not len(found.entries):
        causes = "; ".join(f"{count:,} because {why}" for why, count in found.skipped.items())
        raise BadFileError(str(file), f"all of its entries were left out: {causes}")
    if found.playlists.is_empty():
        raise BadFileError(str(file), "it holds no playlists")
    return found


@contextmanager
def faults_named(file: InputFile) -> Iterator[None]:
    try:
        yield
    except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile, UnicodeError) as error:
        raise BadFileError(str(file), f"it is damaged or cut short ({error!s:.200})") from error
    except RecursionError as error:
        raise BadFileError(str(file), "its values are nested too deeply") from error
    except (OSError, NotImplementedError) as error:
        raise BadFileError(str(file), getattr(error, "strerror", None) or str(error)) from error


def head_of(file: InputFile) -> bytes:
    """The start of the file, ending on a whole character."""
    with file.open() as stream:
        head = stream.read(_HEAD_BYTES) + stream.readline(_HEAD_BYTES)
        return head + stream.read(len(head) % 2 if head.startswith(b"\xff\xfe") else 0)


def _read(
    file: InputFile, on_batch: Callable[[], None], assigned: Assignment | None, encoding: str | None
) -> ParsedFile:
    head = head_of(file)
    if not head.strip(b" \t\r\n\0\xef\xbb\xbf\xff\xfe"):
        raise BadFileError(str(file), "it is empty")
    if head.startswith(b"PK\x03\x04"):
        cause = "it is a spreadsheet, or a damaged or nested zip: save or unpack it as CSV"
        raise BadFileError(str(file), cause)
    if head.startswith(b"PAR1"):
        return parquet.read(file, on_batch, assigned)
    for corpus in () if assigned else (aotm, nowplaying, playlist2vec):
        if corpus.recognises(head):
            return replace(corpus.read(file, on_batch), public=True)
    found, codec = _read_text(file, head, on_batch, assigned, encoding)
    return found if is_unicode(codec) else replace(found, encoding=codec)


def _read_text(
    file: InputFile,
    head: bytes,
    on_batch: Callable[[], None],
    assigned: Assignment | None,
    encoding: str | None,
) -> tuple[ParsedFile, str]:
    text, codec = decode(str(file), head, encoding, whole=False)
    if not head.isascii():
        encoding = codec  # The rest of a document need not be examined.
    lines = list(filter(None, map(str.strip, text[:200_000].split("\n"))))[:_TELLING_LINES]
    if _XML.match(text):
        return documents.read(file, documents.read_xml, encoding)
    if _JSON.match(text):
        return documents.read(file, documents.read_json, encoding)
    if pls.recognises(lines):
        return documents.read(file, pls.read, encoding)
    if m3u.is_marked(lines):
        return documents.read(file, m3u.read, encoding)
    is_list = not assigned and plain.recognises(lines) and not delimited.is_regular(lines)
    try:
        layout = delimited.find_layout(file, text, codec, assigned)
    except UnknownColumnsError:
        if m3u.lists_files(lines):
            return documents.read(file, m3u.read, encoding)
        if isinstance(file, Pasted) and all(line.count("\t") == 1 for line in lines):
            return documents.read(file, plain.read, encoding)
        if not is_list:
            raise
    else:
        # A word such as "Song" may as well stand in a typed list.
        if len(layout.columns) > 1 or not is_list:
            return delimited.read(file, layout, on_batch), codec
    return documents.read(file, plain.read, encoding)
