"""What the launcher can install on this computer, and which build of torch suits it.

It runs before anything is installed, and on Pythons that are too old, so that it can say so.
"""

from __future__ import annotations

import platform
import subprocess
import sys
import sysconfig
from typing import NamedTuple

Version = tuple  # of ints, such as (2, 34)

_MIN_GLIBC = {"x86_64": (2, 34), "aarch64": (2, 39)}
_MIN_MACOS = (15,)
_HIDDEN_MACOS = (10, 16)
"""What every macOS from 11 on tells a program that was built for an older one."""


class Computer(NamedTuple):
    system: str
    """As in `sys.platform`."""
    machine: str
    """What this Python was built for: x86_64, aarch64, or something else."""
    release: Version
    """Of glibc on Linux, and of macOS. Empty if there is none."""
    python: Version
    is_standard_python: bool = True


class NvidiaCard(NamedTuple):
    capability: Version
    driver: Version


def this_computer() -> Computer:
    machine, release = platform.machine(), ""
    if sys.platform == "win32":
        # An x86-64 Python runs on Windows on ARM too, and has wheels.
        machine = sysconfig.get_platform().rpartition("-")[2]
    elif sys.platform == "darwin":
        release = platform.mac_ver()[0]
    elif platform.libc_ver()[0] == "glibc":
        release = platform.libc_ver()[1]
    machine = {"amd64": "x86_64", "arm64": "aarch64"}.get(machine, machine)
    is_standard = sys.implementation.name == "cpython" and sys.maxsize > 2**32
    is_standard = is_standard and not sysconfig.get_config_var("Py_GIL_DISABLED")
    return Computer(sys.platform, machine, _version(release), sys.version_info[:2], is_standard)


def unsupported(computer: Computer) -> str | None:
    """Why the pinned packages cannot be installed, or None if they can."""
    system, machine, release, python, is_standard = computer
    if not (3, 11) <= python <= (3, 14):
        return f"Playscape needs Python 3.11 to 3.14, and this is {_text(python)}."
    if not is_standard:
        return "Playscape needs the usual 64-bit CPython, and not a 32-bit or free-threaded one."
    if system == "darwin":
        if machine != "aarch64":
            return (
                "Playscape does not run on Intel Macs: torch and numba have no build for them."
                " On Apple silicon, use a Python that is built for arm64."
            )
        if release < _MIN_MACOS and release[:2] != _HIDDEN_MACOS:
            return f"Playscape needs macOS 15 or later for faiss, and this is {_text(release)}."
    elif system == "win32":
        if machine != "x86_64":
            return "Playscape does not run on Windows on ARM: its packages have no build for it."
    elif system != "linux" or machine not in _MIN_GLIBC:
        return f"Playscape does not run on {system} on {machine}: torch has no build for it."
    elif release < _MIN_GLIBC[machine]:
        least, found = _text(_MIN_GLIBC[machine]), _text(release) or "another C library"
        return f"Playscape needs glibc {least} or later for Qt, and this system has {found}."
    return None


def nvidia_card() -> NvidiaCard | None:
    """The first one, as its driver reports it."""
    query = ["nvidia-smi", "--query-gpu=compute_cap,driver_version", "--format=csv,noheader"]
    try:
        answer = subprocess.check_output(query, stderr=subprocess.DEVNULL, timeout=20)
        capability, driver = answer.decode().splitlines()[0].split(",")
    except (OSError, subprocess.SubprocessError, ValueError, IndexError):
        return None
    return NvidiaCard(_version(capability), _version(driver))


def torch_build(system: str, card: NvidiaCard | None) -> str:
    """A build's name in PyTorch's own index, or "usual" for the one that pip finds by itself.

    The usual build has CUDA 13 on Linux, and no CUDA elsewhere.
    """
    if card is None or card.capability < (5, 0) or card.driver < (528,):
        return "cpu" if system == "linux" else "usual"
    # CUDA 13 needs capability 7.5 and driver 580. CUDA 12.6 knows no capability above 9.
    if card.capability < (7, 5) or (card.driver < (580,) and card.capability < (10, 0)):
        return "cu126"
    return "usual" if system == "linux" else "cu130"


def _version(text: str) -> Version:
    return tuple(int(part) for part in text.strip().split(".") if part.isdecimal())


def _text(version: Version) -> str:
    return ".".join(map(str, version))
