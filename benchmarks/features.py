"""Times the commands that the other benchmarks leave out, each in a fresh process."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.pipeline import measure


def measure_all(library: Path, scratch: Path) -> None:
    (scratch / "one.txt").write_text("Nina Simone - Sinnerman\nPortishead - Roads\n")
    for line in (
        ("query", "like:1 length:>20"),
        ("compare", "1", "2"),
        ("extend", "1"),
        ("export", "1", scratch / "one.m3u8"),
        ("regions",),
        ("genres",),
        ("duplicates",),
        ("stats",),
        ("map", scratch / "map.png"),
        ("evaluate", "--as-trained"),
        ("import", scratch / "one.txt"),
        ("neighbours", "one"),
    ):
        measure(f"playscape {line[0]}", "-m", "explorer", "--library", library, *line)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="a trained one, which gains a playlist")
    with tempfile.TemporaryDirectory() as folder:
        measure_all(parser.parse_args().library, Path(folder))
