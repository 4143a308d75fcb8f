"""Fetches musicnn's wheel and openly licensed game music into `build/audio`, with apt.

python -m benchmarks.audio_music               all 13 packages: 1.2 GB, 21 hours
python -m benchmarks.audio_music --for-tests   the two that the tests use: 80 MB
"""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

FOLDER = Path(os.environ.get("PLAYSCAPE_AUDIO", Path(__file__).parents[1] / "build" / "audio"))
MUSIC, WHEEL = FOLDER / "music", FOLDER / "musicnn-0.1.0-py3-none-any.whl"
FOR_TESTS = ("fretsonfire-songs-muldjord", "singularity-music")
_OTHERS = (
    "asc-music", "colobot-common-sounds", "drascula-music", "hedgewars-data", "hyperrogue-music",
    "nexuiz-music", "planetblupi-music-ogg", "supertux-data", "ufoai-music", "warzone2100-music",
    "wesnoth-1.16-music",
)  # fmt: skip
_TRACK = re.compile(r".*/(?:[Mm]usic|audio|cdtracks|songs)/(.*\.(?:ogg|mp3|opus))")


def fetch_package(package: str) -> None:
    with TemporaryDirectory(dir=FOLDER) as name:
        scratch, download = Path(name), ["apt-get", "download", package]
        if subprocess.call(download, cwd=scratch):
            subprocess.check_call(["sudo"] * bool(os.geteuid()) + ["apt-get", "update"])
            subprocess.check_call(download, cwd=scratch)
        subprocess.check_call(["dpkg-deb", "-x", *scratch.glob("*.deb"), scratch / "all"])
        for packed in filter(Path.is_file, list(scratch.rglob("*.pk3"))):
            with zipfile.ZipFile(packed) as archive:
                archive.extractall(packed.parent)
        for file in list(scratch.rglob("*")):
            inside = _TRACK.fullmatch(f"/{file.relative_to(scratch)}")
            if inside and not file.is_symlink():
                (kept := scratch / "kept" / inside[1]).parent.mkdir(parents=True, exist_ok=True)
                file.rename(kept)
        shutil.move(scratch / "kept", MUSIC / package)


if __name__ == "__main__":
    MUSIC.mkdir(parents=True, exist_ok=True)
    if not WHEEL.exists():
        pip = [sys.executable, "-m", "pip", "download", "--no-deps", "musicnn==0.1.0"]
        subprocess.check_call(pip, cwd=FOLDER)
    for package in FOR_TESTS + _OTHERS * ("--for-tests" not in sys.argv):
        if not (MUSIC / package).exists():
            fetch_package(package)
