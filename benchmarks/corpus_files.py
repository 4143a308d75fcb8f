"""Writes a simulated copy of a public corpus's file, and measures how it is read and imported.

Each has the real file's layout and, at a scale of 1, its published counts. Counts that are not
published are guesses: the entries of Art of the Mix and Playlist2vec, and the distinct tracks of
Art of the Mix and #nowplaying.
"""

import argparse
import gzip
import json
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import IO

import numpy as np
import polars as pl

_COUNTS = {"album": 2_918_452, "artist": 1_290_663, "playlist": 1_054_935, "track": 13_282_009}
_ENTRIES, _CREDITS_OF_TRACK = 115_000_000, 1.3
_ROWS_IN_BLOCK, _LINE_BYTES = 1_000_000, 1_000_000
_READ = """import pathlib, sys
from engine.formats import inputs, registry
found = registry.parse_file(*inputs.find_files(pathlib.Path(sys.argv[1])))
print(f"{len(found.playlists):,} playlists, {len(found.spellings):,} tracks,", end=" ")
print(f"{len(found.entries):,} entries")"""


def write_aotm(file: Path, scale: float) -> None:
    random = np.random.default_rng(0)
    with gzip.open(file, "wt", compresslevel=1) as stream:
        for mix in range(round(101_343 * scale)):
            tracks = (1_000_000 * scale * random.random(20) ** 2).astype(int).tolist()
            entries = [[[f"Artist {n // 8}", f"Song number {n}"], f"SO{n:016}"] for n in tracks]
            fields = {"mix_id": mix, "category": "Theme", "user": {"name": f"maker {mix // 6}"}}
            stream.write(("," if mix else "[") + json.dumps(fields | {"playlist": entries}))
        stream.write("]")


def write_nowplaying(file: Path, scale: float) -> None:
    random, count = np.random.default_rng(0), round(12_900_000 * scale)
    tracks = (3_000_000 * scale * random.random(count) ** 2).astype(np.int64)
    row, track = pl.col("row"), pl.col("track")
    user = (row // 800).cast(pl.String).str.zfill(32)
    line = pl.format(
        '"{}","Artist {}","The "{}" song","List {}"', user, track // 9, track, row // 50
    )
    with file.open("wb") as stream:
        stream.write(b'"user_id", "artistname", "trackname", "playlistname"\n')
        for block in (
            pl.DataFrame({"track": tracks}).with_row_index("row").iter_slices(_ROWS_IN_BLOCK)
        ):
            block.select(line).write_csv(stream, include_header=False, quote_style="never")


def write_playlist2vec(file: Path, scale: float) -> None:
    """Entries come in no order, which is the hardest case."""
    counts = {table: round(count * scale) for table, count in _COUNTS.items()}
    random, row = np.random.default_rng(0), pl.col("row")

    def id_of(table: str, number: pl.Expr = row) -> pl.Expr:
        scattered = (number % counts[table]).cast(pl.Int64).hash(len(table))
        return table[:2] + scattered.cast(pl.String).str.zfill(20)

    def drawn(table: str, size: int, skew: float) -> pl.Expr:
        return id_of(table, pl.lit((counts[table] * random.random(size) ** skew).astype(np.int64)))

    def named(table: str, rest: str, *more: pl.Expr) -> Callable[[int], pl.Expr]:
        name = pl.format("{} number {}", pl.when(row % 12 == 0).then(pl.lit("It\\'s")).otherwise(
            pl.lit(table)), row)  # fmt: skip
        uri = f"spotify:{table}:" + id_of(table)
        return lambda _: pl.format(f"('{{}}','{{}}',{rest})", id_of(table), name, uri, *more)

    preview = f"https://example.invalid/{'0' * 83}"
    tables: dict[str, Callable[[int], pl.Expr]] = {
        "album": named("album", "'{}'"),
        "artist": named("artist", "'{}'"),
        "playlist": named("playlist", "3,'{}',100"),
        "track": named("track", f"200000,12,'false','{preview}','{{}}','{{}}'", id_of("album")),
        "track_artist1": lambda size: pl.format(
            "('{}','{}')", id_of("track"), drawn("artist", size, 2)
        ),
        "track_playlist1": lambda size: pl.format(
            "('{}','{}')", drawn("track", size, 3), drawn("playlist", size, 1.5)
        ),
    }
    counts["track_artist1"] = round(counts["track"] * _CREDITS_OF_TRACK)
    counts["track_playlist1"] = round(_ENTRIES * scale)
    with file.open("wb") as stream:
        stream.write(b"-- MySQL dump, simulated\n")
        for table, values in tables.items():
            stream.write(f"CREATE TABLE `{table}` ();\n".encode())
            rows = pl.DataFrame({"row": np.arange(counts[table])})
            for block in rows.iter_slices(_ROWS_IN_BLOCK):
                _insert(stream, table, block.select(values(len(block))).to_series())
            stream.write(b"UNLOCK TABLES;\n")


def _insert(stream: IO[bytes], table: str, rows: pl.Series) -> None:
    for line in rows.to_frame().iter_slices(_LINE_BYTES // len(rows[0])):
        values = line.to_series().str.join(",").item()
        stream.write(f"INSERT INTO `{table}` VALUES {values};\n".encode())


def measure(what: str, *arguments: str | Path) -> None:
    """Processor time, which other work on the machine hardly changes, and peak memory."""
    _, status, usage = os.wait4(subprocess.Popen([sys.executable, *arguments]).pid, 0)
    if status:
        raise SystemExit(f"{what} failed")
    seconds = usage.ru_utime + usage.ru_stime
    print(f"{what:20}{seconds:8.1f} s of processor time{usage.ru_maxrss / 1e6:6.1f} GB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    writers = {
        "aotm": write_aotm,
        "nowplaying": write_nowplaying,
        "playlist2vec": write_playlist2vec,
    }
    parser.add_argument("corpus", choices=writers)
    parser.add_argument("file", type=Path, help="written if it is not there, and kept")
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--library", type=Path, help="also import it into this new folder")
    arguments = parser.parse_args()
    if not arguments.file.exists():
        # A child's peak memory starts at its parent's, so the parent starts afresh.
        writers[arguments.corpus](arguments.file, arguments.scale)
        os.execv(sys.executable, sys.orig_argv)
    print(f"{arguments.file.stat().st_size / 1e9:.2f} GB, simulated", flush=True)
    measure("reading", "-c", _READ, arguments.file)
    if arguments.library:
        playscape = "-m", "explorer", "--library", arguments.library
        measure("playscape import", *playscape, "import", arguments.file)


if __name__ == "__main__":
    main()
