"""A GPU that fails, all simulated, loses nothing and is not taken for another fault."""

import os
from pathlib import Path

import pytest

import engine
from engine.audio.store import open_sound_store
from engine.worker import Worker
from tests.music import music, prepared  # noqa: F401

SEQUENCE = engine.Settings(encoder="nmt", dimensions=16, epochs=2, init="random", layout_steps=50)


class StopError(Exception):
    pass


@pytest.fixture
def simulate(monkeypatch, pytestconfig):
    def start(fault):
        paths = Path(__file__).with_name("simulated_gpu"), pytestconfig.rootpath
        monkeypatch.setenv("PYTHONPATH", os.pathsep.join(map(str, paths)))
        monkeypatch.setenv("GPU_FAULT", fault)

    return start


@pytest.fixture
def checkpoint(trained):
    def stop(progress):
        if progress.loss:
            raise StopError

    with pytest.raises(StopError):
        engine.train(trained, SEQUENCE, stop)
    [latest] = trained.folder.glob("models/checkpoints/*/latest")
    return latest


def test_a_full_gpu_keeps_the_checkpoint(trained, checkpoint, simulate):
    before, stages = (checkpoint / "table.npy").read_bytes(), []
    simulate("full")
    with pytest.raises(engine.PlayscapeError, match="GPU ran out of memory"):
        engine.train(trained, SEQUENCE)
    assert (checkpoint / "table.npy").read_bytes() == before
    simulate("none")
    engine.train(trained, SEQUENCE, lambda now: stages.append(now.stage))
    assert any("from a checkpoint" in stage for stage in stages)


def test_a_damaged_checkpoint_is_not_trained_on(trained, checkpoint):
    content = (checkpoint / "table.npy").read_bytes()
    (checkpoint / "table.npy").write_bytes(content[:-500] + bytes(500))
    with pytest.raises(engine.PlayscapeError, match="checkpoint was damaged"):
        engine.train(trained, SEQUENCE)
    assert not checkpoint.exists()


@pytest.mark.parametrize(
    ("fault", "device", "reason"),
    [
        ("cuda", "auto", "a test on the GPU failed (no kernel image is available)"),
        ("mps", "mps", "torch 2.13 has known faults on Apple GPUs"),
    ],
)
def test_training_uses_the_processor_and_says_why(trained, simulate, fault, device, reason):
    simulate(fault)
    settings, stages = engine.Settings(preset="quick", device=device), set()
    model = engine.train(trained, settings, lambda now: stages.add(now.stage))
    assert model.info.notes == [f"Trained on the processor, because {reason}."]
    assert f"Learning on the processor, because {reason}" in stages


def test_a_broken_gpu_that_was_asked_for_is_refused(trained, simulate):
    simulate("cuda")
    with pytest.raises(engine.PlayscapeError, match=r"Cannot use the GPU: .*no kernel image"):
        engine.train(trained, engine.Settings(device="cuda"))


def choose_with_two_gigabytes_free(needed, report):
    """In a worker, since torch stays out of the tests' process. "meta" stands in for a GPU."""
    import torch

    from engine import devices

    try_kernels = devices._try_kernels
    devices._try_kernels = lambda _: try_kernels(torch.device("cpu"))
    torch.accelerator.current_accelerator = lambda check_available: torch.device("meta")
    torch.accelerator.get_memory_info = lambda _: (2e9, 8e9)
    return [devices.choose_device("auto", each).stage("Learning") for each in needed]


def test_a_working_gpu_is_used_if_it_has_room(simulate):
    simulate("none")
    with Worker("tests.faults.test_devices:choose_with_two_gigabytes_free") as worker:
        assert worker.call(print, needed=[1.5, 3]) == [
            "Learning on the GPU",
            "Learning on the processor, because this needs about 3.0 GB of GPU memory"
            " and 2.0 GB are free",
        ]


def test_analysis_blames_no_file_for_the_device(library, music, simulate):  # noqa: F811
    simulate("tagger")
    with pytest.raises(engine.PlayscapeError, match=r"tagger failed .*launch failure"):
        engine.analyse(library, music / "Orbit")
    with open_sound_store(library.folder) as store:
        assert store.problems() == {}
    simulate("cuda")
    stages = []
    report = engine.analyse(library, music / "Orbit", lambda now: stages.append(now.stage))
    assert (report.files, report.skipped) == (4, {})
    assert any("on the processor, because a test on the GPU failed" in each for each in stages)
