import os
import shutil
import subprocess
import sys

import pytest

import engine
from tests.engine.sources.surroundings import host  # noqa: F401
from tests.explorer.conftest import open_window  # noqa: F401
from tests.music import analysed, music, prepared  # noqa: F401
from tests.tables import write_table


@pytest.fixture
def precious(described):
    """A library with a model, in which a person has saved and named things."""
    described.notes.save_selection("Mine", [1, 2, 3])
    engine.save_playlist(described, "Made", described.tracks(1)[:3])
    atlas = engine.open_atlas(described)
    atlas.sheet.rename(0, "Home")
    engine.correct_genres(atlas, {0: "Jazz"})
    engine.open_atlas(described)
    described.close()
    return described.folder


@pytest.fixture
def contents(precious):
    """All that the library holds and that could not be made again."""
    with engine.Library(precious) as library:
        ids = library.ids()

    def read():
        with engine.Library(precious) as library:
            assert library.db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            notes, corpus = library.notes, library.corpus(ids)
            return (
                corpus.names,
                corpus.spelling_ids[corpus.entries].tolist(),
                notes.selection("Mine").tolist(),
                [named.name for named in notes.region_names()],
                {genre: held.tolist() for genre, held in notes.genre_corrections().items()},
            )

    return read


@pytest.fixture(scope="session")
def large_table(tmp_path_factory):
    rows = [(n // 20, "New", f"Artist {n % 999}", f"Title {n % 20_011}") for n in range(40_000)]
    return write_table(tmp_path_factory.mktemp("large") / "large.csv", rows)


@pytest.fixture
def command(precious):
    def line(*arguments):
        return [sys.executable, "-m", "explorer", "--library", precious, *map(str, arguments)]

    return line


@pytest.fixture
def finish(command):
    """Runs a command under a limit, as a person with no special rights."""

    def run(*arguments, limit=None):
        plain = ["setpriv", "--bounding-set", "-dac_override"] * (os.geteuid() == 0)
        line = plain + (["prlimit", limit] if limit else []) + command(*arguments)
        if not shutil.which(line[0]):
            pytest.skip(f"needs {line[0]}")
        return subprocess.run(line, capture_output=True, text=True)

    return run
