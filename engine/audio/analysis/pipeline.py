"""Analyses a folder of music, and brings its albums into the library."""

import os
from collections.abc import Container
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from engine.audio.analysis.albums import forget_if_removed, store_albums
from engine.audio.analysis.decoding import SUFFIXES
from engine.audio.sound import Sound
from engine.audio.store import MusicFile, SoundStore, open_store
from engine.audio.tagger.weights import get_weights
from engine.errors import BadFileError, PlayscapeError
from engine.formats.inputs import HIDDEN
from engine.library.store import Library
from engine.progress import Progress, Report, between, ignore
from engine.worker import Worker, WorkerCrashError

FilePath = str | os.PathLike[str]

MAX_FILES = 200_000
MAX_THREADS = 24
"""Each takes some tens of megabytes, and the whole must stay under 2 GB."""


@dataclass(frozen=True)
class AnalysisReport:
    files: int
    """Those in the folder that can be used."""
    analysed: int
    """How many recordings were heard for the first time."""
    albums: int
    """In all the folders that the library has analysed."""
    skipped: dict[str, str]
    """Why each of the other files was passed over, by its path."""


def analyse(
    library: Library,
    folder: FilePath,
    report: Report = ignore,
    *,
    weights: FilePath | None = None,
    device: str = "auto",
) -> AnalysisReport:
    """Music files are only read. What is done is kept, so a stopped analysis goes on from there.

    `weights` is where to take the tagger from, if it is not to be downloaded.
    """
    if library.simulated:
        raise PlayscapeError("This is the simulated sample. Use a library of your own.")
    report(Progress("Looking for music", 0))
    root = Path(folder).expanduser().resolve()
    paths, skipped = _find(root)
    get_weights(weights, between(report, 0, 0.02))
    with open_store(library.folder) as store:
        known = len(store.fingerprints())
        forget_if_removed(library, store)
        store.forget(store.problems())
        _listen_to_all(library.folder, store, paths, device, between(report, 0.02, 0.98))
        skipped |= store.problems()
        usable = set(paths) - skipped.keys()

        report(Progress("Gathering albums", 0.98))
        store.forget(_gone(store.files(), root, usable, skipped))
        albums = store_albums(library, store)
        analysed = len(store.fingerprints()) - known
    return AnalysisReport(len(usable), analysed, albums, dict(sorted(skipped.items())))


def analyse_alone(path: Path) -> tuple[MusicFile, Sound]:
    """One file, of which nothing is kept."""
    get_weights()
    with TemporaryDirectory() as scratch, open_store(Path(scratch)) as store:
        _listen_to_all(Path(scratch), store, [str(path)], "auto", ignore)
        for problem in store.problems().values():
            raise BadFileError(str(path), problem)
        [file] = store.files()
        return file, store.sound(file.fingerprint)


def _find(root: Path) -> tuple[list[str], dict[str, str]]:
    """The music files, and what cannot be taken. Links to folders are followed, each once."""
    if not root.is_dir():
        raise BadFileError(str(root), "there is no such folder")
    paths, skipped, visited = [], {}, set()

    def note(error: OSError) -> None:
        skipped[error.filename] = f"it cannot be opened ({error.strerror})"

    for folder, inner, names in os.walk(root, onerror=note, followlinks=True):
        if (real := Path(folder).resolve()) in visited:
            inner.clear()
            continue
        visited.add(real)
        inner[:] = sorted(name for name in inner if not HIDDEN.match(name))
        for name in sorted(name for name in names if not name.startswith("._")):
            if not name.lower().endswith(SUFFIXES) and Path(folder, name).exists():
                continue
            path = str(Path(folder, name))
            if (readable := path.encode(errors="replace").decode()) != path:
                skipped[readable] = "its name is not in this computer's encoding"
            elif Path(path).is_file():
                paths.append(path)
            else:
                skipped[path] = "it leads to no file"
        if len(paths) > MAX_FILES:
            raise BadFileError(str(root), f"it has more than {MAX_FILES:,} music files")
    if not paths:
        raise BadFileError(str(root), "it has no MP3, FLAC, M4A, Ogg, Opus or WAV files")
    return paths, skipped


def _listen_to_all(
    library: Path, store: SoundStore, paths: list[str], device: str, report: Report
) -> None:
    """A file that crashes the decoder is found by trying each one that was in hand alone.

    Those trials run on the processor, so that no file is blamed for a GPU's fault.
    """
    cores = len(psutil.Process().cpu_affinity()) if psutil.LINUX else os.cpu_count() or 1
    threads = min(cores, MAX_THREADS)

    def listen(some: list[str], device: str, report: Report) -> None:
        with Worker("engine.audio.analysis.worker:listen") as worker:
            worker.call(report, library=str(library), paths=some, device=device, threads=threads)

    left = store.unread(paths)
    total = len(left)
    while left:
        rest = between(report, 1 - len(left) / total, 1)
        rest(Progress("Listening", 0))
        try:
            return listen(left, device, rest)
        except WorkerCrashError:
            listen([], device, ignore)  # If this fails too, no file is to blame.
            left = store.unread(left)
            for suspect in left[:threads]:
                try:
                    listen([suspect], "cpu", ignore)
                except WorkerCrashError:
                    store.pass_over(suspect, "reading it crashed the analysis")
            left = left[threads:]
    return None


def _gone(
    files: list[MusicFile], root: Path, usable: set[str], skipped: Container[str]
) -> list[str]:
    """Those that have left this folder, or moved into it.

    Others may be on an unplugged drive, and so may those behind a link that leads nowhere.
    """
    here = {file.fingerprint for file in files if file.path in usable}
    others = ((Path(file.path), file) for file in files if file.path not in usable)
    return [
        file.path
        for path, file in others
        if (path.is_relative_to(root) and not any(str(above) in skipped for above in path.parents))
        or (file.fingerprint in here and not path.exists())
    ]
