"""Imports a public corpus into a library, by download or from a local file."""

import gzip
import zipfile
import zlib
from importlib import import_module
from pathlib import Path

import psutil
from filelock import FileLock, Timeout

from engine.download import download
from engine.errors import BadFileError, PlayscapeError
from engine.formats import InputFile, find_files, registry
from engine.library import FilePath, ImportReport, Library, import_parsed
from engine.progress import Report, ignore_progress, sub_report
from engine.sources.catalogue import PublicCorpus, find_corpus


def get_corpus(
    library: Library,
    corpus: str | PublicCorpus,
    downloads: FilePath,
    report: Report = ignore_progress,
    *,
    url: str | None = None,
    keep: bool = False,
) -> ImportReport:
    """Downloads into the folder `downloads`, resuming any earlier attempt, and imports.

    `url` is a mirror. Unless `keep` is set, the file is deleted once the library has its playlists.
    """
    corpus = _check_memory(corpus)
    file = Path(downloads).expanduser() / corpus.file_name
    file.parent.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(f"{file}.lock", timeout=0).acquire()
    except Timeout:
        raise PlayscapeError(f"{corpus.name} is being downloaded already") from None
    with lock:
        existed = file.exists()
        download(url or corpus.url, file, sub_report(report, 0, 0.5), md5=corpus.md5)
        try:
            imported = import_corpus(library, corpus, file, sub_report(report, 0.5, 1))
        except BadFileError:
            # A wrong download, such as a captive portal's page, would block every later attempt.
            if not (existed or corpus.md5):
                file.unlink()
            raise
        if not (keep or existed):
            file.unlink()
    return imported


def import_corpus(
    library: Library, corpus: str | PublicCorpus, path: FilePath, report: Report = ignore_progress
) -> ImportReport:
    """Imports the file as it was published, or unpacked."""
    corpus = _check_memory(corpus)
    # Beside the data, a zip holds only notes.
    file = max(find_files(Path(path).expanduser()), key=lambda file: file.size, default=None)
    if file is None or not _is_file_of(corpus, file):
        raise BadFileError(str(path), f"it is damaged, or is not the file of {corpus.name}")
    parsed = registry.parse_file(file, sub_report(report, 0, 0.4))
    imported = import_parsed(
        library, corpus.name, corpus.location, parsed, sub_report(report, 0.4, 1)
    )
    for source in library.sources():
        if source.location == corpus.location:
            library.set_own(source.id, False)
    return imported


def _is_file_of(corpus: PublicCorpus, file: InputFile) -> bool:
    try:
        return import_module(f"engine.formats.corpora.{corpus.key}").recognises(
            registry.read_head(file)
        )
    except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile):
        return False


def _check_memory(corpus: str | PublicCorpus) -> PublicCorpus:
    """Returns the corpus, looked up if given by key. Raises if this computer lacks the memory."""
    corpus = find_corpus(corpus) if isinstance(corpus, str) else corpus
    if corpus.memory_gigabytes > (total := psutil.virtual_memory().total / 1e9):
        raise PlayscapeError(
            f"{corpus.name} needs {corpus.memory_gigabytes} GB of memory,"
            f" and this computer has {total:.0f} GB"
        )
    return corpus
