"""Recognises exporters' tables by column positions, which are the same in every language."""

import re
from collections.abc import Sequence

_EXPORTIFY = {"track_id": 0, "title": 1, "artist": 3, "album": 5, "released": 8, "duration_ms": 12}
_FEATURES = 12
_VIDEO = "(?:v[ií]d[eé]o|видео|動画|视频|影片|동영상)"
# By the number of columns: where the genre is, the year, and any location.
_APPLE = {25: (5, 12), 26: (5, 12), 27: (5, 12, 26), 30: (9, 16), 31: (9, 16, 30)}


def by_shape(names: Sequence[str], example: Sequence[object]) -> dict[str, int]:
    """Column indices for Exportify's, YouTube's or Apple's table, and {} for any other.

    `names` went through `normalise_headings`.
    """
    names = list(names)
    while names and not names[-1]:
        names.pop()
    if is_exportify(names):
        return _exportify(names)
    if len(names) > 3 and is_video_id(names[0]) and names[3].endswith("1"):
        return {"track_id": 0, "title": 1, "album": 2, "artist": 3}
    return _apple(names, [str(value or "") for value in example])


def is_exportify(names: Sequence[str]) -> bool:
    return len(names) >= 16 and all("uri" in names[index] for index in (0, 2, 4, 6))


def is_video_id(name: str) -> bool:
    return re.fullmatch(f"id\\w{{0,5}}{_VIDEO}|{_VIDEO}(?:id|kimliği)", name) is not None


def _exportify(names: list[str]) -> dict[str, int]:
    columns = _EXPORTIFY | ({"isrc": 16} if "isrc" in "".join(names[16:17]) else {})
    # After the adder and the date come up to three optional blocks, of 1, 12 and 3 columns.
    index = columns.get("isrc", 15) + 3
    extra = len(names) - index
    if extra % 3 == 1:
        columns["genre"], index = index, index + 1
    if extra >= _FEATURES:
        columns |= {"energy": index + 1, "tempo": index + 10}
    return columns


def _apple(names: list[str], example: list[str]) -> dict[str, int]:
    if len(names) not in _APPLE or not all(re.search(r"[^\W\d]", name) for name in names):
        return {}
    genre, year, *location = _APPLE[len(names)]
    size, seconds, *_ = [*example[genre + 1 : genre + 3], "", ""]
    if not (re.fullmatch(r"\d{5,10}", size) and re.fullmatch(r"\d{1,4}", seconds)):
        return {}
    columns = {"title": 0, "artist": 1, "album": 3, "genre": genre, "released": year}
    return columns | {"duration_ms": genre + 2} | dict(zip(["path"], location, strict=False))
