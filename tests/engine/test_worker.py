import os
import signal
import subprocess
import sys
import time

import pytest

from engine.errors import PlayscapeError
from engine.progress import Progress
from engine.worker import Worker, WorkerCrashError


def act(how, report):
    print("a library that prints must not garble the answer")
    report(Progress(str(os.getpid()), 0.5))
    if how == "refuse":
        raise PlayscapeError("No, because")
    if how == "die":
        os.kill(os.getpid(), signal.SIGKILL)
    if how == "hang":
        time.sleep(60)
    return {"answer": 1 / len(how)}


@pytest.fixture(autouse=True)
def importable(monkeypatch, pytestconfig):
    monkeypatch.setenv("PYTHONPATH", str(pytestconfig.rootpath))


def test_progress_and_result_come_back():
    heard = []
    with Worker("tests.engine.test_worker:act") as worker:
        assert worker.call(heard.append, how="work") == {"answer": 0.25}
    assert [progress.done for progress in heard] == [0.5]


@pytest.mark.parametrize(
    ("how", "kind", "message"),
    [
        ("refuse", PlayscapeError, "^No, because$"),
        ("", WorkerCrashError, "ZeroDivisionError"),
        ("die", WorkerCrashError, "lack of memory"),
    ],
)
def test_a_failure_becomes_a_message(how, kind, message):
    with Worker("tests.engine.test_worker:act") as worker, pytest.raises(kind, match=message):
        worker.call(print, how=how)


def test_a_worker_ends_when_its_parent_is_killed(tmp_path):
    script = """if True:
        from engine.worker import Worker
        report = lambda progress: print(progress.stage, flush=True)
        Worker("tests.engine.test_worker:act").call(report, how="hang")"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        child = parent.stdout.readline().strip()
        parent.kill()

    def running():
        state = subprocess.run(["ps", "-o", "stat=", "-p", child], capture_output=True).stdout
        return state.strip()[:1] not in (b"", b"Z")

    deadline = time.monotonic() + 20
    while running() and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not running()
