"""CSV and TSV long tables. The export is for spreadsheets and transfer services."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from engine.errors import UnknownColumnsError
from engine.formats.base import Format, Song, Writer
from engine.formats.context import ParseContext
from engine.formats.players import is_typed_list

if TYPE_CHECKING:
    from engine.formats.collector import ParsedFile


def recognises(context: ParseContext) -> bool:
    layout = context.table_layout
    # A lone heading such as "Song" may as well stand in a typed list.
    return not isinstance(layout, UnknownColumnsError) and (
        len(layout.columns) > 1 or not is_typed_list(context)
    )


def read(context: ParseContext) -> "ParsedFile":
    from engine.formats.tables import delimited

    assert isinstance(context.table_layout, delimited.Layout)
    return delimited.read(context.file, context.table_layout, context.on_batch)


def write(name: str, songs: Sequence[Song]) -> str:
    """The first four columns are Soundiiz's own. A byte order mark tells Excel it is UTF-8."""
    import polars as pl

    from engine.formats.tables.cells import escape_formulas

    header = "title", "artist", "album", "isrc", "playlist name", "uri", "path", "duration_ms"
    rows = [
        (s.title, s.artist, s.album, s.isrc, name, s.id, s.path,
         s.duration_ms and str(s.duration_ms))
        for s in songs
    ]  # fmt: skip
    table = pl.DataFrame(rows, dict.fromkeys(header, pl.String), orient="row")
    return "\ufeff" + table.select(escape_formulas(pl.all())).write_csv()


_WRITER = Writer("CSV, for Soundiiz and TuneMyMusic", (".csv",), write, holds_bare_ids=True)
FORMAT: Format = Format(
    "CSV", (".csv", ".tsv", ".txt"), "text", recognises, read, _WRITER, row_name="line"
)
