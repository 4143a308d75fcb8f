"""Lists the playlist formats, detects a file's format by its content, and parses the file.

To add a format, write a module that declares a `base.Format`, and add a line to `FORMATS`.
"""

import gzip
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from engine.errors import BadFileError, OtherFileError, UnknownColumnsError
from engine.formats.base import Format, RowError, Writer
from engine.formats.columns import ColumnAssignment
from engine.formats.context import ParseContext, Syntax
from engine.formats.corpora import aotm, archive, mpd, nowplaying, playlist2vec
from engine.formats.players import itunes, jspf, m3u, plain, pls, rekordbox, traktor, xspf
from engine.formats.services import (
    apple_activity,
    lastfm,
    listenbrainz,
    spotify_account,
    spotify_history,
)
from engine.formats.tables import csv_table, json_rows, parquet
from engine.formats.text import is_unicode
from engine.progress import Progress, Report, ignore_progress

if TYPE_CHECKING:
    from engine.formats.collector import ParsedFile
    from engine.formats.inputs import InputFile

FORMATS = (
    parquet.FORMAT,
    aotm.FORMAT,
    nowplaying.FORMAT,
    playlist2vec.FORMAT,
    pls.FORMAT,
    m3u.FORMAT,
    apple_activity.FORMAT,
    lastfm.TABLE,
    csv_table.FORMAT,
    xspf.FORMAT,
    itunes.FORMAT,
    rekordbox.FORMAT,
    traktor.FORMAT,
    listenbrainz.LINES,  # First among JSON: the others parse the file as one document.
    archive.FORMAT,
    spotify_account.PLAYLISTS,
    mpd.FORMAT,
    jspf.FORMAT,
    spotify_account.LIBRARY,
    spotify_history.FORMAT,
    listenbrainz.LIST,
    lastfm.JSON,
    json_rows.FORMAT,
    plain.FORMAT,
)
"""Those of the syntax "bytes" are tried first, and then those of the file's, each in this order."""

_HEAD_BYTES = 4 << 20
_WRONG_JSON_VALUE = (AttributeError, TypeError, ValueError, OverflowError)


def playlist_writers() -> list[Writer]:
    return [format.writer for format in FORMATS if format.writer]


def parse_file(
    file: "InputFile",
    report: Report = ignore_progress,
    assigned: ColumnAssignment | None = None,
    encoding: str | None = None,
) -> "ParsedFile":
    """Detects the format and parses the file. With `assigned`, text is a table of those columns.

    Without `encoding` it is detected, and `UnknownEncodingError` is raised if it is ambiguous.
    """

    def on_batch() -> None:
        report(Progress(f"Reading {file.name}", file.fraction_read))

    on_batch()
    with naming_errors(file):
        context = ParseContext(file, read_head(file), on_batch, assigned, encoding)
        parsed = parse(context, _detect(context))
    if parsed.skipped and not len(parsed.entries) and not parsed.history:
        causes = "; ".join(f"{count:,} because {why}" for why, count in parsed.skipped.items())
        raise BadFileError(str(file), f"all of its entries were left out: {causes}")
    if parsed.playlists.is_empty():
        raise BadFileError(str(file), "it holds no playlists")
    return parsed


@contextmanager
def naming_errors(file: "InputFile") -> Iterator[None]:
    """Turns errors of reading and unpacking into a `BadFileError` that names the file."""
    try:
        yield
    except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile, UnicodeError) as error:
        raise BadFileError(str(file), f"it is damaged or cut short ({error!s:.200})") from error
    except RecursionError as error:
        raise BadFileError(str(file), "its values are nested too deeply") from error
    except (OSError, NotImplementedError) as error:
        raise BadFileError(str(file), getattr(error, "strerror", None) or str(error)) from error


def read_head(file: "InputFile") -> bytes:
    """The start of the file, ending on a whole character."""
    with file.open() as stream:
        head = stream.read(_HEAD_BYTES) + stream.readline(_HEAD_BYTES)
        return head + stream.read(len(head) % 2 if head.startswith(b"\xff\xfe") else 0)


def _detect(context: ParseContext) -> Format:
    def formats_of(syntax: Syntax) -> list[Format]:
        return [f for f in FORMATS if f.syntax == syntax and not (f.is_corpus and context.assigned)]

    def first_match(syntax: Syntax) -> Format | None:
        return next((format for format in formats_of(syntax) if format.recognises(context)), None)

    if not context.head.strip(b" \t\r\n\0\xef\xbb\xbf\xff\xfe"):
        raise context.error("it is empty")
    if context.head.startswith(b"PK\x03\x04"):
        cause = "it is a spreadsheet, or a damaged or nested zip: save or unpack it as CSV"
        raise context.error(cause)
    if format := first_match("bytes") or first_match(context.text_syntax):
        return format
    if context.text_syntax == "xml":
        *names, last = (format.name for format in formats_of("xml"))
        raise OtherFileError(str(context.file), f"this XML is not {', '.join(names)} or {last}")
    if context.text_syntax == "json":
        raise OtherFileError(str(context.file), "this JSON holds no playlists in a known layout")
    assert isinstance(context.table_layout, UnknownColumnsError)
    raise context.table_layout


def parse(context: ParseContext, format: Format) -> "ParsedFile":
    """Runs the format's reader, and adds to its errors where in the file they are."""
    try:
        parsed = format.read(context) or context.builder.finish()
    except RowError as error:
        raise context.error(str(error), f"{format.row_name} {error.row}") from error
    except _WRONG_JSON_VALUE as error:
        if format.syntax != "json":
            raise
        cause = "a value is not of the kind that this format has there"
        where = f"playlist {max(len(context.builder), 1)}"
        raise context.error(cause, where if format.row_name == "playlist" else None) from error
    encoding = None if is_unicode(context.codec) else context.codec
    return replace(parsed, encoding=encoding, public=parsed.public or format.is_corpus)
