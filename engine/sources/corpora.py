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
from engine.formats import InputFile, ParsedFile, find_files, registry
from engine.library import FilePath, ImportReport, Library, import_parsed, playlists_in_sources
from engine.progress import Report, ignore_progress, sub_report
from engine.sources import archive
from engine.sources.catalogue import ARCHIVE, PublicCorpus, find_corpus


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
    The archive's files always stay, so that the next call fetches only what has changed.
    """
    corpus = _check_memory(corpus)
    file = Path(downloads).expanduser() / corpus.file_name
    file.parent.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(f"{file}.lock", timeout=0).acquire()
    except Timeout:
        raise PlayscapeError(f"{corpus.name} is being downloaded already") from None
    with lock:
        if corpus.key == ARCHIVE.key:
            notes = archive.update_copy(url or corpus.url, file, sub_report(report, 0, 0.9))
            imported = import_corpus(library, corpus, file, sub_report(report, 0.9, 1))
            imported.notes += notes
            return imported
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
    parsed = _read(library, corpus, find_files(Path(path).expanduser()), sub_report(report, 0, 0.4))
    if parsed is None:
        raise BadFileError(str(path), f"it is damaged, or is not the file of {corpus.name}")
    if parsed.playlists.is_empty():
        return ImportReport()
    imported = import_parsed(
        library, corpus.name, corpus.location, parsed, sub_report(report, 0.4, 1)
    )
    for source in library.sources():
        if source.location == corpus.location:
            library.set_own(source.id, False)
    return imported


def _read(
    library: Library, corpus: PublicCorpus, files: list[InputFile], report: Report
) -> ParsedFile | None:
    """None if these are not the corpus's files."""
    if corpus.key == ARCHIVE.key:
        # Its version of a playlist that the person has too must not replace theirs.
        own = [s.id for s in library.sources() if s.own and s.location != corpus.location]
        ids = (p.source_id or "" for p in library.playlists(playlists_in_sources(library, own)))
        return archive.read_copy(files, {id.partition("?")[0][-22:] for id in ids}, report)
    # Beside the data, a zip holds only notes.
    file = max(files, key=lambda file: file.size, default=None)
    return registry.parse_file(file, report) if file and _is_file_of(corpus, file) else None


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
