"""Keeps the last draft in the library's folder, so that closing the window does not lose it.

It keeps the name, the tracks and their marks. A reason could name a playlist that is later removed.
"""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from engine.compose.draft import Draft, Row
from engine.errors import PlayscapeError
from engine.formats.files import replacing
from engine.library.store import Library

_FILE = "draft.json"


def keep_draft(folder: Path, draft: Draft) -> None:
    """A read-only library does without."""
    with suppress(OSError, PlayscapeError), replacing(folder / _FILE) as stream:
        stream.write(json.dumps(packed(draft)).encode())


def last_draft(library: Library) -> Draft:
    """Empty if there is none that can be read."""
    try:
        return restored(library, json.loads((library.folder / _FILE).read_bytes()))
    except (OSError, ValueError, LookupError, TypeError, OverflowError):
        return Draft("")


def packed(draft: Draft) -> dict[str, Any]:
    rows = [[row.track.spelling, row.suggested, row.kept, row.pinned] for row in draft.rows]
    return {"name": draft.name, "rows": rows}


def restored(library: Library, saved: dict[str, Any]) -> Draft:
    """Without the tracks that have left the library since."""
    tracks = library.spelt(np.array([row[0] for row in saved["rows"]], np.int32))
    rows = (
        Row(track, "", suggested, kept, pinned)
        for track, (_, suggested, kept, pinned) in zip(tracks, saved["rows"], strict=True)
        if track.title or track.source_ids or track.path
    )
    return Draft(str(saved["name"]), tuple(rows))
