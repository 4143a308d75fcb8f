"""How far the suggested genres agree with labels that the method did not see.

The built-in table was written by a model that may know these artists' public tags. So its row is
agreement between two sources, and the held-out rows are measured without it.
"""

import argparse
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

import engine
from benchmarks.corpora import files_of, temporary_library
from engine.atlas.building import genres_without_built_in
from engine.atlas.credits import with_name_keys
from engine.atlas.inputs import AtlasInputs
from engine.atlas.traits import traits_of
from engine.hashing import digests
from engine.knowledge.broad_genres import GENRES, genre_of

_FOLDS = 10
_HIDDEN = {"validation": (0, 1), "test": (8, 9)}


def by_artist(corpus: str, hidden: tuple[int, ...], table: pl.DataFrame) -> None:
    """Hides a fifth of the artists, and asks whether their tracks get one of their genres."""
    fold = digests(str(key).encode() for key in table["artist_key"]) % _FOLDS
    truth = (
        table.filter(np.isin(fold, hidden)).drop_nulls("place").group_by("artist_key").agg("place")
    )
    with temporary_library(*files_of(corpus)) as library:
        engine.train(library)
        inputs = AtlasInputs.read(library, library.ids(), library.corpus())
        asked = inputs.spellings.with_row_index("row").join(truth, on="artist_key")
        atlas = engine.open_atlas(library)
        report(f"{corpus}, from the corpus alone", genres_without_built_in(atlas, inputs), asked)
        report(f"{corpus}, with the built-in table", atlas.facts[0].genre_of, asked)
        seen = table.filter(~np.isin(fold, hidden)).select("artist", "genre")
        seen.write_csv(library.folder / "seen.csv")
        engine.import_files(library, library.folder / "seen.csv")
        inputs = AtlasInputs.read(library, library.ids(), inputs.corpus)
        given = genres_without_built_in(engine.open_atlas(library), inputs)
        report(f"{corpus}, with the other artists", given, asked)


def report(what: str, genres: NDArray[np.uint8], asked: pl.DataFrame) -> None:
    given = genres[asked["row"].to_numpy()]
    known = asked.with_columns(given=given.astype(np.int64)).filter(given < len(GENRES))
    agree = known.select(pl.col("place").list.contains(pl.col("given")).sum()).item()
    commonest = asked["place"].list.unique().explode().value_counts()["count"].to_numpy().max()
    print(
        f"{what:40}{len(asked):7,} tracks, {len(known) / len(asked):4.0%} given a genre,"
        f" {agree / max(len(known), 1):4.0%} of those agree;"
        f" always the commonest genre: {commonest / len(asked):4.0%}",
        flush=True,
    )


def by_playlist(table_file: Path) -> None:
    """TidyTuesday's playlists, without their names or their genre column."""
    archive, tidytuesday = files_of("streaming")
    rows = pl.read_csv(tidytuesday, infer_schema=False)
    with temporary_library(archive, table_file) as library:
        rows.drop("playlist_name", "playlist_genre").write_csv(library.folder / "bare.csv")
        engine.import_files(library, library.folder / "bare.csv")
        engine.train(library)
        atlas = engine.open_atlas(library)
        labels = dict(
            rows.select("playlist_id", "playlist_genre").unique("playlist_id", keep="first").rows()
        )
        asked = [playlist for playlist in library if playlist.source == "bare.csv"]
        truth = np.array([genre_of(labels[playlist.source_id]) for playlist in asked])
        inputs = AtlasInputs.read(library, atlas.ids, library.corpus())
        clusters = atlas.facts[0].cluster_of, atlas.clusters.centres
        traits = traits_of(inputs, genres_without_built_in(atlas, inputs), len(GENRES), *clusters)
        given = traits.genre[atlas.rows_of(asked)]
        print(
            f"TidyTuesday: {len(asked)} playlists, {(given == truth).mean():.0%} get its label"
            f" out of {len(GENRES)} genres;"
            f" always the commonest: {np.bincount(truth).max() / len(truth):.0%}"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=_HIDDEN, default="test", help="tune only on validation")
    split = parser.parse_args().split
    table_file = files_of("aotm")[0].with_name("artist-genres.csv.gz")
    table = with_name_keys(pl.read_csv(table_file, infer_schema=False))
    table = table.with_columns(place=pl.Series(map(genre_of, table["genre"]), dtype=pl.Int64))
    for corpus in ("streaming", "triplej", "wfmu"):
        by_artist(corpus, _HIDDEN[split], table)
    if split == "test":
        by_playlist(table_file)
