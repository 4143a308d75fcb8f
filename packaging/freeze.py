"""Builds the self-contained app for this system, and checks that it does the main job.

Run it with the Python of an environment that has `.[frozen]` installed.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

import PyInstaller.__main__
from PySide6.QtGui import QImage

HERE = Path(__file__).resolve().parent
ROOT, ICON = HERE.parent, HERE.parent / "assets" / "icons" / "playscape.svg"
OWN = {"engine": "engine", "explorer": "explorer", "assets": "playscape_assets"}
UNUSED = ("tkinter", "matplotlib", "pandas", "mypy", "pytest", "hypothesis", "PIL", "IPython")


def build(into: Path, work: Path) -> Path:
    # Laid out as pip would, since an editable install hides its packages from the analysis.
    for folder, package in OWN.items():
        shutil.copytree(ROOT / folder, work / package, ignore=shutil.ignore_patterns("__pycache__"))
    modules = (file.relative_to(work).with_suffix("") for file in work.rglob("*.py"))
    options = [
        # Jobs and encoders are imported by name.
        *(f"--hidden-import={'.'.join(m.parts).removesuffix('.__init__')}" for m in modules),
        *(f"--exclude-module={module}" for module in UNUSED),
        # lazy_loader reads each package's stub at run time.
        *(f"--add-data={stub}:{stub.parent.relative_to(work)}" for stub in work.rglob("*.pyi")),
        f"--add-data={work / 'playscape_assets'}:playscape_assets",
        "--hidden-import=_cffi_backend",
        "--copy-metadata=playscape",
        f"--paths={work}",
        f"--distpath={into}",
        f"--workpath={work / 'build'}",
        f"--specpath={work}",
    ]
    if sys.platform != "linux":
        QImage(ICON).scaledToWidth(512).save(str(work / "icon.png"))
        options += ["--windowed", f"--icon={work / 'icon.png'}"]
    PyInstaller.__main__.run([str(HERE / "frozen_main.py"), "--name=playscape", "-y", *options])
    if sys.platform == "linux":
        for file in (ICON, HERE / "playscape.desktop", HERE / "add-to-menu.sh", ROOT / "LICENSE"):
            shutil.copy(file, into / "playscape")
    return into / "playscape" / ("playscape.exe" if os.name == "nt" else "playscape")


def check(app: Path, work: Path) -> None:
    def run(*arguments: str) -> str:
        plain = {name: value for name, value in os.environ.items() if "PYTHON" not in name}
        line = [app, "--library", "library", "--json", *arguments]
        return subprocess.run(line, cwd=work, env=plain, check=True, stdout=subprocess.PIPE).stdout

    rows = (
        f"{scene} {number},{scene} band {song % 9},{scene} song {(7 * number + song * song) % 61}\n"
        for scene in ("jazz", "punk")
        for number in range(40)
        for song in range(15)
    )
    (work / "table.csv").write_text("playlist,artist,title\n" + "".join(rows))
    run("import", "table.csv")
    for encoder in ["sif"] * bool(find_spec("gensim")) + ["nmt", "contrastive"]:
        run("train", "--encoder", encoder, "--preset", "quick")
        [found] = json.loads(run("neighbours", "jazz 1", "-k", "3"))
        if [each["name"][:4] for each in found["neighbours"]] != ["jazz"] * 3:
            sys.exit(f"The built app's {encoder} model finds the wrong neighbours")
    run("map", "map.png")
    run("extend", "jazz 1")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("into", type=Path, nargs="?", default=ROOT / "dist")
    target = parser.parse_args().into.resolve()
    with tempfile.TemporaryDirectory() as building, tempfile.TemporaryDirectory() as elsewhere:
        built = build(target, Path(building))
        check(built, Path(elsewhere))
    print(f"Built and checked {built}")
