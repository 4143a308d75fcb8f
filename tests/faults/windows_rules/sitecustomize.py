"""Simulates Windows on Linux: what a process has open or mapped cannot be moved or deleted.

Python runs this at the start of each process that has the folder on its path.
"""

import errno
import os
import sys
from contextlib import suppress
from pathlib import Path

import psutil

os.environ.setdefault("FIRST_PROCESS", str(os.getpid()))


def in_use():
    first = psutil.Process(int(os.environ["FIRST_PROCESS"]))
    for process in (first, *first.children(recursive=True)):
        with suppress(psutil.Error, OSError):
            for line in Path(f"/proc/{process.pid}/maps").read_text().splitlines():
                yield from line.split(maxsplit=5)[5:]
            yield from (file.path for file in process.open_files())


def refuse_what_is_in_use(event, arguments):
    match event, arguments:
        case "os.rename", (old, new, *_):
            paths = [old, new]
        case "os.remove", (path, folder):
            paths = [path if folder in (None, -1) else f"/proc/self/fd/{folder}/{path}"]
        case _:
            return
    # Locks are taken in another way there.
    targets = tuple(f"{os.path.realpath(p)}/" for p in paths if not str(p).endswith("lock"))
    if any(f"{path}/".startswith(targets) for path in in_use()):
        raise PermissionError(errno.EACCES, "The file is in use", paths[0])


sys.addaudithook(refuse_what_is_in_use)
