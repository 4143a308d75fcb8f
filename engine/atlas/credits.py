"""Indexes the names in tracks' credits. A guest, or one half of a duo, counts as an artist."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from engine.atlas.name_index import Lists, NameIndex, Texts
from engine.library import with_keys
from engine.ragged import offsets_of

_BETWEEN_ACTS = r"(?i)\s*;\s*|[\s,]+[(\[{]?(?:feat\b\.?|ft\b\.?|featuring\b)\s*"
_WITHIN_AN_ACT = r"\s*,\s+|(\D),(\S)|\s+[&+/x]\s+"
_GUESTS_IN_TITLE = r"(?:\b(?i:feat\.?|ft\.|featuring)\s+|[(\[]with\s+)([^()\[\]]+?)(?:[)\]]| - |$)"
_CUT = "\x1f"


def lead_act(artist: pl.Expr) -> pl.Expr:
    return artist.str.replace(f"(?:{_BETWEEN_ACTS}).*", "")


def index_artists(spellings: pl.DataFrame, plays: NDArray[np.integer]) -> NameIndex:
    name = pl.col("name")
    guests = pl.col("title").str.extract(_GUESTS_IN_TITLE)
    credit = pl.concat_str("artist", guests, separator=";", ignore_nulls=True)
    credits = spellings.select(credit=credit).with_row_index("row")

    def split(names: pl.DataFrame, separator: str, kept: str = _CUT) -> pl.DataFrame:
        parts = name.str.replace_all(separator, kept).str.split(_CUT)
        return names.with_columns(parts).explode("name")

    acts = split(credits.select("credit", name="credit").unique(), _BETWEEN_ACTS)
    members = split(acts.filter(name.str.contains(_WITHIN_AN_ACT)), _WITHIN_AN_ACT, f"$1{_CUT}$2")
    names = with_name_keys(pl.concat([acts, members]).with_columns(artist=name)).rename(
        {"artist_key": "key"}
    )
    return _index(credits.join(names, on="credit"), plays)


def index_titles(spellings: pl.DataFrame, plays: NDArray[np.integer]) -> NameIndex:
    return _index(spellings.select(name="title", key="title_key").with_row_index("row"), plays)


def keys_of(texts: Sequence[str]) -> list[tuple[str | None, str | None]]:
    """The key of each text as an artist, and as a title."""
    both = pl.DataFrame(
        {"artist": texts, "title": texts}, {"artist": pl.String, "title": pl.String}
    )
    return with_name_keys(both).select("artist_key", "title_key").rows()


def with_name_keys(names: pl.DataFrame) -> pl.DataFrame:
    """`with_keys` for a table that may have no titles or albums."""
    absent = [column for column in ("title", "album") if column not in names.columns]
    return with_keys(names.with_columns(pl.lit(None, pl.String).alias(name) for name in absent))


def _index(names: pl.DataFrame, plays: NDArray[np.integer]) -> NameIndex:
    """From the columns `row`, `name` and `key`. A name is shown as its most played spelling."""
    names = names.filter(pl.col("key") != "").select("row", "name", "key")
    names = names.with_columns(plays=pl.Series(plays)[names["row"]]).filter(pl.col("plays") > 0)
    names = names.sort("key", "plays", "row", descending=[False, True, False])
    names = names.filter(
        pl.any_horizontal(pl.col("key", "row").ne_missing(pl.col("key", "row").shift()))
    )
    offsets = offsets_of(names["key"].rle().struct.field("len").to_numpy())
    first = names[offsets[:-1]]

    def texts(column: pl.Series) -> Texts:
        return Texts.of(column.str.join("").item(), column.str.len_bytes().to_numpy())

    return NameIndex(
        texts(first["key"]),
        texts(first["name"]),
        Lists(offsets, names["row"].cast(pl.Int32).to_numpy()),
        np.diff(offsets_of(names["plays"].to_numpy())[offsets]).astype(np.int32),
    )
