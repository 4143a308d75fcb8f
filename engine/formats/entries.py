"""Turns the entries of players' playlists, each a label and a path or URL, into tracks."""

import math
import os
import re
from pathlib import Path, PurePosixPath, PureWindowsPath
from urllib.parse import quote, unquote, unquote_plus

from engine.formats import links
from engine.formats.context import ParseContext

STREAM = "it is a radio stream"
NO_SINGLE_TRACK = "it links to a whole playlist or album, or is a short link"
SPOKEN = "it is a podcast or an audiobook"
DANGLING = "the file's collection lacks the track that it points at"

DASH = r"(?:\s+(?:--?|[–—‒−])\s+|\s*—\s*|\s+–|–\s+)"
URL = re.compile(r"(?i)[a-z][a-z0-9+.-]+://\S|(?:spotify|youtube|x-sonos[\w-]*):\S|file:/")
_WINDOWS = re.compile(r"[A-Za-z]:[\\/]|\\\\")
# "21 Savage - a lot" and "311 - Amber" start with their artists.
_TRACK_NUMBER = re.compile(
    r"^(?:\d-)?(?:\d{1,3}[.)]\s+|0\d(?:\s*[-_.]|\s)\s*|\d\d\s*[-_.]\s*|[12]\d\s++(?!.* - ))(?=\S)"
)
_COLLECTION = re.compile(r"spotify\.link/|[/:](?:playlist|album|artist)[/:?]")


def add_entry(context: ParseContext, location: str | None, **track: object) -> None:
    """Adds the track at a path or URL, or skips it. A `duration_ms` of -1 marks a live stream."""
    builder = context.builder
    location, duration = (location or "").strip(), track.pop("duration_ms", None)
    builder.count_text(location, *track.values())
    if isinstance(duration, int) and duration > 0:
        track["duration_ms"] = duration
    if re.match(links.EPISODE, location):
        return builder.skip(SPOKEN)
    if location.startswith("spotify:local:"):
        track = parse_local_uri(location) | {key: value for key, value in track.items() if value}
    elif URL.match(location) and not location.lower().startswith("file:"):
        if id := links.id_at(location):
            track["track_id"] = track.get("track_id") or id
        elif links.AUDIO_FILE.search(location) and duration != -1 and "?" not in location:
            track["path"] = location
        # A media server's address is not kept, since it may hold a password.
        elif not (track.get("artist") or "duration_ms" in track or _is_search(location)):
            return builder.skip(NO_SINGLE_TRACK if _COLLECTION.search(location) else STREAM)
    elif location:
        track["path"] = resolve_path(location, context.file.folder)
    if not track.get("title") and "path" in track:
        stem = PureWindowsPath(str(track["path"])).stem
        track["title"] = _TRACK_NUMBER.sub("", stem).replace("_", " ")
    return builder.add(**track)


def parse_local_uri(uri: str) -> dict[str, object]:
    """Spotify names the user's own file as spotify:local:artist:album:title:seconds."""
    artist, album, title, seconds = [*map(unquote_plus, uri.split(":")[2:]), "", "", "", ""][:4]
    return {"artist": artist, "album": album, "title": title, "duration_ms": milliseconds(seconds)}


def milliseconds(number: object, each: int = 1000) -> int | None:
    """From seconds, or from units of `each` milliseconds. -1 for a negative length."""
    try:
        length = float(str(number))
    except ValueError:
        return None
    return max(round(length * each), -1) if math.isfinite(length * each) else None


def resolve_path(location: str, folder: Path | None) -> str:
    if url := re.match(r"(?is)file:(?://(?:localhost(?=/))?)?(.*)", location):
        rest = re.sub(r"^/(?=[A-Za-z]:)", "", unquote(url[1]))
        location = rest if rest.startswith("/") or _WINDOWS.match(rest) else rf"\\{rest}"
    elif " " not in location and re.search(r"%(?:2[0-9A-F]|[C-F][0-9A-F]%)", location):
        location = unquote(location)
    if _WINDOWS.match(location):
        return str(PureWindowsPath(location))
    if location.startswith("/"):
        return location
    relative = location.replace("\\", "/")
    return os.path.normpath(folder / relative) if folder else relative


def url_of(path: str) -> str:
    if URL.match(path):
        return path
    pure = PureWindowsPath(path) if _WINDOWS.match(path) else PurePosixPath(path)
    return pure.as_uri() if pure.is_absolute() else quote(path)


def _is_search(location: str) -> bool:
    return location.startswith(tuple(links.SEARCHES.values()))
