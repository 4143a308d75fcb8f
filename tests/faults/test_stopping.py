"""Work that is killed or closed halfway loses nothing, and leaves nothing running."""

import random
import subprocess
import time
from dataclasses import replace
from functools import partial

import psutil
import pytest
from PySide6.QtWidgets import QMessageBox

import engine
from engine.audio.store import open_sound_store
from engine.files import partial_of
from explorer.cli import main
from explorer.jobs import online, sound, tasks
from tests.engine.sources import layouts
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


def descendants(pid=None):
    return set(psutil.Process(pid).children(recursive=True))


def kill(process):
    children = descendants(process.pid)
    process.kill()
    process.wait()
    assert_gone(children)


def close_during(qtbot, window, start):
    earlier = descendants()
    with qtbot.waitSignal(window.jobs.progressed, timeout=PATIENCE):
        start()
        started = descendants() - earlier
    started |= descendants() - earlier
    window.close()
    assert_gone(started)
    assert started


@pytest.mark.parametrize("work", WORK)
@pytest.mark.slow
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
        kill(process)
        assert contents() == before
        assert written == (saved.exists() and saved.read_bytes())
        with engine.Library(precious) as library:
            assert len(library) in (count, count + 2000)
            assert engine.open_model(library).neighbours(1)


@pytest.mark.slow
def test_an_analysis_that_is_killed_keeps_what_it_had_heard(
    precious, contents, command, music, prepared
):
    def heard():
        with open_sound_store(precious) as store:
            return len(store.fingerprints())

    before, _ = contents(), heard()
    process = subprocess.Popen(command("analyse", music), stderr=subprocess.DEVNULL)
    while not heard():
        assert process.poll() is None
        time.sleep(0.02)
    kill(process)
    kept = heard()
    assert contents() == before
    with engine.Library(precious) as library:
        whole = prepared[2]
        assert engine.analyse(library, music) == replace(whole, analysed=whole.analysed - kept)


def jobs_of(window, table, scratch):
    workflow, ids = window.workflow, window.session.atlas.ids
    return {
        "import": lambda: workflow.import_files([str(table)]),
        "train": lambda: workflow.train(engine.Settings(epochs=1000)),
        "evaluate": lambda: workflow.run("", tasks.evaluate, models=[1], coverage=0.3),
        "duplicates": lambda: workflow.run("", tasks.find_duplicates),
        "map again": lambda: workflow.map_selection(ids[:100]),
        "statistics": lambda: workflow.run("", tasks.describe_library),
        "save a table": lambda: workflow.save_table("vectors", scratch / "map.csv"),
        "export": lambda: workflow.save(tasks.export_model, scratch / "m.zip", model=1),
    }


@pytest.mark.parametrize(
    "job",
    [
        "import", "train", "evaluate", "duplicates", "map again", "statistics", "save a table",
        "export",
    ],
)  # fmt: skip
def test_closing_the_window_during_a_job(
    qtbot, open_window, precious, contents, large_table, tmp_path, job
):
    before, window = contents(), open_window(precious)
    close_during(qtbot, window, jobs_of(window, large_table, tmp_path)[job])
    assert contents() == before
    assert not list(precious.glob("models/scratch/*/"))


@pytest.mark.parametrize("closes", [False, True])
def test_a_stopped_save_leaves_no_half_of_a_file(qtbot, open_window, precious, tmp_path, closes):
    window, file = open_window(precious), tmp_path / "map.csv"
    partial_of(file).write_text("what a job had written when it was stopped")
    window.workflow.save_table("vectors", file)
    window.close() if closes else window.jobs.cancel()
    qtbot.waitUntil(lambda: not list(tmp_path.glob("*map.csv*")))


@pytest.mark.slow
def test_closing_the_window_during_work_on_sound(qtbot, open_window, analysed, music):
    before, folder = list(analysed), analysed.folder
    engine.train(analysed, engine.Settings(preset="quick"))
    for task, given in (
        (sound.analyse, {"music": str(music), "weights": None}),
        (sound.train_transitions, {"settings": {}}),
    ):
        window = open_window(analysed.folder)
        close_during(qtbot, window, partial(window.jobs.start, "", folder, task, **given))
    assert list(analysed) == before
    assert len(engine.flow(analysed, music / "Anvil" / "9.mp3", engine.FlowSettings(length=4))) == 4


def test_closing_the_window_during_a_download(qtbot, open_window, precious, contents, host):
    before, window = contents(), open_window(precious)
    host.content, host.drop_after = layouts.aotm({"Mix": [("A", "B")]}), 1
    given = {"key": "aotm", "url": host.url, "file": None, "downloads": str(precious / "files")}
    close_during(qtbot, window, lambda: window.workflow.run("", online.get_corpus, **given))
    assert contents() == before
    host.drop_after = None
    with engine.Library(precious) as library:
        assert engine.get_corpus(library, "aotm", precious / "files", url=host.url).playlists == 1


def test_a_job_that_the_system_kills_becomes_advice(qtbot, open_window, precious, contents):
    before, window, earlier = contents(), open_window(precious), descendants()
    window.workflow.train(engine.Settings(epochs=1000))
    [job] = descendants() - earlier
    qtbot.waitUntil(lambda: bool(job.children()), timeout=PATIENCE)
    trainers = job.children()
    job.kill()
    finish_jobs(qtbot, window)
    assert_gone(trainers)
    [box] = window.findChildren(QMessageBox)
    assert "Close other programs and try again" in box.text() + box.informativeText()
    assert contents() == before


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
    assert (window.session.model.info.id, window.session.model.newcomers) == (2, 1)
    assert contents() == before
