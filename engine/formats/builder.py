"""Builds a `ParsedFile` one playlist and one entry at a time, for formats that are not tables."""

import math
from collections import Counter

import numpy as np
import polars as pl

from engine.formats.base import RowError
from engine.formats.collector import (
    NO_TRACK,
    DictionaryEncoder,
    ParsedFile,
    check_size,
    clean_text,
    names_a_track,
)
from engine.formats.columns import PLAYLIST_COLUMNS, TRACK_COLUMNS
from engine.formats.order import is_sorted
from engine.formats.unpacking import TOO_LARGE

_BATCH = 100_000


class PlaylistBuilder:
    """Call `begin` for each playlist, and then `add` or `skip` for each of its entries.

    Past a limit of size, `add` and `finish` raise `RowError` with the playlist's number.
    """

    def __init__(self, max_bytes: float = math.inf) -> None:
        self._max_bytes = max_bytes
        self.skipped = Counter[str]()
        self.passed_over = Counter[str]()
        self.ordered: bool | None = None
        self.public = False
        self._headings: list[tuple[object, ...]] = []
        self._pending: list[tuple[int, dict[str, object]]] = []
        self._spellings = DictionaryEncoder(TRACK_COLUMNS)
        self._playlist_of, self._count = [np.empty(0, "i4")], 0

    def __len__(self) -> int:
        return len(self._headings)

    def begin(
        self, name: object, id: object = None, owner: object = None, genre: object = None
    ) -> None:
        self._headings.append((len(self._headings) + 1, *map(_text, (id, name, owner, genre))))

    def add(self, **track: object) -> None:
        """Takes any of `TRACK_COLUMNS`."""
        self._pending.append((len(self._headings), track))
        if len(self._pending) == _BATCH:
            self._flush()

    def count_text(self, *values: object) -> None:
        """Counts text against the size limit, as many short entries can refer to one long track."""
        self._max_bytes -= sum(len(value) for value in values if isinstance(value, str))
        if self._max_bytes < 0:
            raise RowError(len(self), TOO_LARGE)

    def skip(self, reason: str, entries: int = 1) -> None:
        self.skipped[reason] += entries

    def finish(self, *, ordered: bool | None = None) -> ParsedFile:
        """Unless `ordered` is given or set, playlists count as ordered if they are not sorted."""
        self._flush()
        ordered = self.ordered if ordered is None else ordered
        schema = {"row": pl.Int32} | dict.fromkeys(PLAYLIST_COLUMNS, pl.String)
        headings = clean_text(pl.DataFrame(self._headings, schema, orient="row"))
        check_size(headings, 0)
        spellings, entries = self._spellings.finish()
        playlist_of = np.concatenate(self._playlist_of)
        return ParsedFile(
            headings.drop("row").with_columns(pl.col("playlist_name").str.normalize("NFC")),
            spellings,
            np.searchsorted(playlist_of, np.arange(1, len(headings) + 2)),
            entries,
            not is_sorted(spellings, playlist_of, entries) if ordered is None else ordered,
            +self.skipped,
            passed_over=+self.passed_over,
            public=self.public,
        )

    def _flush(self) -> None:
        tracks = [track for _, track in self._pending]
        given = set[str]().union(*tracks)
        assert given <= set(TRACK_COLUMNS), given
        rows = pl.DataFrame({"row": [row for row, _ in self._pending]}, {"row": pl.Int32})
        rows = rows.with_columns(
            pl.Series(column, [_text(track.get(column)) for track in tracks], pl.String)
            if column in given
            else pl.lit(None, pl.String).alias(column)
            for column in TRACK_COLUMNS
        )
        self._count += len(rows)
        check_size(rows := clean_text(rows), self._count)
        named = rows.filter(names_a_track())
        self.skip(NO_TRACK, len(rows) - len(named))
        self._spellings.add(named)
        self._playlist_of.append(named["row"].to_numpy())
        self._pending.clear()


def _text(value: object) -> str | None:
    if value is None:
        return None
    text = str(value)
    # JSON can spell half of a surrogate pair, which no text column can hold.
    return text if text.isascii() else text.encode(errors="replace").decode()
