"""Runs a function in a child process that reports progress and can be killed at any moment.

The two processes exchange lines of JSON, so nothing is unpickled and a calling script needs no
`__main__` guard. The child ends itself when its standard input closes: it never outlives its
parent, however the parent dies.
"""

import atexit
import dataclasses
import json
import os
import pkgutil
import queue
import subprocess
import sys
import tempfile
import threading
import traceback
from contextlib import ExitStack
from typing import Any, Self

from engine.errors import EXPECTED_ERRORS, PlayscapeError, describe_error
from engine.progress import Progress, Report, ignore_progress


class WorkerCrashError(PlayscapeError):
    """The child failed unexpectedly. `details` holds what it printed."""

    def __init__(self, message: str, details: str) -> None:
        super().__init__(message)
        self.details = details


class Worker:
    """Starts `target`, a "module:function", as `function(**arguments, report=…)`.

    The arguments come later, in `call`, so the child can import while the parent prepares them.
    It can be called again once it has returned, but not after it has raised.
    """

    def __init__(self, target: str) -> None:
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(
            [sys.executable, *(() if hasattr(sys, "frozen") else ("-P", "-m")), __name__, target],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            # Its own session keeps Ctrl+C for the parent, who then ends it in good order.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            # OpenMP threads that spin while idle starve the window and the other worker.
            env={"OMP_WAIT_POLICY": "PASSIVE", **os.environ},
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        self._process.communicate()
        self._log.close()

    def kill(self) -> None:
        """Safe from any thread. A `call` in progress then raises."""
        self._process.kill()

    def call(self, report: Report, **arguments: object) -> Any:
        """Relays the function's progress, and returns its result or raises its error."""
        requests, responses = self._process.stdin, self._process.stdout
        assert requests and responses
        try:
            requests.write(json.dumps(arguments).encode() + b"\n")
            requests.flush()
        except OSError:
            raise self._crash() from None
        for line in responses:
            if not line.endswith(b"\n"):
                break
            match json.loads(line):
                case {"progress": progress}:
                    report(Progress(**progress))
                case {"result": result}:
                    return result
                case {"refusal": message}:
                    raise PlayscapeError(message)
                case {"crash": message, "details": details}:
                    raise WorkerCrashError(message, details)
        raise self._crash()

    def _crash(self) -> WorkerCrashError:
        status = self._process.wait()
        self._log.seek(0)
        details = self._log.read().decode(errors="replace")
        cause = (
            "it was killed, perhaps for lack of memory. Close other programs and try again"
            if status == -9
            else f"status {status}"
        )
        return WorkerCrashError(f"The job stopped unexpectedly: {cause}", details)


class Service:
    """A worker that starts on first use, and stays for later calls from any thread."""

    def __init__(self, target: str) -> None:
        self._target, self._lock = target, threading.Lock()
        self._running = ExitStack()
        self._worker: Worker | None = None
        atexit.register(self._running.close)

    def call(self, **arguments: object) -> Any:
        with self._lock:
            self._worker = self._worker or self._running.enter_context(Worker(self._target))
            try:
                return self._worker.call(ignore_progress, **arguments)
            except BaseException:
                self._worker = None
                self._running.close()
                raise


def serve(target: str) -> None:
    """The child's main loop: calls `target` for each request, until one fails."""
    # The pipes move to private descriptors, where no library can print into them or block on them.
    requests, responses = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)

    def send(**message: object) -> None:
        print(json.dumps(message), file=responses, flush=True)

    calls: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def follow_parent() -> None:
        for line in requests:
            calls.put(line)
        os._exit(1)

    try:
        function = pkgutil.resolve_name(target)
        threading.Thread(target=follow_parent, daemon=True).start()
        while True:
            arguments = json.loads(calls.get())
            send(
                result=function(**arguments, report=lambda p: send(progress=dataclasses.asdict(p)))
            )
    except WorkerCrashError as error:
        send(crash=str(error), details=error.details)
    except EXPECTED_ERRORS as error:
        send(refusal=describe_error(error))
    except Exception as error:
        cause = f"{type(error).__name__}: {error}".splitlines()[0]
        send(crash=f"The job failed: {cause}", details=traceback.format_exc())
    finally:
        os._exit(0)


if __name__ == "__main__":
    # Under its own name, so that the errors it catches are the classes that others raise.
    from engine import worker

    worker.serve(sys.argv[1])
