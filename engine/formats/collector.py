"""Gathers a file's rows, batch by batch, into compact arrays.

A table repeats the same text in millions of rows. Each distinct playlist and each distinct
spelling of a track is kept once, and a row shrinks to two integers and its position.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl
import pyarrow as pa
from numpy.typing import NDArray

from engine.formats.base import RowError
from engine.formats.columns import PLAYLIST_COLUMNS, TRACK_COLUMNS, lists_genres
from engine.formats.order import is_sorted, playing_order, split_at_restarts

MAX_ENTRIES = 250_000_000
MAX_TEXT_BYTES = 100_000
BLANKS = " \t\r\n\u00a0\u3000\ufeff"
NO_TRACK = "the row names no track"


@dataclass(frozen=True)
class PlayTimes:
    service: str
    times: NDArray[np.int64]
    """When each entry was started, in seconds since 1970, or 0 if that is not known."""


@dataclass(frozen=True)
class ParsedFile:
    """What one file holds."""

    playlists: pl.DataFrame
    """One row a playlist, with `PLAYLIST_COLUMNS`."""
    spellings: pl.DataFrame
    """One row for each way in which a track is written, with `TRACK_COLUMNS`."""
    offsets: NDArray[np.int64]
    entries: NDArray[np.int32]
    """Playlist `i` holds the rows `entries[offsets[i]:offsets[i + 1]]` of `spellings`."""
    ordered: bool
    skipped: Counter[str]
    """Entries that were left out, by reason."""
    lists_genres: bool = False
    """If so, the file holds no playlists, and `spellings` pairs artists with their genres."""
    passed_over: Counter[str] = field(default_factory=Counter)
    """Counts of what was left out and is no entry, such as {"repeated headers": 2}."""
    encoding: str | None = None
    """The codec that the file was read with, unless that is Unicode or ASCII."""
    public: bool = False
    """Whether its format is that of a public corpus, however few playlists it has."""
    history: PlayTimes | None = None
    """If set, the file is a listening history, and its one playlist holds the plays."""
    last_edit: int | None = None
    """The end of the last day on which it says a playlist was edited, in seconds since 1970."""

    def entries_of(self, playlist: int) -> NDArray[np.int32]:
        return self.entries[self.offsets[playlist] : self.offsets[playlist + 1]]

    def with_spellings(self, spellings: pl.DataFrame) -> "ParsedFile":
        """A copy whose spellings are replaced row for row. Rows that are now equal are merged."""
        if spellings.equals(self.spellings):
            return self
        distinct = DictionaryEncoder(TRACK_COLUMNS)
        distinct.add(spellings)
        merged, rows = distinct.finish()
        return replace(self, spellings=merged, entries=rows[self.entries])

    def without(self, unwanted: pl.Expr, reason: str) -> "ParsedFile":
        """A copy without the entries whose spelling is `unwanted`, counted as skipped."""
        kept = self.spellings.select(~unwanted.fill_null(False)).to_series().to_numpy()
        if kept.all():
            return self
        keep = kept[self.entries]
        dropped = np.flatnonzero(~keep)
        return replace(
            self,
            spellings=self.spellings.filter(kept),
            offsets=self.offsets - np.searchsorted(dropped, self.offsets),
            entries=(np.cumsum(kept, dtype=np.int32) - 1)[self.entries[keep]],
            skipped=self.skipped + Counter({reason: len(dropped)}),
        )


def clean_text(rows: pl.DataFrame) -> pl.DataFrame:
    """Trimmed text, null where blank, in every column but the reader's own `row` numbers."""
    return blanks_to_null(
        rows.with_columns(pl.exclude("row").cast(pl.String).str.strip_chars(BLANKS))
    )


def blanks_to_null(trimmed: pl.DataFrame) -> pl.DataFrame:
    text = pl.exclude("row")
    return trimmed.with_columns(pl.when(text != "").then(text))


def raise_if_any(rows: pl.DataFrame, condition: pl.Expr, cause: str) -> None:
    """Raises for the first row that meets `condition`. `cause` may name its columns in braces."""
    first = rows.filter(condition).head(1)
    if len(first):
        values = first.row(0, named=True)
        raise RowError(values["row"], cause.format(**values))


def check_size(rows: pl.DataFrame, entries_so_far: int) -> None:
    if entries_so_far > MAX_ENTRIES:
        raise RowError(rows["row"][-1], f"a file may hold at most {MAX_ENTRIES:,} entries")
    too_long = pl.any_horizontal(pl.exclude("row").str.len_bytes() > MAX_TEXT_BYTES)
    raise_if_any(rows, too_long, f"a value is longer than {MAX_TEXT_BYTES:,} bytes")


def names_a_track() -> pl.Expr:
    return pl.any_horizontal(pl.col("artist", "title", "track_id", "isrc", "path").is_not_null())


class Collector:
    """Builds a `ParsedFile` from batches of a long table's rows."""

    def __init__(self, default_name: str) -> None:
        self._default_name = default_name
        self._playlists = DictionaryEncoder(PLAYLIST_COLUMNS)
        self._spellings = DictionaryEncoder(TRACK_COLUMNS)
        self._positions: list[NDArray[np.float64]] = []
        self._rows, self._blank, self._passed_over = 0, 0, Counter[str]()
        self._named_only = self._lists_genres = False

    def add(self, rows: pl.DataFrame) -> None:
        """`rows` went through `clean_text`. A blank one is an entry with only unread columns."""
        self._rows += len(rows)
        if "kind" in rows.columns:
            is_other = pl.col("kind").str.contains(r"(?i)^(?:album|artist)$").fill_null(False)
            self._passed_over["rows for albums or artists"] += rows.select(is_other.sum()).item()
            rows = rows.filter(~is_other).drop("kind")
        check_size(rows, self._rows)
        self._lists_genres = lists_genres(rows.drop("row").columns)
        is_filled = rows.select(pl.any_horizontal(pl.exclude("row").is_not_null())).to_series()
        self._blank += len(rows) - int(is_filled.sum())
        rows = rows.filter(is_filled)
        if naming := [name for name in ("playlist_id", "playlist_name") if name in rows.columns]:
            self._named_only = naming == ["playlist_name"]
            unnamed = pl.all_horizontal(pl.col(naming).is_null())
            raise_if_any(rows, unnamed, "the row does not say which playlist it belongs to")
        else:
            rows = rows.with_columns(playlist_name=pl.lit(self._default_name))
        if "position" in rows.columns:
            self._positions.append(_positions(rows))
        self._playlists.add(rows)
        self._spellings.add(rows)

    def finish(self, *, unordered: bool = False, keep_empty: bool = False) -> ParsedFile:
        playlists, playlist_of = _merge_playlists(*self._playlists.finish())
        spellings, entries = self._spellings.finish()
        positions = np.concatenate(self._positions) if self._positions else None
        self._positions.clear()
        has_positions = positions is not None and not np.isnan(positions).all()
        if positions is not None and self._named_only:
            playlists, playlist_of = split_at_restarts(playlists, playlist_of, positions)
        if positions is not None and len(playlists) == 1 and (positions == positions[0]).sum() > 1:
            positions = None  # They start again for each disc.
        order = playing_order(playlist_of, positions if has_positions else None)
        del positions
        if order is not None:
            playlist_of, entries = playlist_of[order], entries[order]

        kept = spellings.select(names_a_track()).to_series()
        skipped = +Counter({NO_TRACK: self._blank})
        if not kept.all():
            keep = kept.to_numpy()[entries]
            skipped[NO_TRACK] += int((~keep).sum())
            renumbered = np.cumsum(kept.to_numpy(), dtype=np.int32) - 1
            playlist_of, entries = playlist_of[keep], renumbered[entries[keep]]
            spellings = spellings.filter(kept)

        offsets = np.searchsorted(playlist_of, np.arange(len(playlists) + 1, dtype=np.int32))
        if not keep_empty:
            # In a table these are footers, such as a row of totals.
            playlists, offsets = playlists.filter(np.diff(offsets) > 0), np.unique(offsets)
        ordered = not unordered and (
            has_positions or not is_sorted(spellings, playlist_of, entries)
        )
        return ParsedFile(
            playlists,
            spellings,
            offsets,
            entries,
            ordered,
            skipped,
            self._lists_genres,
            +self._passed_over,
        )


class DictionaryEncoder:
    """Gives each distinct row of some columns an integer code, in order of first appearance."""

    def __init__(self, columns: Sequence[str]) -> None:
        self._columns = columns
        self._hashes, self._code_of_hash = np.empty(0, np.uint64), np.empty(0, np.int32)
        self._values = [pl.DataFrame(schema=dict.fromkeys(columns, pl.String))]
        self._codes = [np.empty(0, np.int32)]

    def add(self, rows: pl.DataFrame) -> None:
        rows = rows.select(name for name in self._columns if name in rows.columns)
        encoded = pa.array(rows.hash_rows().to_numpy()).dictionary_encode()
        hashes, hash_of_row = encoded.dictionary.to_numpy(), encoded.indices.to_numpy()
        by_hash = np.argsort(hashes)
        indices = np.searchsorted(self._hashes, hashes[by_hash])
        known = indices < len(self._hashes)
        known[known] = self._hashes[indices[known]] == hashes[by_hash[known]]

        codes, new = np.empty(len(hashes), np.int32), np.sort(by_hash[~known])
        codes[by_hash[known]] = self._code_of_hash[indices[known]]
        codes[new] = len(self._hashes) + np.arange(len(new))
        self._hashes = np.insert(self._hashes, indices[~known], hashes[by_hash[~known]])
        self._code_of_hash = np.insert(self._code_of_hash, indices[~known], codes[by_hash[~known]])
        self._codes.append(codes[hash_of_row])

        example = np.empty(len(hashes), np.intp)
        example[hash_of_row] = np.arange(len(rows))
        # Gathered rows point into the whole batch's text. The trip through Arrow copies them out.
        self._values.append(pl.DataFrame(rows[example[new]].to_arrow()))

    def finish(self) -> tuple[pl.DataFrame, NDArray[np.int32]]:
        codes = np.concatenate(self._codes)
        self._codes.clear()
        # Columns that no row had are added last, when they take no room.
        given = pl.concat(self._values[1:] or self._values, how="diagonal", rechunk=True)
        absent = (pl.lit(None, pl.String).alias(n) for n in self._columns if n not in given)
        return given.with_columns(absent).select(self._columns), codes


def _positions(rows: pl.DataFrame) -> NDArray[np.float64]:
    rows = rows.with_columns(number=pl.col("position").cast(pl.Float64, strict=False))
    unreadable = pl.col("number").is_null() & pl.col("position").is_not_null()
    raise_if_any(rows, unreadable, "the position {position!r:.40} is not a number")
    return rows["number"].to_numpy()


def _merge_playlists(
    variants: pl.DataFrame, playlist_of: NDArray[np.int32]
) -> tuple[pl.DataFrame, NDArray[np.int32]]:
    """Rows with one id are one playlist, even if only some of them give its name."""
    id, name = pl.col("playlist_id"), pl.col("playlist_name")
    # A numeric id is unique only for one owner. Under any other, several users may add tracks.
    whose = pl.when(id.is_null() | id.str.contains(r"^\d+$")).then("owner")
    variants = variants.with_row_index("row").with_columns(name.str.normalize("NFC"), whose=whose)
    variants = variants.with_columns(name.forward_fill().backward_fill().over(id, "whose"))
    first = pl.col("row").min().over(id, "whose", name)
    variants = variants.with_columns(code=first.rank("dense") - 1)
    merged = variants.group_by("code", maintain_order=True).agg(
        pl.col(PLAYLIST_COLUMNS).drop_nulls().first()
    )
    return merged.drop("code"), variants["code"].cast(pl.Int32).to_numpy()[playlist_of]
