"""Downloads files over a connection that may drop at any time.

A large file's bytes gather in a `.partial` file, which outlives a failure, a cancellation or a
crash. Each attempt asks for the rest with `Range`, and with `If-Range`, so two versions of a file
are never spliced.
"""

import hashlib
import math
import re
import shutil
import time
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

import requests
import urllib3

from engine.errors import PlayscapeError
from engine.progress import Progress, Report, ignore_progress, sub_report

PAUSES = (1.0, 2.0, 4.0, 8.0, 15.0)
"""The backoff: seconds before each retry. It restarts whenever an attempt gets further."""

# Zenodo refuses requests' own User-Agent, and asks for one that names the program.
_HEADERS = {"User-Agent": "Playscape (desktop app for playlists)", "Accept-Encoding": "identity"}
_TIMEOUT = 30
_CHUNK = 1 << 16
_CHUNKS_IN_REPORT = 16


class _RetryableError(Exception):
    """A failure that another attempt may not meet."""


_RETRYABLE = (
    _RetryableError,
    requests.ConnectionError,
    requests.Timeout,
    urllib3.exceptions.HTTPError,
)


def download(
    url: str,
    file: Path,
    report: Report = ignore_progress,
    *,
    md5: str | None = None,
    max_bytes: float = math.inf,
    retries: int = len(PAUSES),
) -> None:
    """The file appears only when it is whole, and has the checksum if one is given."""
    if file.exists():
        return
    partial = _Partial(file)
    furthest, pauses = partial.size, iter(PAUSES[:retries])
    while True:
        try:
            _fetch_remainder(url, partial, max_bytes, sub_report(report, 0, 0.95 if md5 else 1))
            break
        except _RETRYABLE as error:
            if partial.size > furthest:
                furthest, pauses = partial.size, iter(PAUSES[:retries])
            if (pause := next(pauses, None)) is None:
                kept = f" {partial.size / 1e6:,.1f} MB are kept for the next try."
                raise PlayscapeError(_failure(url, error) + kept * bool(furthest)) from error
            time.sleep(pause)
        except requests.RequestException as error:
            raise PlayscapeError(f"Cannot download {url}: {error}") from error
    if md5 and _md5(partial.file, sub_report(report, 0.95, 1)) != md5:
        partial.discard()
        raise PlayscapeError(f"{file.name} did not match its checksum, and was deleted. Try again.")
    partial.file.replace(file)
    partial.discard()


class UnavailableError(PlayscapeError):
    """The server cannot be reached, or takes no more requests for now."""


class FileFetcher:
    """Fetches many small files into memory, one at a time over one connection."""

    def __init__(self, max_bytes: int) -> None:
        self._max_bytes, self._session = max_bytes, requests.Session()
        self._session.headers.update(_HEADERS | {"Accept-Encoding": "gzip"})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._session.close()

    def get(self, url: str) -> bytes | None:
        """None if there is no such file. A request that hit a rate limit is not repeated."""
        pauses = iter(PAUSES)
        while True:
            try:
                return self._attempt(url)
            except (*_RETRYABLE, requests.exceptions.ChunkedEncodingError) as error:
                if (pause := next(pauses, None)) is None:
                    raise UnavailableError(_failure(url, error)) from error
                time.sleep(pause)
            except requests.RequestException as error:
                raise PlayscapeError(f"Cannot download {url}: {error}") from error

    def _attempt(self, url: str) -> bytes | None:
        with self._session.get(url, stream=True, timeout=_TIMEOUT) as response:
            status, content = response.status_code, bytearray()
            if status == 404:
                return None
            # GitHub answers with either when a client is over its limit.
            if status in (403, 429):
                raise UnavailableError(f"{urlsplit(url).netloc} takes no more requests for now.")
            if status != 200:
                raise _RetryableError(f"the server answered {status} {response.reason}")
            for chunk in response.iter_content(_CHUNK):
                content += chunk
                if len(content) > self._max_bytes:
                    raise PlayscapeError(f"Cannot download {url}: it is larger than it should be")
            return bytes(content)


def _failure(url: str, error: Exception) -> str:
    cause = error if isinstance(error, _RetryableError) else "the connection failed"
    return f"Cannot download from {urlsplit(url).netloc}: {cause}."


class _Partial:
    """The bytes received so far, and the ETag or date of the version that they belong to."""

    def __init__(self, whole: Path) -> None:
        self.name = whole.name
        self.file = whole.with_name(f"{whole.name}.partial")
        self._version = whole.with_name(f"{whole.name}.version")

    @property
    def size(self) -> int:
        return self.file.stat().st_size if self.file.exists() else 0

    def resume_headers(self) -> dict[str, str]:
        if not (self.size and self._version.exists()):
            return {}
        version = self._version.read_text(encoding="utf-8")
        return {"Range": f"bytes={self.size}-"} | ({"If-Range": version} if version else {})

    def begin(self, response: requests.Response) -> None:
        self.discard()
        tag = response.headers.get("ETag", "W/")
        # If-Range takes no weak tag.
        version = response.headers.get("Last-Modified", "") if tag.startswith("W/") else tag
        self.file.parent.mkdir(parents=True, exist_ok=True)
        self._version.write_text(version, encoding="utf-8")

    def discard(self) -> None:
        self.file.unlink(missing_ok=True)
        self._version.unlink(missing_ok=True)


def _fetch_remainder(url: str, partial: _Partial, max_bytes: float, report: Report) -> None:
    headers = _HEADERS | partial.resume_headers()
    with requests.get(url, headers=headers, stream=True, timeout=_TIMEOUT) as response:
        total, received = _check_range(response, partial), partial.size
        if received == total > 0:
            return
        if total - received > (free := shutil.disk_usage(partial.file.parent).free):
            raise PlayscapeError(
                f"{partial.name} needs {(total - received) / 1e9:,.1f} GB more, and the disk of"
                f" {partial.file.parent} has {free / 1e9:,.1f} GB free"
            )
        with partial.file.open("ab") as stream:
            # Undecoded, since a server may label a .gz file as compressed in transit.
            for number, chunk in enumerate(response.raw.stream(_CHUNK, decode_content=False)):
                if received + len(chunk) > max_bytes:
                    raise PlayscapeError(f"Cannot download {url}: it is larger than it should be")
                received += stream.write(chunk)
                if number % _CHUNKS_IN_REPORT == 0:
                    report(
                        Progress(f"Downloading {partial.name}", received / total if total else 0)
                    )
    if received < total:
        raise _RetryableError("the server sent only a part")


def _check_range(response: requests.Response, partial: _Partial) -> int:
    """Leaves the partial file ending where the response begins. Returns the whole size, or 0."""
    status, span = response.status_code, response.headers.get("Content-Range", "")
    answer = f"the server answered {status} {response.reason}"
    if status == 200:
        partial.begin(response)
        length = response.headers.get("Content-Length", "")
        return int(length) if length.isdecimal() else 0
    if status == 416 and span == f"bytes */{partial.size}" and partial.size:
        return partial.size
    if status in (206, 416):
        if rest := re.fullmatch(rf"bytes {partial.size}-\d+/(\d+)", span):
            return int(rest[1])
        partial.discard()
        raise _RetryableError(answer)
    if status in (408, 429) or status >= 500:
        raise _RetryableError(answer)
    raise PlayscapeError(f"Cannot download {response.url}: {answer}")


def _md5(file: Path, report: Report) -> str:
    digest, size = hashlib.md5(usedforsecurity=False), file.stat().st_size
    with file.open("rb") as stream:
        while block := stream.read(16 << 20):
            digest.update(block)
            report(Progress("Checking the download", stream.tell() / size))
    return digest.hexdigest()
