"""Fills in what a spelling lacks from the other spellings of its track.

A track is one song for learning, and may hold several releases or edits of it. An id, an ISRC or a
path is therefore taken only from a spelling of the same recording.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from engine.formats import id_at
from engine.library.identity.paths import file_key, is_named_by_path
from engine.library.records import is_missing

_SAME_LENGTH_MS = 3000
_IGNORED_WORDS = re.compile(
    r"\b(?:bonus track|official (?:music )?(?:video|audio)|topic|hd|the|and|feat|ft|featuring|with)"
    r"\b|['’.\u0300-\u036f]"
)


class Fields(NamedTuple):
    """Columns of a spelling, as stored."""

    track_id: str | None
    artist: str | None
    title: str | None
    path: str | None
    album: str | None
    isrc: str | None
    duration_ms: str | None

    @property
    def length(self) -> int | None:
        written = self.duration_ms or ""
        return int(written) if re.fullmatch(r"[0-9]{1,12}", written) else None

    @property
    def is_named_by_path(self) -> bool:
        has_tags = bool(self.album or self.duration_ms)
        return is_named_by_path(self.artist, self.title, self.path, has_tags=has_tags)


def fill_gaps(own: Fields, others: Sequence[Fields]) -> tuple[Fields, tuple[str, ...]]:
    """The spelling with its gaps filled, and the ids of its recording, its own first.

    A marker such as `<MISSING>` counts as a gap, and stays only if nothing fills it.
    """
    rest = [other for other in others if other != own]
    if not rest:
        return own, (own.track_id,) if own.track_id else ()
    if not any(own):  # A removal blanked it, and a model still knows its track by it.
        return fill_gaps(rest[0], rest)
    written, own, rest = own, _without_markers(own), list(map(_without_markers, rest))
    same = [own]
    rest.sort(key=lambda other: other.title != own.title)
    known = dict(_identifiers(own))
    while match := _next_of_recording(same, known, rest):
        rest.remove(match)
        same.append(match)
        known = _identifiers(match) | known

    filled = Fields(*(next(filter(None, column), None) for column in zip(*same, strict=True)))
    # A file's tags are better than a guess from its name.
    tagged = (one for one in same if one.title and not one.is_named_by_path)
    file = known.get("file")
    names = next((one for one in tagged if one is own or file_key(one.path) == file), filled)
    preferred = (names, filled, *rest)
    filled = filled._replace(
        artist=next((one.artist for one in preferred if one.artist), None),
        title=next((one.title for one in preferred if one.title), None),
    )
    filled = Fields(*(value or marker for value, marker in zip(filled, written, strict=True)))
    ids = (filled.track_id, *(one.track_id for one in same))
    return filled, tuple(dict.fromkeys(filter(None, ids)))


@lru_cache(4096)
def _without_markers(fields: Fields) -> Fields:
    """Beside a real artist, "Unknown" and "?" may be real titles."""
    has_artist = bool(fields.artist) and not is_missing(fields.artist, may_be_a_name=False)
    return Fields(
        *(None if is_missing(text, may_be_a_name=has_artist) else text for text in fields)
    )


def _next_of_recording(
    same: list[Fields], known: dict[str, str], rest: list[Fields]
) -> Fields | None:
    """One that shares an identifier with `same`, or else is alike and contradicts none."""
    for other in rest:
        if _identifiers(other).items() & known.items():
            return other
    length = next((one.length for one in same if one.length), None)
    for other in rest:
        if (_identifiers(other).keys() & known.keys()) - {"file", "bare"}:
            continue
        if length and other.length:
            if abs(length - other.length) <= _SAME_LENGTH_MS:
                return other
        elif any(_words(one) == _words(other) for one in same):
            return other
    return None


@lru_cache(4096)
def _identifiers(fields: Fields) -> dict[str, str]:
    """By kind: the ISRC, the file, and the id under the name of its service."""
    by_kind = {"isrc": re.sub(r"\W", "", fields.isrc or "").upper(), "file": file_key(fields.path)}
    if id := fields.track_id and id_at(fields.track_id):
        by_kind[re.split(r"[:/]", id.split("://")[-1])[0]] = id
    else:
        by_kind["bare"] = fields.track_id
    return {kind: value for kind, value in by_kind.items() if value}


@lru_cache(4096)
def _words(fields: Fields) -> frozenset[str]:
    text = unicodedata.normalize("NFKD", f"{fields.artist or ''} {fields.title or ''}").casefold()
    return frozenset(re.findall(r"[^\W_]+", _IGNORED_WORDS.sub("", text)))
