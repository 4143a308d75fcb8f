"""The #nowplaying playlists: a table that quotes every value and escapes nothing.

No CSV reader can tell the quotes in `"Return of the "G""` from those around it. But each row is
one line, and `","` stands between its values.
"""

from __future__ import annotations

import io
import re
from typing import TYPE_CHECKING

from engine.formats.base import Format
from engine.formats.context import ParseContext

if TYPE_CHECKING:
    import polars as pl

    from engine.formats.collector import ParsedFile

BROKEN_ROW = "the line is not a whole row"

_HEADER = re.compile(rb'(?:\xef\xbb\xbf)?"user_id", "artistname", "trackname", "playlistname"\s+"')
_BETWEEN = '","'
_BATCH_CHARACTERS = 16 << 20


def recognises(head: bytes) -> bool:
    """The spaces in the header are the original's. A table that was saved again is plain CSV."""
    return bool(_HEADER.match(head))


def read(context: ParseContext) -> ParsedFile:
    import polars as pl

    from engine.formats.collector import Collector, clean_text

    collector, broken, next_line = Collector(context.file.stem), 0, 2
    try:
        with context.file.open() as stream:
            text = io.TextIOWrapper(stream, "utf-8-sig")
            text.readline()
            while block := text.read(_BATCH_CHARACTERS) + text.readline(_BATCH_CHARACTERS):
                lines = pl.DataFrame({"line": block.removesuffix("\n").split("\n")})
                filled = clean_text(lines.with_row_index("row", offset=next_line)).drop_nulls()
                rows = clean_text(_split_lines(filled))
                collector.add(rows.with_columns(pl.col("playlist_name").fill_null("Untitled")))
                broken += len(filled) - len(rows)
                next_line += len(lines)
                context.on_batch()
    except UnicodeDecodeError as error:
        raise context.error("the text is not UTF-8, as #nowplaying's is") from error
    parsed = collector.finish(unordered=True)
    if broken:
        parsed.skipped[BROKEN_ROW] = broken
    return parsed


def _split_lines(lines: pl.DataFrame) -> pl.DataFrame:
    import polars as pl

    line, values = pl.col("line"), pl.col("values").list
    quoted = lines.filter(line.str.starts_with('"') & line.str.ends_with('"'))
    split = quoted.select("row", values=line.str.slice(1).str.head(-1).str.split(_BETWEEN))
    return split.filter(values.len() >= 4).select(
        "row",
        owner=values.get(0),
        artist=values.get(1),
        # Of the four, a title is likeliest to hold the separator itself, as a medley does.
        title=values.slice(2, values.len() - 3).list.join(_BETWEEN),
        playlist_name=values.last(),
    )


FORMAT: Format = Format(
    "#nowplaying", (".csv",), "bytes", lambda context: recognises(context.head), read,
    row_name="line", is_corpus=True,
)  # fmt: skip
