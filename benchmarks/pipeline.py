"""From files to a finished map on the command line, beside polars and the thesis's pipeline."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

import engine
from benchmarks.timing import timed

_BARE_READ = "import sys, polars; [polars.read_csv(f, infer_schema=False) for f in sys.argv[1:]]"


def measure(what: str, *arguments: str | Path) -> None:
    """Runs Python afresh. The memory is the peak of its largest process."""

    def run() -> int:
        process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise SystemExit(f"{what} failed")
        return usage.ru_maxrss

    seconds, kilobytes = timed(run)
    print(f"{what:34}{seconds:8.2f} s{kilobytes / 1e6:6.1f} GB", flush=True)


def thesis_pipeline(folder: Path) -> None:
    import umap

    from benchmarks.peers import thesis_sif

    corpus = engine.Library(folder).corpus()
    learning, (vectors, _) = timed(lambda: thesis_sif(corpus, corpus.take([0])))
    umap.UMAP().fit(vectors[:5000])  # The first run compiles.
    laying_out, _ = timed(lambda: umap.UMAP().fit(vectors))
    print(f"{'gensim, SIF and umap-learn':34}{learning + laying_out:8.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "library", type=Path, help="a new folder, which is kept for other benchmarks"
    )
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--no-thesis", action="store_true", help="it takes an hour at full scale")
    arguments = parser.parse_args()
    playscape = ("-m", "explorer", "--library", arguments.library)
    measure("polars, bare read", "-c", _BARE_READ, *arguments.files)
    measure("playscape import", *playscape, "import", *arguments.files)
    measure("playscape train", *playscape, "train")
    measure("playscape neighbours", *playscape, "neighbours", "1000")
    measure("playscape --help", *playscape, "--help")
    if not arguments.no_thesis:
        thesis_pipeline(arguments.library)


if __name__ == "__main__":
    main()
