import os
import signal
import subprocess
import sys
import time

import pytest
from filelock import FileLock, Timeout

from engine.errors import PlayscapeError
from engine.progress import Progress
from engine.worker import Worker, WorkerCrashError


def act(how, report):
    print("a library that prints must not garble the answer")
    report(Progress("Acting", 0.5))
    if how == "refuse":
        raise PlayscapeError("No, because")
    if how == "die":
        os.kill(os.getpid(), signal.SIGKILL)
    return {"answer": 1 / len(how)}


def hang(lock, report):
    with FileLock(lock):
        report(Progress("Holding the lock", 0))
        time.sleep(60)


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
        import sys
        from engine.worker import Worker
        report = lambda progress: print(progress.stage, flush=True)
        Worker("tests.engine.test_worker:hang").call(report, lock=sys.argv[1])"""
    lock = FileLock(tmp_path / "lock")
    command = [sys.executable, "-c", script, lock.lock_file]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        with pytest.raises(Timeout):
            lock.acquire(timeout=0)
        parent.kill()
    with lock.acquire(timeout=20):
        assert lock.is_locked
