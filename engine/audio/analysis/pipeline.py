"""Analyses a folder of music, and imports its albums into the library."""

import os
from collections.abc import Container
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from engine.audio.analysis.albums import (
    forget_removed_source,
    remove_unanalysed,
    store_albums,
    store_unanalysed,
)
from engine.audio.analysis.decoding import SUFFIXES, UnusableFileError, read_metadata, read_seconds
from engine.audio.sound import Sound
from engine.audio.store import MusicFile, SoundStore, open_sound_store
from engine.audio.tagger import get_weights
from engine.errors import BadFileError, PlayscapeError
from engine.formats import HIDDEN_FOLDER
from engine.library import Library
from engine.progress import Progress, Report, ignore_progress, sub_report
from engine.worker import Worker, WorkerCrashError

FilePath = str | os.PathLike[str]

MAX_FILES = 200_000
MAX_THREADS = 24
"""Each takes some tens of megabytes, and the whole must stay under 2 GB."""


@dataclass(frozen=True)
class AnalysisReport:
    files: int
    """The number of usable files in the folder."""
    analysed: int
    """The number of recordings that were not cached yet."""
    albums: int
    """The albums of all analysed folders, or of this one if only its tags were read."""
    skipped: dict[str, str]
    """The reason for skipping each other file, by its path."""


def analyse(
    library: Library,
    folder: FilePath,
    report: Report = ignore_progress,
    *,
    weights: FilePath | None = None,
    device: str = "auto",
    tags_only: bool = False,
) -> AnalysisReport:
    """Analyses the folder's new and changed files, which it only reads. A stopped run resumes.

    `weights` is a local copy of the tagger's weights, to use instead of a download. With
    `tags_only`, only the files' own metadata is read, which needs no weights.
    """
    if library.simulated:
        raise PlayscapeError("This is the simulated sample. Use a library of your own.")
    report(Progress("Looking for music", 0))
    root = Path(folder).expanduser().resolve()
    paths, skipped = _scan_folder(root)
    if tags_only:
        return _read_tags(library, root, paths, skipped, report)
    get_weights(weights, sub_report(report, 0, 0.02))
    with open_sound_store(library.folder) as store:
        known = len(store.fingerprints())
        forget_removed_source(library, store)
        store.forget(store.problems())
        _analyse_files(library.folder, store, paths, device, sub_report(report, 0.02, 0.98))
        skipped |= store.problems()
        usable = set(paths) - skipped.keys()

        report(Progress("Gathering albums", 0.98))
        store.forget(_stale_paths(store.files(), root, usable, skipped))
        albums = store_albums(library, store)
        if usable:
            remove_unanalysed(library, root)
        analysed = len(store.fingerprints()) - known
    return AnalysisReport(len(usable), analysed, albums, dict(sorted(skipped.items())))


def analyse_file(path: Path) -> tuple[MusicFile, Sound]:
    """Analyses one file without storing anything."""
    get_weights()
    with TemporaryDirectory() as scratch, open_sound_store(Path(scratch)) as store:
        _analyse_files(Path(scratch), store, [str(path)], "auto", ignore_progress)
        for problem in store.problems().values():
            raise BadFileError(str(path), problem)
        [file] = store.files()
        return file, store.sound(file.fingerprint)


def _read_tags(
    library: Library, root: Path, paths: list[str], skipped: dict[str, str], report: Report
) -> AnalysisReport:
    seconds = {}
    for number, path in enumerate(paths):
        report(Progress("Reading tags", number / len(paths)))
        try:
            seconds[MusicFile(path, path, read_metadata(Path(path)))] = read_seconds(Path(path))
        except UnusableFileError as error:
            skipped[path] = str(error)
    albums = store_unanalysed(library, root, seconds)
    return AnalysisReport(len(seconds), 0, albums, dict(sorted(skipped.items())))


def _scan_folder(root: Path) -> tuple[list[str], dict[str, str]]:
    """The music files, and reasons for skipped paths. Links to folders are followed, each once."""
    if not root.is_dir():
        raise BadFileError(str(root), "there is no such folder")
    paths, skipped, visited = [], {}, set()

    def skip_folder(error: OSError) -> None:
        skipped[error.filename] = f"it cannot be opened ({error.strerror})"

    for folder, subfolders, names in os.walk(root, onerror=skip_folder, followlinks=True):
        if (real := Path(folder).resolve()) in visited:
            subfolders.clear()
            continue
        visited.add(real)
        subfolders[:] = sorted(name for name in subfolders if not HIDDEN_FOLDER.match(name))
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


def _analyse_files(
    library: Path, store: SoundStore, paths: list[str], device: str, report: Report
) -> None:
    """Runs the worker. After a crash, retries each file in flight alone to find the cause.

    Retries run on the CPU, so that no file is blamed for a GPU's fault.
    """
    cores = len(psutil.Process().cpu_affinity()) if psutil.LINUX else os.cpu_count() or 1
    threads = min(cores, MAX_THREADS)

    def run_worker(batch: list[str], device: str, report: Report) -> None:
        with Worker("engine.audio.analysis.worker:analyse") as worker:
            worker.call(report, library=str(library), paths=batch, device=device, threads=threads)

    pending = store.needing_analysis(paths)
    total = len(pending)
    while pending:
        report_rest = sub_report(report, 1 - len(pending) / total, 1)
        report_rest(Progress("Listening", 0))
        try:
            return run_worker(pending, device, report_rest)
        except WorkerCrashError:
            run_worker([], device, ignore_progress)  # If this fails too, no file is to blame.
            pending = store.needing_analysis(pending)
            for suspect in pending[:threads]:
                try:
                    run_worker([suspect], "cpu", ignore_progress)
                except WorkerCrashError:
                    store.skip(suspect, "reading it crashed the analysis")
            pending = pending[threads:]
    return None


def _stale_paths(
    files: list[MusicFile], root: Path, usable: set[str], skipped: Container[str]
) -> list[str]:
    """Stored paths of files that have left `root`, or have moved into it from elsewhere.

    Other missing files are kept, also behind a broken link: they may be on an unplugged drive.
    """
    present = {file.fingerprint for file in files if file.path in usable}
    others = ((Path(file.path), file) for file in files if file.path not in usable)
    return [
        file.path
        for path, file in others
        if (path.is_relative_to(root) and not any(str(each) in skipped for each in path.parents))
        or (file.fingerprint in present and not path.exists())
    ]
