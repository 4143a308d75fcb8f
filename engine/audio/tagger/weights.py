"""Fetches musicnn's pretrained weights once, verifies them, and caches them for every library.

They are by Jordi Pons and Xavier Serra, under the ISC licence.
"""

import hashlib
import os
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import platformdirs

from engine.audio.tagger.checkpoint import Variables, read_checkpoint
from engine.errors import BadFileError, PlayscapeError
from engine.files import replacing
from engine.progress import Progress, Report, ignore_progress

ADDRESS = (
    "https://raw.githubusercontent.com/jordipons/musicnn/"
    "516acb2a0ff5ef73f64547898e018e793152c506/musicnn/MSD_musicnn"
)
_CHECKPOINT_FOLDER = "musicnn/MSD_musicnn"
_FILES = {
    ".index": (4948, "87f3e0f3550c8d3bafc840374003e5c8af5eeb5ecf6add61af09a7822d3282c8"),
    ".data-00000-of-00001": (
        9_465_596,
        "8579734ee6388f799ed0def4bbd0d1fdcbeaf213ef2a9dc860917bd76a303de6",
    ),
}
"""The size and SHA-256 of each."""
_HINT = "You can also choose the author's wheel, from `pip download --no-deps musicnn==0.1.0`."


def weights_folder() -> Path:
    if chosen := os.environ.get("PLAYSCAPE_TAGGER"):
        return Path(chosen)
    return platformdirs.user_data_path("Playscape", appauthor=False) / "musicnn"


def has_weights() -> bool:
    return all(_has_checksum(name, _read(weights_folder() / name)) for name in _FILES)


def get_weights(
    source: str | os.PathLike[str] | None = None, report: Report = ignore_progress
) -> None:
    """Copies the weights from `source`, or else downloads them unless they are cached.

    `source` is the author's wheel, a folder that holds it, his repository or a checkpoint file.
    """
    if source is None and has_weights():
        return
    contents = {
        name: _download(name, report) if source is None else _from_local(name, Path(source))
        for name in _FILES
    }
    weights_folder().mkdir(parents=True, exist_ok=True)
    for name, content in contents.items():
        with replacing(weights_folder() / name) as stream:
            stream.write(content)


def read_weights() -> Variables:
    return read_checkpoint(*(_read(weights_folder() / name) for name in _FILES))


def _has_checksum(name: str, content: bytes) -> bool:
    return hashlib.sha256(content).hexdigest() == _FILES[name][1]


def _read(file: Path) -> bytes:
    has_size = file.is_file() and file.stat().st_size == _FILES[file.name][0]
    return file.read_bytes() if has_size else b""


def _from_local(name: str, source: Path) -> bytes:
    if not (source := source.expanduser()).exists():
        raise BadFileError(str(source), "there is no such file or folder")
    try:
        return next(
            content for content in _candidates(name, source) if _has_checksum(name, content)
        )
    except (StopIteration, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        raise BadFileError(str(source), "it does not hold the weights of MSD_musicnn") from None


def _candidates(name: str, source: Path) -> Iterator[bytes]:
    folder = source.parent if source.name in _FILES else source
    for subfolder in ("", "MSD_musicnn", _CHECKPOINT_FOLDER):
        yield _read(folder / subfolder / name)
    for file in filter(zipfile.is_zipfile, [source, *source.glob("musicnn*.whl")]):
        with zipfile.ZipFile(file) as archive:
            for member in archive.infolist():
                has_size = member.file_size == _FILES[name][0]
                if has_size and member.filename.endswith(f"{_CHECKPOINT_FOLDER}/{name}"):
                    yield archive.read(member)


def _download(name: str, report: Report) -> bytes:
    from engine.download import download  # requests is slow to import

    def relay(progress: Progress) -> None:
        report(Progress("Downloading the tagger", progress.done))

    with TemporaryDirectory() as scratch:
        file = Path(scratch, name)
        try:
            download(f"{ADDRESS}/{name}", file, relay, max_bytes=_FILES[name][0], retries=1)
        except PlayscapeError as error:
            raise PlayscapeError(f"{str(error).rstrip('.')}. {_HINT}") from error
        content = _read(file)
    if not _has_checksum(name, content):
        raise PlayscapeError(f"The tagger's download has the wrong checksum. {_HINT}")
    return content
