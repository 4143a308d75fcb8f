"""Measures how well tracks are matched by their text alone, on real spellings whose ids are hidden.

The library gets one spelling of each id. The queries are its other spellings, and a fifth of all
the rest, so that most have no match and many have a remix, a live take or a cover to be mistaken
for. No query has the text of anything in the library.

`--leads` instead lists the merges of different lead artists in each corpus, to be read.
"""

import argparse
import tempfile
from contextlib import suppress
from pathlib import Path

import polars as pl

import engine
from benchmarks.corpora import files_of
from engine.formats.inputs import find_files
from engine.formats.registry import parse_file
from engine.hashing import digests_of
from engine.library.identity.conflicts import MAX_APART_MS
from engine.library.identity.fuzzy_match import base_title
from engine.library.identity.keys import service_id
from engine.library.identity.normalisation import with_keys
from engine.library.identity.recordings import Fields, fill_gaps

_TEXT = ["artist", "title"]
_SAME_LENGTH_MS = 3000


def spellings() -> pl.DataFrame:
    corpora, parts = files_of("streaming"), []
    for file in [
        file for path in [*corpora, corpora[0].parents[1] / "files"] for file in find_files(path)
    ]:
        with suppress(engine.PlayscapeError):
            parts.append(parse_file(file).spellings)
    table = pl.concat(parts).select(
        *_TEXT,
        id=service_id(pl.col("track_id")),
        isrc=pl.col("isrc").str.to_uppercase(),
        length=pl.col("duration_ms").cast(pl.Int64, strict=False),
        core=base_title(pl.col("title")),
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


def lends(pair: dict[str, str]) -> bool:
    """Whether a query with only its text would be exported with the id of what it is linked to."""
    own = Fields(None, pair["artist"], pair["title"], None, None, None, None)
    other = own._replace(track_id="id", artist=pair["artist_right"], title=pair["title_right"])
    return bool(fill_gaps(own, [other])[1])


def list_merged_leads() -> None:
    """Imports each corpus's names in two halves, so that the second gets the fuzzy match."""
    for path in sorted(files_of("streaming")[0].parent.glob("*.csv.gz")):
        [file] = find_files(path)
        names = parse_file(file).spellings.select(_TEXT).drop_nulls().unique(maintain_order=True)
        if names.is_empty():
            continue
        both = pl.concat(linked(names.gather_every(2), names.gather_every(2, offset=1)))
        both = with_keys(both.filter(pl.col("track") > 0).with_columns(album=pl.lit("")))
        leads = both.unique(["track", "artist_key"], keep="first", maintain_order=True)
        merged = leads.filter(pl.col("track").is_duplicated()).partition_by("track")
        print(f"{path.name}: {len(merged)} of {both['track'].n_unique():,} tracks merge leads")
        for track in merged:
            print("   ", " = ".join(" | ".join(row) for row in track[_TEXT].rows()))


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
    is_near = (pl.col("length") - pl.col("length_right")).abs() <= MAX_APART_MS
    parted = made.group_by(_TEXT).agg(pl.col("right").max(), near=is_near.any())
    print(
        f"Of the {(~right).sum()} wrong links,"
        f" {len(parted.filter(~pl.col('right') & pl.col('near')))} differ by 15 seconds or less"
    )
    print(f"{len(judged) - len(right):,} more links have nothing to be judged by")

    lent = made.filter(
        pl.struct(*_TEXT, "artist_right", "title_right").map_elements(lends, pl.Boolean)
    )
    right = lent.group_by(_TEXT).agg(pl.col("right").max())["right"].drop_nulls()
    print(
        f"Of the links that lend an export an id, {right.to_numpy().mean():.1%} of {len(right):,}"
    )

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
    parser.add_argument("--leads", action="store_true", help="list merges of lead artists")
    options = parser.parse_args()
    if options.leads:
        list_merged_leads()
    else:
        measure(held_out=not options.tuning, show=options.tuning)
