"""The tables of artists and songs in `assets/knowledge`, and finding an artist by a credit."""

from functools import cache
from importlib.resources import files

import polars as pl

from engine.library import with_keys

_FIRST_ACT = r"^(.+?)(?:, | & | and | x | X | with | ?/ ?|、| [·|] | - Topic$)"


@cache
def known_artists() -> pl.DataFrame:
    """One row for each artist.

    The columns are `artist`, `genres` (fine ones, the most telling first), `decade`, `country`,
    `language` ("-" if instrumental), `popularity` (1 to 5) and `aliases`.
    """
    return _read("artists.tsv").with_columns(
        pl.col("genres", "aliases").str.split(";").fill_null([]),
        pl.col("decade", "popularity").cast(pl.Int32),
    )


@cache
def known_songs() -> pl.DataFrame:
    """`artist`, `title` and `year` (often null), with each artist's best-known song first."""
    return _read("songs.tsv").with_columns(pl.col("year").cast(pl.Int32))


def find_artists(credits: pl.Series) -> pl.Series:
    """The row in `known_artists` of each credit's lead artist, or null.

    "A, B" and "A & B" count as A if no artist has the whole name.
    """
    distinct, index = credits.drop_nulls().unique(), _name_index()
    whole, first = (
        name_keys(names).replace_strict(index["key"], index["row"], default=None)
        for names in (distinct, distinct.str.extract(_FIRST_ACT))
    )
    return credits.replace_strict(
        distinct, whole.fill_null(first), default=None, return_dtype=pl.Int32
    )


def artists_at(rows: pl.Series) -> pl.DataFrame:
    """These rows of `known_artists`, with a row of nulls for null."""
    return known_artists().select(pl.all().gather(rows.cast(pl.UInt32)))


def name_keys(artists: pl.Series) -> pl.Series:
    """Each lead artist's normalised name, as the library's identity has it."""
    blank = pl.lit(None, pl.String)
    names = pl.DataFrame({"artist": artists}, {"artist": pl.String})
    return with_keys(names.with_columns(title=blank, album=blank))["artist_key"]


@cache
def _name_index() -> pl.DataFrame:
    names = known_artists().select(name=pl.concat_list("artist", "aliases"))
    names = names.with_row_index("row").explode("name")
    return names.select(pl.col("row").cast(pl.Int32), key=name_keys(names["name"]))


def _read(name: str) -> pl.DataFrame:
    content = (files("playscape_assets") / "knowledge" / name).read_bytes()
    return pl.read_csv(content, separator="\t", quote_char=None, infer_schema=False)
