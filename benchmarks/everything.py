"""Runs every benchmark of speed beside its peer, on simulated libraries of rising size.

It needs the `peers` extra, a display of 2400×1200 or more, and 15 GB free in FOLDER. A library
that is already there is not made again.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

_THESIS_SCALE = 750_000
_SIZES = (1000, 80_000, _THESIS_SCALE, 1_000_000)
_MAX_FOR_SLOW_PEERS = 100_000
_QUALITY = (
    "quality", "layout", "genres", "matching", "continuation", "making", "songs", "similar_artists",
)  # fmt: skip


def run(name: str, *arguments: object) -> bool:
    line = [f"benchmarks.{name}", *map(str, arguments)]
    print("\n#", *line, flush=True)
    return not subprocess.call([sys.executable, "-m", *line])


def at_size(playlists: int, folder: Path, slow_peer: bool) -> list[bool]:
    library, table, ran = folder / str(playlists), folder / "table.csv", []
    is_large = playlists > _MAX_FOR_SLOW_PEERS
    if not library.exists():
        ran.append(run("simulated", table, "--playlists", playlists))
        ran.append(run("pipeline", library, table, *["--no-thesis"] * (is_large and not slow_peer)))
        table.unlink()
    ran += [run(name, library) for name in ("neighbours", "making_speed", "exploring", "picture")]
    ran += [run("window", library, option) for option in ("--add", "--train")[: 2 - is_large]]
    return [*ran, run("features", library)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sizes", type=int, nargs="*", default=_SIZES)
    parser.add_argument("--quality", action="store_true", help="also the scores on real corpora")
    parser.add_argument(
        "--slow-peer", action="store_true", help="also the thesis's pipeline at its own scale"
    )
    arguments = parser.parse_args()
    os.environ.setdefault("PYTHONUNBUFFERED", "1")
    arguments.folder.mkdir(parents=True, exist_ok=True)
    passed = []
    for size in arguments.sizes:
        passed += at_size(size, arguments.folder, arguments.slow_peer and size == _THESIS_SCALE)
    passed += [run("files", "--entries", entries) for entries in (10_000, 100_000)]
    passed += [run(name) for name in ("sequences", "audio_music", "audio_speed")]
    if arguments.quality:
        passed += [*map(run, _QUALITY), run("thesis", arguments.folder / "thesis")]
    sys.exit(0 if all(passed) else f"{passed.count(False)} of the benchmarks failed")
