"""Measures how well tracks are matched by their text alone, on real spellings whose ids are hidden.

The library gets one spelling of each id. The queries are its other spellings, and a fifth of all
the rest, so that most have no match and many have a remix, a live take or a cover to be mistaken
for. No query has the text of anything in the library.
"""

import argparse
import tempfile
from contextlib import suppress
from pathlib import Path

import polars as pl

import engine
from benchmarks.corpora import files_of
from engine.formats.files import find
from engine.formats.reading import read
from engine.library.digest import digests_of
from engine.library.identity import service_id
from engine.library.resemblance import core_of

_TEXT = ["artist", "title"]
_SAME_LENGTH_MS = 3000


def spellings() -> pl.DataFrame:
    corpora, parts = files_of("streaming"), []
    for file in [
        file for path in [*corpora, corpora[0].parents[1] / "files"] for file in find(path)
    ]:
        with suppress(engine.PlayscapeError):
            parts.append(read(file).spellings)
    table = pl.concat(parts).select(
        *_TEXT,
        id=service_id(pl.col("track_id")),
        isrc=pl.col("isrc").str.to_uppercase(),
        length=pl.col("duration_ms").cast(pl.Int64, strict=False),
        core=core_of(pl.col("title")),
    )
    return table.drop_nulls(_TEXT).filter(pl.any_horizontal(pl.col("id", "isrc").is_not_null()))


def linked(texts: pl.DataFrame, queries: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Both, with the track that a real import gives each."""
    with tempfile.TemporaryDirectory() as folder, engine.Library(folder) as library:
        for number, table in enumerate((texts, queries)):
            table.select(_TEXT).write_csv(Path(folder, f"{number}.csv"))
            engine.import_files(library, Path(folder, f"{number}.csv"))
        first, second = (pl.Series("track", library.identities(id)[0]) for id in (1, 2))
    return texts.with_columns(first), queries.with_columns(second)


def measure(held_out: bool, show: bool) -> None:
    known = spellings()
    known = known.with_columns(key=pl.coalesce("id", "isrc"))
    is_variant = (pl.struct(_TEXT) != pl.struct(_TEXT).first()).over("key")
    has_variants = is_variant.any().over("key")
    draw = digests_of(known["key"]).abs()
    asked = known.filter(
        (is_variant | ~has_variants & (draw // 2 % 5 == 0)) & (draw % 2 == held_out)
    )
    queries = asked.unique(_TEXT, keep="first", maintain_order=True).select(_TEXT)
    texts = known.join(queries, on=_TEXT, how="anti").unique(_TEXT, maintain_order=True)
    texts, queries = linked(texts.select(_TEXT), queries)
    texts, queries = (each.join(known, on=_TEXT) for each in (texts, queries))

    def agree(column: str) -> pl.Expr:
        return pl.col(column) == pl.col(f"{column}_right")

    twins = queries.join(texts, on="key").group_by(_TEXT).agg(agree("track").any())
    print(
        f"Found {twins['track'].to_numpy().mean():.1%} of {len(twins):,} other spellings of an id"
    )

    is_long_alike = (pl.col("length") - pl.col("length_right")).abs() <= _SAME_LENGTH_MS
    verdict = pl.coalesce(pl.when(agree("key")).then(True), agree("isrc"), is_long_alike)
    made = queries.filter(pl.col("track") > 0).join(texts, on="track").with_columns(right=verdict)
    judged = made.group_by(_TEXT).agg(pl.col("right").max())
    right = judged["right"].drop_nulls()
    print(f"Precision {right.to_numpy().mean():.1%} of {len(right):,} links that can be judged")
    print(f"{len(judged) - len(right):,} more links have nothing to be judged by")

    rivals = queries.join(texts, on="core").filter(~verdict)
    rivals = rivals.join(judged.filter("right"), on=_TEXT, how="anti")
    mistaken = rivals.group_by(_TEXT).agg(agree("track").any())["track"]
    print(
        f"Linked {mistaken.sum()} of {len(mistaken):,} queries to another recording of that title"
    )
    if show:
        sides = [*_TEXT, "length", "artist_right", "title_right", "length_right"]
        wrong = made.join(judged.filter(pl.col("right").ne_missing(True)), on=_TEXT, how="semi")
        missed = queries.join(texts, on="key").join(
            twins.filter(~pl.col("track")), on=_TEXT, how="semi"
        )
        for kind, rows in (("doubtful", wrong), ("missed", missed)):
            for row in rows.select(sides).unique(_TEXT, maintain_order=True).rows():
                print(kind, *row, sep=" | ")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true", help="use the other half, and list faults")
    tuning = parser.parse_args().tuning
    measure(held_out=not tuning, show=tuning)
