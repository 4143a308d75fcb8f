"""Sets Playscape up in the checkout's `.venv`, then runs it.

python3 packaging/launch.py [ARGUMENT…]     playscape, with any arguments
python3 packaging/launch.py --test […]      the tests, with any arguments for pytest
python3 packaging/launch.py --set-up        only the set-up
"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
PINS = ROOT / "packaging" / "pins.txt"


def install_python_packages() -> None:
    wanted = PINS.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)
    stamp = VENV / f"installed-{hashlib.sha256(wanted).hexdigest()[:16]}"
    if stamp.exists():
        return
    print(f"Installing Playscape into {VENV}. This takes a few minutes, once.", file=sys.stderr)
    for earlier in VENV.glob("installed-*"):
        earlier.unlink()
    for command in (
        [sys.executable, "-m", "venv", str(VENV)],
        [str(PYTHON), "-m", "pip", "install", "--constraint", str(PINS), "--editable", ".[test]"],
    ):
        if subprocess.call(command, cwd=ROOT, stdout=sys.stderr):
            sys.exit("The set-up failed: see the messages above.")
    stamp.touch()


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
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Playscape needs Python 3.11 or later.")
    mode = arguments[0] if arguments else None
    # The command line works without Qt.
    if mode in (None, "--library", "--test", "--set-up"):
        install_qt_libraries(for_window=mode is None)
    install_python_packages()
    if mode == "--set-up":
        return 0
    if mode == "--test":
        workers = ["--numprocesses=logical", "--maxprocesses=4", "--dist=worksteal"]
        return subprocess.call([str(PYTHON), "-m", "pytest", *workers, *arguments[1:]], cwd=ROOT)
    return subprocess.call([str(PYTHON), "-P", "-m", "explorer", *arguments])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
