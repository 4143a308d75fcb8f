"""Damage to a model's files is repaired or reported, and never changes an answer."""

import os
import shutil

import numpy as np
import pytest

import engine
from engine import checksums
from tests.tables import song, write_table


def zero_half(file):
    """Keeps its size and its time, as a failing disk does."""
    content, status = file.read_bytes(), file.stat()
    file.write_bytes(content[: len(content) // 2].ljust(len(content), b"\0"))
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    return file.read_bytes() != content


def answers(library):
    atlas = engine.open_atlas(library)
    model = atlas.model
    arrays = [model.ids, model.xy, model.vectors, model.encode(library.corpus())]
    arrays += [atlas.sheet.region_of_each(), *vars(atlas.traits).values()]
    return [array.tobytes() for array in arrays], model.neighbours(library.find("New"))


@pytest.mark.slow
def test_each_file_of_a_model_half_zeroed(trained, tmp_path):
    rows = [
        (n, name, *song("jazz", n + t)) for n, name in enumerate(["New", "B"]) for t in range(9)
    ]
    engine.import_files(trained, write_table(tmp_path / "new.csv", rows))
    expected, model, outcomes = answers(trained), trained.folder / "models" / "1", {}
    whole = shutil.copytree(model, tmp_path / "whole")
    for name in sorted(file.relative_to(whole) for file in whole.rglob("*.*")):
        shutil.rmtree(model)
        if not zero_half(shutil.copytree(whole, model) / name):
            continue
        try:
            assert answers(trained) == expected, name
            assert name.name == checksums.FILE_NAME or (
                (model / name).read_bytes() == (whole / name).read_bytes()
            ), name
            outcome = "rebuilt"
        except engine.PlayscapeError as error:
            assert "Model 1 is damaged" in str(error)
            outcome = "refused"
        outcomes.setdefault(outcome, set()).add(name.parts[0].partition("-")[0])
    assert outcomes == {
        "refused": {"encoder", "model.json", "trained"},
        "rebuilt": {"atlas", "newcomers"},
    }


@pytest.mark.parametrize("is_large", [False, True])
def test_a_model_without_checksums_gets_them(trained, monkeypatch, is_large):
    for file in list(trained.folder.rglob(checksums.FILE_NAME)):
        file.unlink()
    if is_large:
        monkeypatch.setattr("engine.model.model._MAX_CHECKSUM_ON_OPEN", 1000)
        model = engine.open_model(trained)
        assert not list(trained.folder.rglob(checksums.FILE_NAME))
        model.warm_up()
    else:
        engine.open_model(trained)
    zero_half(trained.folder / "models" / "1" / "trained" / "xy.npy")
    with pytest.raises(engine.PlayscapeError, match=r"trained/xy\.npy has changed"):
        engine.open_model(trained)


@pytest.fixture
def large(tmp_path):
    (file := tmp_path / "large" / "vectors.npy").parent.mkdir()
    file.write_bytes(np.random.default_rng(0).bytes(4 << 20))
    os.utime(file, (1e9, 1e9))
    checksums.record(file.parent)
    return file


def change_one_byte(file):
    content = bytearray(file.read_bytes())
    content[100_000] ^= 1
    file.write_bytes(content)


def test_a_large_file_is_read_whole_only_once_after_a_copy(large, monkeypatch):
    read, crc = [], checksums._crc
    monkeypatch.setattr(checksums, "_crc", lambda file: read.append(file) or crc(file))
    checksums.verify(large.parent)
    assert not read
    large.touch()
    for _ in range(2):
        checksums.verify(large.parent)
    assert read == [large]


@pytest.mark.parametrize("damage", [zero_half, change_one_byte, os.remove])
def test_damage_to_a_large_file_is_found(large, damage):
    damage(large)
    with pytest.raises(checksums.ChecksumError, match=r"large/vectors\.npy"):
        checksums.verify(large.parent)


def test_a_weekly_scrub_finds_what_the_sample_misses(large):
    change_one_byte(large)
    os.utime(large, (1e9, 1e9))
    os.utime(large.with_name(checksums.FILE_NAME), (1e9, 1e9))
    checksums.scrub(large.parent)
    with pytest.raises(checksums.ChecksumError):
        checksums.verify(large.parent)
