"""A library, its model, a draft and a model's export that 0.2.0 made (see `make`) open whole."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import engine
from engine.compose.autosave import saved_drafts
from tests.engine.released.make import answers


@pytest.fixture
def library(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("0.2.0.tar.xz"), tmp_path, filter="data")
    with engine.Library(tmp_path / "library") as opened:
        yield opened


@pytest.fixture
def then(library, tmp_path):
    return json.loads((tmp_path / "answers.json").read_text())


def test_the_library_and_its_model_answer_as_they_did(library, then):
    now = answers(library)
    for part in ("tracks", "regions", "queries"):
        assert now[part] == then[part]
    for part in ("xy", "vectors"):
        assert np.array(now[part]) == pytest.approx(np.array(then[part]), abs=1e-4)
    assert now["neighbours"] == {
        name: [[other, pytest.approx(score, abs=1e-4)] for other, score in nearest]
        for name, nearest in then["neighbours"].items()
    }
    assert [(info.id, info.name) for info in engine.models(library)] == [(1, "Small")]


def test_the_draft_keeps_its_tracks_and_marks(library, then):
    draft = saved_drafts(library)[0]
    assert draft.name == "Unfinished"
    assert [[t.artist, t.title] for t in draft.tracks] == next(iter(then["tracks"].values()))[:3]
    marks = [(row.suggested, row.kept, row.pinned) for row in draft.rows]
    assert marks == [(False, False, True), (True, True, False), (True, False, False)]


def test_the_export_imports_there_and_into_a_new_library(library, then, tmp_path):
    engine.save_entries(library, library.ids(), tmp_path / "entries.csv")
    with engine.Library(tmp_path / "new") as new:
        engine.import_files(new, tmp_path / "entries.csv")
        for each in (library, new):
            vectors = engine.import_model(each, tmp_path / "model.zip").vectors
            assert vectors == pytest.approx(np.array(then["vectors"]), abs=1e-4)
