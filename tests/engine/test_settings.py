import json
import shutil
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest

import engine
from engine.model.checkpoints import checkpoint_of
from engine.settings import Settings


def test_numpys_numbers_become_plain_and_a_zero_out_of_range_is_unset():
    settings = Settings(seed=np.int64(3), epochs=0, attention_dropout=0, encoder="nmt").resolved()
    stored = json.loads(json.dumps(asdict(settings)))
    assert (stored["seed"], stored["epochs"], stored["attention_dropout"]) == (3, 30, 0)


def test_every_old_name_is_migrated():
    old = {
        "most_examples": 1001, "most_tracks": 1002, "least_plays": 3, "negatives": 4,
        "exponent": 0.5, "start": "random", "blindness": 0.6, "read_out": "mean",
        "least_playlists": 7, "least_left": 0.8, "shortest": 9, "longest": 10,
    }  # fmt: skip
    assert Settings.from_stored(old) == Settings(
        max_examples=1001, max_tracks=1002, min_count=3, negative=4,
        ns_exponent=0.5, init="random", attention_dropout=0.6, pooling="mean",
        min_playlists=7, min_share_left=0.8, min_length=9, max_length=10,
    )  # fmt: skip


def test_a_released_model_is_migrated_without_a_write(tmp_path):
    archive = Path(__file__).parent / "released" / "0.2.0.tar.xz"
    shutil.unpack_archive(archive, tmp_path, filter="data")
    folder = tmp_path / "library" / "models"
    stored, paths = (folder / "1" / "model.json").read_text(), [folder, *folder.rglob("*")]
    assert "most_examples" in stored
    for path in paths:
        path.chmod(0o555)
    with engine.Library(tmp_path / "library") as library:
        expected = Settings(name="Small", dimensions=8).resolved()
        assert engine.open_model(library).info.settings == expected
        assert (folder / "1" / "model.json").read_text() == stored
        for path in paths:
            path.chmod(0o755)
        assert engine.import_model(library, tmp_path / "model.zip").info.settings == expected


@pytest.mark.parametrize(
    ("preset", "released"), [("quick", "264d73e210c9"), ("thesis", "c304d9c6c2de")]
)
def test_a_checkpoint_is_where_the_release_left_it(library, preset, released):
    settings = Settings(encoder="nmt", preset=preset).resolved()
    assert checkpoint_of(library, settings).name == f"{library.revision}-{released}"
