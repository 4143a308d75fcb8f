"""Work that is killed or closed halfway loses nothing, and leaves nothing running."""

import random
import subprocess
import time

import psutil
import pytest

import engine
from explorer.cli import main
from tests.explorer.gestures import PATIENCE, finish_jobs

WORK = {
    "import": ["import", "{table}"],
    "train": ["train", "--preset", "quick"],
    "save": ["map", "{saved}", "--vectors"],
    "remove": ["sources", "--remove", "{extra}"],
}


def assert_gone(processes):
    _, alive = psutil.wait_procs(processes, timeout=20)
    assert [each for each in alive if each.status() != psutil.STATUS_ZOMBIE] == []


@pytest.mark.parametrize("work", WORK)
def test_a_kill_at_any_moment(precious, contents, command, large_table, tmp_path, work):
    before, saved, chance = contents(), tmp_path / "saved.csv", random.Random(work)
    with engine.Library(precious) as library:
        count = len(library)

    def start():
        with engine.Library(precious) as library:
            if len(library) > count and work == "import":
                engine.remove_source(library, library.sources()[-1].id)
            if work == "remove":
                engine.import_files(library, large_table)
            given = {"table": large_table, "saved": saved, "extra": library.sources()[-1].id}
        line = command(*(part.format(**given) for part in WORK[work]))
        return subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    process, began = start(), time.monotonic()
    assert process.wait() == 0
    whole, written = time.monotonic() - began, saved.exists() and saved.read_bytes()
    for part in range(1, 4):
        process = start()
        time.sleep(whole * (part + chance.random()) / 4)
        children = psutil.Process(process.pid).children(recursive=True)
        process.kill()
        process.wait()
        assert_gone(children)
        assert contents() == before
        assert written == (saved.exists() and saved.read_bytes())
        with engine.Library(precious) as library:
            assert len(library) in (count, count + 2000)
            assert engine.open_model(library).neighbours(1)


@pytest.mark.parametrize("job", ["import", "train", "evaluate", "duplicates", "map again"])
def test_closing_the_window_during_a_job(qtbot, open_window, precious, contents, large_table, job):
    before, earlier, window = contents(), psutil.Process().children(), open_window(precious)
    workflow = window.workflow
    with qtbot.waitSignal(window.jobs.progressed, timeout=PATIENCE):
        {
            "import": lambda: workflow.import_files([str(large_table)]),
            "train": lambda: workflow.train(engine.Settings(epochs=1000)),
            "evaluate": lambda: workflow.run("", "evaluate", models=[1], coverage=0.3),
            "duplicates": lambda: workflow.find_duplicates(print),
            "map again": lambda: workflow.map_again(window.browser.atlas.ids[:100]),
        }[job]()
    started = set(psutil.Process().children(recursive=True)) - set(earlier)
    window.close()
    assert_gone(started)
    assert started
    assert contents() == before
    assert not list(precious.glob("models/scratch/*/"))


def test_a_command_while_the_window_trains(qtbot, open_window, precious, contents, tmp_path):
    before, window = contents(), open_window(precious)
    (tmp_path / "Late.txt").write_text("Blue Band 1 - Blue Song 1\nSomeone - Something")
    with qtbot.waitSignal(
        window.jobs.progressed, timeout=PATIENCE, check_params_cb=lambda now: now.done > 0.02
    ):
        window.workflow.train(engine.Settings(preset="quick"))
    for line in (["import", str(tmp_path / "Late.txt")], ["neighbours", "Late"]):
        assert main([*line, "--library", str(precious)]) == 0
    finish_jobs(qtbot, window)
    window.workflow.update_map()
    finish_jobs(qtbot, window)
    assert (window.browser.model.info.id, window.browser.model.newcomers) == (2, 1)
    assert contents() == before
