"""Playlist2vec: the MySQL dump of the thesis's corpus, read without MySQL.

Each line of the dump inserts thousands of rows into one of six tables. With one row to a line they
are CSV, which Arrow reads quickly. The hundred million entries go to the collector as bare ids, and
names are joined on afterwards, once for each track. Until then the other tables hold their ids as
64-bit hashes.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import IO, TYPE_CHECKING

from engine.formats.base import Format, RowError
from engine.formats.context import ParseContext

if TYPE_CHECKING:
    import polars as pl

    from engine.formats.collector import ParsedFile

MAX_LINE_BYTES = 64 << 20

_BATCH_BYTES = 64 << 20
_ENTRIES = "track_playlist1"
# Each table's columns under our names, in the dump's order. Those that are not read are None.
_TABLES = {
    "album": ("album_key", "album", None),
    "artist": ("artist_key", "artist", None),
    "playlist": ("playlist_key", "playlist_name", None, None, None),
    "track": ("track_key", "title", "duration_ms", None, None, None, None, "album_key"),
    "track_artist1": ("track_key", "artist_key"),
    _ENTRIES: ("track_id", "playlist_id"),
}
_INSERT = re.compile(rb"INSERT INTO `(\w+)` VALUES \(")
_BETWEEN_ROWS = "),("
_ESCAPE = re.compile(rb"\\[\\0nrZ]")


def recognises(head: bytes) -> bool:
    return head.startswith(b"-- MySQL dump") and b"CREATE TABLE `album`" in head


def read(context: ParseContext) -> ParsedFile:
    import polars as pl

    from engine.formats.collector import Collector

    collector = Collector(context.file.stem)
    parts: dict[str, list[pl.DataFrame]] = defaultdict(list)
    details = None
    with context.file.open() as stream:
        for table, line, values in _batches(stream):
            rows = _parse(table, line, values)
            if table == _ENTRIES:
                # Joining takes much memory, so it is over before the entries take theirs.
                details = details or _details(parts, line)
                collector.add(rows.drop_nulls("playlist_id"))
            else:
                parts[table].append(rows.drop("row").with_columns(pl.col("^.*_key$").hash()))
            context.on_batch()
    if details is None:
        raise context.error(f"it is cut short before the table {_ENTRIES}")

    parsed, (names, tracks) = collector.finish(unordered=True), details
    return replace(
        parsed,
        playlists=_with_details(parsed.playlists, "playlist", names),
        spellings=_with_details(parsed.spellings, "track", tracks),
    )


def _batches(stream: IO[bytes]) -> Iterator[tuple[str, int, list[bytes]]]:
    """A table, the number of a line, and the values of the statements from that line on."""
    table, first, size, values = "", 0, 0, list[bytes]()
    for number, line in enumerate(iter(lambda: stream.readline(MAX_LINE_BYTES), b""), start=1):
        insert = _INSERT.match(line)
        into = insert[1].decode() if insert else ""
        if values and (into != table or size > _BATCH_BYTES):
            yield table, first, values
            size, values = 0, []
        if insert and into in _TABLES:
            if not (line := line.rstrip()).endswith(b");"):
                cause = f"the statement is cut short, or longer than {MAX_LINE_BYTES >> 20} MB"
                raise RowError(number, cause)
            table, first, size = into, first if values else number, size + len(line)
            values.append(line[insert.end() : -2])
    if values:
        raise RowError(first + len(values), f"the dump is cut short, inside the table {table}")


def _parse(table: str, line: int, values: list[bytes]) -> pl.DataFrame:
    import polars as pl
    import pyarrow as pa
    import pyarrow.csv

    from engine.formats.collector import clean_text

    # A dump escapes its line breaks. So a raw one in a value was that value's own "),(".
    text = b"\n".join(values).replace(_BETWEEN_ROWS.encode(), b"\n")
    if b"\\" in text:
        # Arrow would read \n as the letter.
        text = _ESCAPE.sub(lambda escape: escape[0] if escape[0] == b"\\\\" else b" ", text)
    names = [name or f"unread {index}" for index, name in enumerate(_TABLES[table])]
    wanted = [name for name in _TABLES[table] if name]
    try:
        rows = pyarrow.csv.read_csv(
            pa.BufferReader(text),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False),
            pyarrow.csv.ParseOptions(quote_char="'", escape_char="\\", newlines_in_values=True),
            pyarrow.csv.ConvertOptions(
                include_columns=wanted,
                column_types=dict.fromkeys(wanted, pa.string()),
                null_values=["NULL"],
                strings_can_be_null=True,
                quoted_strings_can_be_null=False,
            ),
        )
    except pa.ArrowInvalid as error:
        cause = f"from here on, the table {table} is not as Playlist2vec has it"
        raise RowError(line, f"{cause} ({str(error).splitlines()[0]:.100})") from error
    restored = pl.exclude("^.*_(id|key)$").str.replace_all("\n", _BETWEEN_ROWS, literal=True)
    return clean_text(pl.DataFrame(rows).with_columns(restored, row=line))


def _details(parts: dict[str, list[pl.DataFrame]], line: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    """What is known of each playlist and each track. Each table is freed once it is joined."""
    import polars as pl

    def take(table: str) -> pl.DataFrame:
        if table not in parts:
            raise RowError(line, f"the table {table} does not come first, as in Playlist2vec")
        return pl.concat(parts.pop(table))

    tracks = take("track")
    credits = take("track_artist1").join(tracks.select("track_key", "album_key"), on="track_key")
    # The dump doesn't say who leads and who is a guest. The lead has more of the album's tracks.
    credits = credits.with_columns(on_album=pl.len().over("album_key", "artist_key"))
    leads = (
        credits.sort("on_album", descending=True, maintain_order=True)
        .unique("track_key", keep="first")
        .join(take("artist"), on="artist_key")
        .select("track_key", "artist")
    )
    del credits
    albums = tracks.join(take("album"), on="album_key", how="left").drop("album_key")
    return take("playlist"), albums.join(leads, on="track_key", how="left")


def _with_details(bare: pl.DataFrame, kind: str, details: pl.DataFrame) -> pl.DataFrame:
    """Playlists or spellings that had only ids, in the same order, with what their table says."""
    key = f"{kind}_key"
    indices = details.select(key).with_row_index().unique(key)
    keys = bare[f"{kind}_id"].hash().to_frame(key)
    rows = keys.join(indices, on=key, how="left", maintain_order="left")["index"]
    return bare.with_columns(column.gather(rows) for column in details.drop(key))


FORMAT: Format = Format(
    "Playlist2vec", (".sql",), "bytes", lambda context: recognises(context.head), read,
    row_name="line", is_corpus=True,
)  # fmt: skip
