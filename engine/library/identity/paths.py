"""What a spelling's path says about which track it is."""

import re
import unicodedata
from pathlib import PureWindowsPath

from engine.formats import AUDIO_FILE

_WINDOWS = re.compile(r"[A-Za-z]:[\\/]|\\\\")


def file_key(path: str | None) -> str | None:
    """An audio file's absolute path in one form. None for a relative one, which may be any file."""
    if not path or not AUDIO_FILE.search(path):
        return None
    path = unicodedata.normalize("NFC", path)
    if _WINDOWS.match(path):
        return path.replace("/", "\\").lower()
    return path if path.startswith(("/", "http://", "https://")) else None


def path_variants(path: str) -> set[str]:
    """The ways in which other files may write this path, apart from the case of its letters."""
    if file_key(path) is None:
        return set()
    slashed = [path.replace("/", "\\"), path.replace("\\", "/")] if _WINDOWS.match(path) else []
    return {unicodedata.normalize(form, one) for one in (path, *slashed) for form in ("NFC", "NFD")}


def is_named_by_path(
    artist: str | None, title: str | None, path: str | None, *, has_tags: bool
) -> bool:
    """Whether the artist and title only repeat the path. An album or a length counts as a tag."""
    if not path or _letters(title) not in _letters(PureWindowsPath(path).stem):
        return False
    return not artist or (not has_tags and _letters(artist) in _letters(path))


def _letters(text: str | None) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFC", text or "").casefold())
