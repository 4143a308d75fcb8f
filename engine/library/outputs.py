"""Guards the user's output files: none replaces a library's file or, unless allowed, a source."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import IO

from engine.errors import PlayscapeError
from engine.files import replacing

FilePath = str | os.PathLike[str]

_DATABASE = "library.sqlite"
_OWN_NAMES = (
    *(
        name + log
        for name in (_DATABASE, "spotify.sqlite")
        for log in ("", "-wal", "-shm", "-journal")
    ),
    "spotify.lock",
    "draft.json",
    "models",
    "sound",
)

# Tracks and pictures do not say which library they are from, so the process remembers.
_libraries: set[Path] = set()
_allowed: set[Path] = set()


def protect(folder: Path) -> None:
    """From now on, outputs may not replace the files that this library imported."""
    _libraries.add(folder.expanduser().absolute())


def is_library(folder: Path) -> bool:
    """False, and no error, for a folder that cannot be read."""
    return os.path.isfile(folder.expanduser() / _DATABASE)  # noqa: PTH113


def allow_overwrite(file: FilePath) -> None:
    """Lets the next output to this file replace it, even if a source was imported from it."""
    _allowed.add(_real_path(Path(file).expanduser()))


@contextmanager
def open_output(file: FilePath) -> Iterator[IO[bytes]]:
    """A stream that atomically replaces the file when the block ends, if that is allowed."""
    target = Path(file).expanduser()
    _refuse_library_file(target)
    if _real_path(target) in _allowed:
        _allowed.remove(_real_path(target))
    elif _is_source(target):
        raise PlayscapeError(
            f"Playlists were imported from {file}. Choose another name, or add --overwrite"
            " (in Python, call allow_overwrite first)."
        )
    with replacing(target) as stream:
        yield stream


def _refuse_library_file(file: Path) -> None:
    """Raises if the file is, or would become, one of any library's own."""
    real = _real_path(file)
    # The entry that is replaced, what it links to, and the folders that those lie in.
    entry = _real_path(file.parent) / file.name
    entries = (entry, *entry.parents, real, *real.parents)
    owners = [e.parent for e in entries if e.name.casefold() in _OWN_NAMES and is_library(e.parent)]
    nearby = filter(is_library, file.absolute().parents)
    owners += [folder for folder in (*nearby, *_libraries) if _links_to(folder, real)]
    if owners:
        raise PlayscapeError(f"{file} belongs to the library in {owners[0]}. Choose another name.")


def _links_to(folder: Path, file: Path) -> bool:
    """Whether a symbolic or hard link makes the file one of this library's."""
    own = [folder / name for name in _OWN_NAMES]
    if any(path.is_symlink() and file.is_relative_to(_real_path(path)) for path in own):
        return True
    with suppress(OSError):
        if file.stat().st_nlink > 1:
            return any(_same(file, each) for path in own for each in (path, *path.rglob("*")))
    return False


def _is_source(file: Path) -> bool:
    from engine.library.schema import connect  # numpy is slow to import

    if not os.path.isfile(file):  # noqa: PTH113
        return False
    sources: set[Path] = set()
    for folder in filter(is_library, tuple(_libraries)):
        # A library that has been damaged since it was opened must not stop another's exports.
        with suppress(PlayscapeError, sqlite3.Error), closing(connect(folder / _DATABASE)) as db:
            for [location] in db.execute("SELECT location FROM source"):
                if (path := Path(location)).is_absolute():
                    sources.update((path, *path.parents))  # One of its parents may be a zip.
    return any(_same(file, source) for source in sources)


def _same(one: Path, other: Path) -> bool:
    with suppress(OSError, ValueError):
        return one.samefile(other)
    return False


def _real_path(path: Path) -> Path:
    """Unlike `Path.resolve`, this does not raise for a loop of links."""
    return Path(os.path.realpath(path))
