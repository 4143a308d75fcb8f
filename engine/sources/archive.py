"""Keeps a local copy of Spotify Playlist Archive's current playlists, and reads such a copy.

The archive is a Git repository. Only its index and one small file for each playlist are fetched, so
none of its history is. A copy's file is named after the playlist's id and version. So a run fetches
only what is missing or has changed, and one that stops loses nothing.
"""

import gzip
import json
import re
import time
import zlib
from collections.abc import Container
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any

from engine.download import FileFetcher, UnavailableError
from engine.errors import BadFileError, PlayscapeError
from engine.files import replacing
from engine.formats import (
    InputFile,
    ParseContext,
    ParsedFile,
    PlaylistBuilder,
    RowError,
    archive,
    registry,
)
from engine.progress import Progress, Report

MAX_REQUESTS = 4000
"""Playlists in one run. GitHub publishes no limit for raw files; users report 5,000 an hour."""
INTERVAL = 0.2
"""The least seconds from one request to the next."""

_INDEX = "metadata/metadata-full.json"
_MAX_BYTES = 64 << 20
_ID = re.compile(r"[0-9A-Za-z]{22}")
_SUFFIX = ".json.gz"


def update_copy(url: str, folder: Path, report: Report) -> list[str]:
    """Fetches missing playlists and then changed ones, the most followed first.

    `url` is the archive's `playlists` folder. Returns a note for the user if some remain.
    """
    folder.mkdir(exist_ok=True)
    stored = {file.name.partition("-")[0]: file for file in folder.glob(f"*{_SUFFIX}")}
    url, fetched, cause = url.rstrip("/"), 0, ""
    with FileFetcher(_MAX_BYTES) as fetcher:
        report(Progress("Downloading the list of playlists", 0))
        files = {id: folder / name for id, name in _read_index(fetcher, f"{url}/{_INDEX}").items()}
        due = sorted((id for id in files if not files[id].exists()), key=stored.__contains__)
        batch = due[:MAX_REQUESTS]
        for id in batch:
            stage = f"Downloading playlist {fetched + 1:,} of {len(batch):,}"
            report(Progress(stage, fetched / len(batch)))
            started = time.monotonic()
            try:
                content = fetcher.get(f"{url}/pretty/{id}.json")
                if content is not None and not archive.is_playlist(_json(content)):
                    raise UnavailableError("The server sent something other than a playlist.")
            except UnavailableError as error:
                if not (fetched or stored):
                    raise
                cause = f"{error} "
                break
            # An empty file records that the archive lacks this version.
            with replacing(files[id]) as stream:
                stream.write(gzip.compress(content, 6) if content else b"")
            if id in stored:
                stored[id].unlink(missing_ok=True)
            fetched += 1
            time.sleep(max(0, started + INTERVAL - time.monotonic()))
    if fetched == len(due):
        return []
    return [
        f"{cause}{len(due) - fetched:,} of the archive's {len(files):,} playlists are still to be"
        " fetched or refreshed. Get it again in an hour to go on."
    ]


def read_copy(
    files: list[InputFile], excluded: Container[str], report: Report
) -> ParsedFile | None:
    """The playlists in these files, but for empty ones and those with the `excluded` Spotify ids.

    The files are a copy, or the whole repository. None if they hold no playlist of the archive.
    """
    current = [file for file in files if PurePath(str(file)).parent.name == "pretty"] or files
    current = [file for file in current if file.size and ".json" in file.name]
    builder, damaged, found = PlaylistBuilder(), 0, False
    for number, file in enumerate(current):
        report(Progress("Reading the playlists", number / len(current)))
        context = ParseContext(file, b"", lambda: None)
        context.builder = builder
        try:
            with registry.naming_errors(file):
                playlist = context.json
        except BadFileError:
            damaged += 1
            continue
        if not archive.is_playlist(playlist):
            continue
        found = True
        if playlist["tracks"] and str(playlist.get("url")).rpartition("/")[2] not in excluded:
            try:
                archive.read(context)
            except (AttributeError, TypeError, RowError):
                damaged += 1
    builder.passed_over["damaged files"] += damaged
    return replace(builder.finish(ordered=True), public=True) if found else None


def _read_index(fetcher: FileFetcher, url: str) -> dict[str, str]:
    """The name of each playlist's file in a copy by its id, the most followed first."""
    index = _json(fetcher.get(url) or b"")
    entries = index.items() if isinstance(index, dict) else ()
    listed = {id: entry for id, entry in entries if _ID.fullmatch(id) and isinstance(entry, dict)}
    if not listed:
        raise PlayscapeError(f"Cannot download {url}: the archive's list of playlists is not there")

    def followers(id: str) -> int:
        return count if isinstance(count := listed[id].get("num_followers"), int) else 0

    return {
        id: f"{id}-{zlib.crc32(ascii(listed[id].get('snapshot_id')).encode()):08x}{_SUFFIX}"
        for id in sorted(listed, key=followers, reverse=True)
    }


def _json(content: bytes) -> Any:
    try:
        return json.loads(content)
    except (ValueError, RecursionError):
        return None
