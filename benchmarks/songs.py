"""Built-in knowledge, Discover and Split, for people with no corpus.

Each listener's playlists are a library of their own. The odd owners chose which artists the table
has, and tuned the settings. The even ones are held out.
"""

import argparse
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.metrics import normalized_mutual_info_score

import engine
from benchmarks.corpora import corpus_file
from engine.knowledge import GENRES, find_artists, genre_of, known_artists, known_songs, lineage
from engine.songs.attributes import with_artists

DISCOVERIES, HIDDEN_SHARE, MERGED, MIN_LENGTH = 20, 0.3, 5, 20


def corpus(name: str) -> pl.DataFrame:
    return pl.read_csv(corpus_file(name), infer_schema=False)


def listeners(*, held_out: bool) -> list[pl.DataFrame]:
    rows = with_artists(corpus("listeners").drop_nulls(["artist", "title"]))
    return rows.filter(pl.col("owner").cast(int) % 2 != held_out).partition_by("owner")


@contextmanager
def space_of(rows: pl.DataFrame) -> Iterator[engine.SongSpace]:
    with tempfile.TemporaryDirectory() as folder, engine.Library(folder) as library:
        rows.select("playlist_id", "artist", "title").write_csv(file := Path(folder) / "mine.csv")
        engine.import_files(library, file)
        library.set_own(1, True)
        yield engine.open_songs(library)


def knowledge(owners: list[pl.DataFrame]) -> None:
    artists, songs = known_artists(), with_artists(known_songs())
    shares = [(rows["artist_genres"].list.len() > 0).to_numpy().mean() for rows in owners]
    print(f"{len(artists):,} artists and {len(songs):,} songs")
    print(
        "Entries with a genre, by owner (10%, median, 90%):",
        np.percentile(shares, [10, 50, 90]).round(3),
    )

    tags = corpus("artist-genres")
    tags = tags.with_columns(row=find_artists(tags["artist"])).drop_nulls()
    among, commonest = [], []
    for row, theirs in tags.group_by("row").agg("genre").rows():
        if votes := [genre for genre in map(genre_of, theirs) if genre is not None]:
            counts = np.bincount(votes, minlength=len(GENRES))
            ours = counts[GENRES.index(lineage(artists["genres"][row][0])[-1])]
            among.append(ours > 0)
            commonest.append(ours == counts.max())
    print(f"Of {len(among):,} artists, the broad genre is one of their tags': {np.mean(among):.1%}")
    print(f"It is the commonest of their tags': {np.mean(commonest):.1%}")

    names = ("archive", "listeners", "netease", "tidytuesday", "triplej", "wfmu")
    real = with_artists(
        pl.concat(corpus(name).select("artist", "title") for name in names).unique()
    )
    songs = songs.with_columns(confirmed=pl.col("song_id").is_in(real["song_id"].implode()))
    frequent = real.group_by("artist_id").len().filter(pl.col("len") >= 10)
    print(f"Songs that a corpus has: {songs['confirmed'].to_numpy().mean():.1%}")
    checkable = songs.join(frequent, "artist_id")["confirmed"].to_numpy()
    print(f"Of the {len(checkable):,} whose artist has ten songs there: {checkable.mean():.1%}")


def hide_artists(rows: pl.DataFrame) -> tuple[pl.DataFrame, set[str]]:
    artists = rows["artist_id"].drop_nulls().unique().sort()
    hidden = set(artists.sample(fraction=HIDDEN_SHARE, seed=0))
    return rows.filter(~pl.col("artist_id").is_in(hidden)), hidden


def discovered(space: engine.SongSpace) -> list[str]:
    tracks = [each.track for each in engine.discover(space, DISCOVERIES)]
    return space.describe(tracks).table["artist_id"].to_list()


def discovery(owners: list[pl.DataFrame]) -> None:
    """Popularity is the number of other tuning owners who have the artist."""
    everyone = pl.concat(listeners(held_out=False)).drop_nulls("artist_id")
    hits = []
    for rows in owners:
        seen, hidden = hide_artists(rows)
        others = everyone.filter(pl.col("owner") != rows["owner"][0]).join(
            seen, "artist_id", "anti"
        )
        counts = others.group_by("artist_id").agg(pl.col("owner").n_unique(), pl.len())
        popular = counts.sort("owner", "len", "artist_id", descending=True)["artist_id"][
            :DISCOVERIES
        ]
        with space_of(seen) as space:
            hits.append([len(hidden.intersection(found)) for found in (discovered(space), popular)])
    _report("Discover, hidden artists among the first 20", hits, "popularity")


def splitting(owners: list[pl.DataFrame]) -> None:
    """The merged list is shuffled, so its order gives nothing away."""
    scores = []
    for rows in owners:
        sizes = rows.group_by("playlist_id").len().filter(pl.col("len").is_between(MIN_LENGTH, 500))
        if len(sizes) < MERGED:
            continue
        chosen = sizes["playlist_id"].sort().sample(MERGED, seed=0).implode()
        merged = rows.filter(pl.col("playlist_id").is_in(chosen)).sample(
            fraction=1, shuffle=True, seed=0
        )
        merged = merged.unique(["artist", "title"], keep="first", maintain_order=True)
        with space_of(merged.with_columns(playlist_id=pl.lit("all"))) as space:
            tracks = space.library.tracks(1)
            parts = engine.split(space, tracks, MERGED)
        part_of = {track: number for number, part in enumerate(parts) for track in part.tracks}
        # Whole artists, the largest first, each into the smallest group so far.
        totals, group_of = np.zeros(MERGED), {}
        for artist, count in (
            merged["artist_id"].value_counts().sort("count", "artist_id", descending=True).rows()
        ):
            group_of[artist] = totals.argmin()
            totals[group_of[artist]] += count
        largest = dict(zip(group_of, range(MERGED - 1), strict=False))
        groupings = (
            [part_of[track] for track in tracks],
            [group_of[artist] for artist in merged["artist_id"]],
            [largest.get(artist, -1) for artist in merged["artist_id"]],
        )
        scores.append([normalized_mutual_info_score(merged["playlist_id"], g) for g in groupings])
    _report("Split, NMI", [each[:2] for each in scores], "five even groups of artists")
    _report("Split, NMI", [each[::2] for each in scores], "the four largest artists and the rest")


def _report(task: str, pairs: list[list[float]] | list[list[int]], peer: str) -> None:
    values = np.array(pairs, float)
    resampled = values[np.random.default_rng(0).integers(len(values), size=(2000, len(values)))]
    low, high = np.percentile(np.divide(*resampled.mean(axis=1).T), [2.5, 97.5])
    ours, theirs = values.mean(axis=0)
    print(f"{task}, {len(values)} owners: {ours:.3f} against {theirs:.3f} for {peer}")
    print(f"  ratio {ours / theirs:.2f}, 95% interval {low:.2f} to {high:.2f}")


if __name__ == "__main__":
    parts = {"knowledge": knowledge, "discovery": discovery, "splitting": splitting}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--tuning", action="store_true", help="the odd owners")
    arguments = parser.parse_args()
    for part in arguments.parts:
        parts[part](listeners(held_out=not arguments.tuning))
