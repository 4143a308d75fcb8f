"""Sets Playscape up in the checkout's `.venv`, then runs it.

python3 packaging/launch.py [ARGUMENT…]     playscape, with any arguments
python3 packaging/launch.py --test […]      the tests, with any arguments for pytest
python3 packaging/launch.py --set-up        only the set-up
"""

from __future__ import annotations

import hashlib
import os
import re
import subprocess
import sys
from pathlib import Path

import platforms

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
PINS = ROOT / "packaging" / "pins.txt"
TORCH_INDEX = "https://download.pytorch.org/whl"


def stamp() -> Path:
    """The file that exists once this checkout's packages are installed."""
    wanted = PINS.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)
    return VENV / f"installed-{hashlib.sha256(wanted).hexdigest()[:16]}"


def succeeds(*command: object) -> bool:
    return subprocess.call(list(map(str, command)), cwd=ROOT, stdout=sys.stderr) == 0


def install_python_packages() -> None:
    print(f"Installing Playscape into {VENV}. This takes a few minutes, once.", file=sys.stderr)
    for earlier in VENV.glob("installed-*"):
        earlier.unlink()
    if succeeds(sys.executable, "-m", "venv", VENV):
        install_torch()
        if succeeds(PYTHON, "-m", "pip", "install", "--constraint", PINS, "--editable", ".[test]"):
            return stamp().touch()
    sys.exit("The set-up failed: see the messages above.")


def install_torch() -> None:
    """Gets the build that suits this computer. Failing that, the usual one comes with the rest."""
    build = os.environ.get("PLAYSCAPE_TORCH")
    build = build or platforms.torch_build(sys.platform, platforms.nvidia_card())
    if build == "usual":
        return
    [pin] = re.findall(r"^torch==\S+", PINS.read_text(), re.MULTILINE)
    # Its dependencies come later, at their pinned versions, from the usual index.
    options = ["--no-deps", "--retries=1", "--timeout=8", f"--index-url={TORCH_INDEX}/{build}"]
    if not succeeds(PYTHON, "-m", "pip", "install", *options, f"{pin}+{build}"):
        print(f"Cannot get torch's {build} build. Taking the usual one.", file=sys.stderr)


def install_qt_libraries(*, for_window: bool) -> None:
    sys.path.insert(0, str(ROOT))
    from explorer import qt_libraries

    command = qt_libraries.install_command(for_x11=for_window and qt_libraries.uses_x11())
    if command is None:
        return
    print(f"Qt needs system libraries that are missing:\n\n    {command}\n", file=sys.stderr)
    agreed = bool(os.environ.get("CI")) or (
        sys.stdin.isatty() and input("Run that now? [Y/n] ").strip().lower() in ("", "y", "yes")
    )
    if not agreed or subprocess.call(command, shell=True, stdout=sys.stderr):
        sys.exit("Install them with the line above, then try again.")


def main(arguments: list[str]) -> int:
    is_set_up = stamp().exists()
    refusal = None if is_set_up else platforms.unsupported(platforms.this_computer())
    if refusal:
        sys.exit(refusal)
    mode = arguments[0] if arguments else None
    # The command line works without Qt.
    if mode in (None, "--library", "--test", "--set-up"):
        install_qt_libraries(for_window=mode is None)
    if not is_set_up:
        install_python_packages()
    if mode == "--set-up":
        return 0
    if mode == "--test":
        workers = ["--numprocesses=logical", "--maxprocesses=4", "--dist=worksteal"]
        # Each core has a process already, and idle threads would spin against the others.
        env = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", **os.environ}
        line = [str(PYTHON), "-m", "pytest", *workers, *arguments[1:]]
        return subprocess.call(line, cwd=ROOT, env=env)
    return subprocess.call([str(PYTHON), "-P", "-m", "explorer", *arguments])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
