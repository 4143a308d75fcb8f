"""CSV for spreadsheets and transfer services, in which text stays text."""

from collections.abc import Sequence

import polars as pl

from engine.formats.songs import Song

_FORMULA = r"('*[=+@\t\r-](?:\D|\d+\D|$))"


def guarded(text: pl.Expr) -> pl.Expr:
    """A spreadsheet would run a cell that starts like a formula."""
    return text.str.replace(f"^{_FORMULA}", "'$1")


def unguarded(text: pl.Expr) -> pl.Expr:
    return text.str.replace(f"^'{_FORMULA}", "$1")


def write(name: str, songs: Sequence[Song]) -> str:
    """The first four columns are Soundiiz's own. The mark at the start tells Excel it is UTF-8."""
    header = "title", "artist", "album", "isrc", "playlist name", "uri", "path", "duration_ms"
    rows = [
        (
            s.title,
            s.artist,
            s.album,
            s.isrc,
            name,
            s.id,
            s.path,
            s.duration_ms and str(s.duration_ms),
        )
        for s in songs
    ]
    table = pl.DataFrame(rows, dict.fromkeys(header, pl.String), orient="row")
    return "\ufeff" + table.select(guarded(pl.all())).write_csv()
