"""The real corpora, from the folder that `PLAYSCAPE_DATA` names."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import engine

CORPORA = {
    "streaming": ["archive", "tidytuesday"],
    "aotm": ["aotm"],
    "triplej": ["triplej"],
    "wfmu": ["wfmu"],
}


def corpus_file(name: str) -> Path:
    if "PLAYSCAPE_DATA" not in os.environ:
        raise SystemExit("Set PLAYSCAPE_DATA to the folder that holds corpora/")
    return Path(os.environ["PLAYSCAPE_DATA"], "corpora", f"{name}.csv.gz")


def files_of(corpus: str) -> list[Path]:
    return list(map(corpus_file, CORPORA[corpus]))


@contextmanager
def temporary_library(*files: Path) -> Iterator[engine.Library]:
    with tempfile.TemporaryDirectory() as folder, engine.Library(folder) as library:
        if files:
            engine.import_files(library, files)
        yield library
