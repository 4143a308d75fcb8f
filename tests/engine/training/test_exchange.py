import io
import json
import zipfile

import numpy as np
import pytest

import engine
from engine.model.layout import align_layout


@pytest.fixture
def exported(trained, tmp_path):
    engine.export_model(engine.open_model(trained), tmp_path / "model.zip")
    return tmp_path / "model.zip"


def rewritten(file, name, content):
    with zipfile.ZipFile(file) as archive:
        members = {member: archive.read(member) for member in archive.namelist()}
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for member, data in (members | {name: content(members.get(name))}).items():
            archive.writestr(member, data)
    return file


def array(change):
    def content(old):
        np.save(new := io.BytesIO(), change(np.load(io.BytesIO(old))))
        return new.getvalue()

    return content


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("../outside.npy", lambda _: b"", "files that no model has"),
        ("encoder/table.npy", lambda old: old[:500], "damaged"),
        ("encoder/table.npy", lambda _: bytes(50 << 20), "more than a model"),
        ("model.json", lambda _: b"[]", "damaged"),
        ("model.json", lambda old: json.dumps(json.loads(old) | {"format": 9}), "another version"),
        ("model.json", lambda old: json.dumps(json.loads(old) | {"sources": 1}), "damaged"),
        ("model.json", lambda old: old.replace(b'"seed": 0', b'"seed": 0.5'), "a whole number"),
        ("identities.npy", lambda old: old.replace(b"}", b"(", 1), "header is damaged"),
        ("encoder/keys.npy", array(lambda keys: keys[::-1]), "not in order"),
        ("encoder/table.npy", array(lambda table: table[:, :1]), "not as its settings say"),
        ("encoder/table.npy", array(lambda table: table[1:]), "one row for each key"),
        ("encoder/table.npy", array(lambda table: table * np.nan), "no training gives"),
    ],
)
def test_a_bad_file_is_refused_and_changes_nothing(trained, exported, name, content, cause):
    with pytest.raises(engine.PlayscapeError, match=cause):
        engine.import_model(trained, rewritten(exported, name, content))
    assert len(engine.models(trained)) == 1


def test_bare_ids_of_another_corpus_are_not_taken_for_the_models(library, add, tmp_path):
    add([(n // 4, n % 9) for n in range(80)], ["playlist_id", "track_id"])
    engine.export_model(engine.train(library, engine.Settings(preset="quick")), tmp_path / "m.zip")
    assert "9 of its 9" in engine.import_model(library, tmp_path / "m.zip").info.notes[0]
    (tmp_path / "other.csv").write_text("playlist_id,track_id\n1,3\n1,5\n2,5\n")
    with engine.Library(tmp_path / "other") as other:
        engine.import_files(other, tmp_path / "other.csv")
        with pytest.raises(engine.PlayscapeError, match="none of the tracks"):
            engine.import_model(other, tmp_path / "m.zip")


def test_a_deleted_models_number_is_not_used_again(trained):
    engine.rename_model(trained, 1, " First  try ")
    assert engine.models(trained)[0].name == "First try"
    engine.delete_model(trained, 1)
    assert engine.train(trained, engine.Settings(preset="quick")).info.id == 2
    assert [info.id for info in engine.models(trained)] == [2]


def test_a_new_map_faces_the_way_that_the_first_does(trained):
    first = engine.open_model(trained)
    mirrored = first.xy @ np.array([[0.6, 0.8], [0.8, -0.6]], np.float32)
    assert align_layout(mirrored, first.ids, first.ids, first.xy) == pytest.approx(
        first.xy, abs=1e-5
    )
    second = engine.train(trained, engine.Settings(encoder="weave", seed=4))
    assert align_layout(second.xy, second.ids, first.ids, first.xy) == pytest.approx(
        second.xy, abs=1e-3
    )
