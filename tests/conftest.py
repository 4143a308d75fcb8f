import os
import shutil
import tempfile
import threading
import time
from pathlib import Path

import pytest
from hypothesis import settings

import engine
from tests.described import build
from tests.famous import TAGGED, TAGGED_HEADER, famous_rows
from tests.tables import HEADER, planted_rows, write_table

THREAD_GRACE_SECONDS = 20

os.environ["QT_QPA_PLATFORM"] = "offscreen"
settings.register_profile("quick", max_examples=25, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def no_leaked_threads():
    """Fails a test if a thread that it started is still alive soon after its teardown."""
    before = set(threading.enumerate())
    yield
    # The map's painting pool is shared by the whole process.
    started = [t for t in set(threading.enumerate()) - before if not t.name.startswith("raster")]
    deadline = time.monotonic() + THREAD_GRACE_SECONDS
    for thread in started:
        thread.join(max(deadline - time.monotonic(), 0))
    if leaked := [thread.name for thread in started if thread.is_alive()]:
        pytest.fail(f"The test leaked threads: {', '.join(leaked)}", pytrace=False)


@pytest.fixture(autouse=True)
def log_apart(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


@pytest.fixture
def library(tmp_path):
    with engine.Library(tmp_path / "library") as opened:
        yield opened


@pytest.fixture
def add(library, tmp_path):
    """Imports rows as a new file, or as a new save of a named one."""

    def import_rows(rows, header=HEADER, name=None):
        folder = tmp_path if name else Path(tempfile.mkdtemp(dir=tmp_path))
        return engine.import_files(library, write_table(folder / (name or "t.csv"), rows, header))

    return import_rows


@pytest.fixture(scope="session")
def trained_once(tmp_path_factory):
    folder = tmp_path_factory.mktemp("planted")
    loner = [("loner", "Zzyzx", "Nobody", f"Unheard {n}") for n in range(5)]
    short = [("jazz-short", "x", "Blue Band 1", "Blue Song 1")]
    table = write_table(folder / "planted.csv", planted_rows() + loner + short)
    with engine.Library(folder / "library") as library:
        engine.import_files(library, table)
        engine.train(library)
    return folder / "library"


@pytest.fixture
def trained(trained_once, tmp_path):
    """A library of planted scenes, a loner and a one-track playlist, with a model."""
    with engine.Library(shutil.copytree(trained_once, tmp_path / "trained")) as library:
        yield library


@pytest.fixture
def real_data():
    if "PLAYSCAPE_DATA" not in os.environ:
        pytest.skip("PLAYSCAPE_DATA is not set")
    return Path(os.environ["PLAYSCAPE_DATA"])


@pytest.fixture(scope="session")
def described_once(tmp_path_factory):
    return build(tmp_path_factory.mktemp("described"))


@pytest.fixture
def described(described_once, tmp_path):
    """The library of `tests.described`, with a model."""
    with engine.Library(shutil.copytree(described_once, tmp_path / "described")) as library:
        yield library


@pytest.fixture
def atlas(described):
    return engine.open_atlas(described)


@pytest.fixture(scope="session")
def famous_once(tmp_path_factory):
    folder = tmp_path_factory.mktemp("famous")
    with engine.Library(folder / "library") as library:
        table = write_table(folder / "t.csv", famous_rows() + TAGGED, TAGGED_HEADER)
        engine.import_files(library, table)
        engine.train(library)
    return folder / "library"


@pytest.fixture
def famous(famous_once, tmp_path):
    """The library of `tests.famous`, with a model."""
    with engine.Library(shutil.copytree(famous_once, tmp_path / "famous")) as library:
        yield library
