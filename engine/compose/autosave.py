"""Autosave: keeps recent drafts in the library's folder, so that closing the window loses none.

It keeps the name, the tracks and their marks. Reasons are left out, since one could name a playlist
that is later removed.
"""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from engine.compose.draft import Draft, Row
from engine.errors import PlayscapeError
from engine.files import replacing
from engine.library import Library, built_in_track

MAX_DRAFTS = 30

_FILE = "draft.json"
_UNREADABLE = OSError, ValueError, LookupError, TypeError, OverflowError, StopIteration


def save_draft(folder: Path, draft: Draft) -> None:
    """Stores the draft as the newest. In a read-only library it does nothing."""
    others = [saved for saved in _stored(folder) if saved["key"] != draft.key]
    document = {"drafts": [pack_draft(draft), *others][:MAX_DRAFTS]}
    with suppress(OSError, PlayscapeError), replacing(folder / _FILE) as stream:
        stream.write(json.dumps(document).encode())


def saved_drafts(library: Library) -> list[Draft]:
    """Those that can be read and still have a track, newest first."""
    drafts = []
    for saved in _stored(library.folder):
        with suppress(*_UNREADABLE):
            drafts.append(unpack_draft(library, saved))
    return [draft for draft in drafts if draft.rows]


def pack_draft(draft: Draft) -> dict[str, Any]:
    rows = [[row.track.spelling, row.suggested, row.kept, row.pinned] for row in draft.rows]
    built_in = [[t.artist, t.title, t.artist_key] for t in draft.tracks if not t.spelling]
    return {"key": draft.key, "name": draft.name, "rows": rows, "built_in": built_in}


def unpack_draft(library: Library, saved: dict[str, Any]) -> Draft:
    """The draft that `pack_draft` described, without any tracks that have left the library."""
    spellings = [row[0] for row in saved["rows"]]
    stored = iter(library.get_tracks(np.array(list(filter(None, spellings)), np.int32)))
    built_in = iter([built_in_track(*names) for names in saved.get("built_in", ())])
    tracks = [next(stored if spelling else built_in) for spelling in spellings]
    rows = (
        Row(track, "", suggested, kept, pinned)
        for track, (_, suggested, kept, pinned) in zip(tracks, saved["rows"], strict=True)
        if track.artist or track.title or track.source_ids or track.isrc or track.path
    )
    return Draft(str(saved["name"]), tuple(rows), key=str(saved["key"]))


def _stored(folder: Path) -> list[dict[str, Any]]:
    try:
        document = json.loads((folder / _FILE).read_bytes())
        # Playscape 0.2.0 stored one draft, with no key.
        drafts = [document] if "rows" in document else document["drafts"]
        return [{"key": "0.2.0"} | saved for saved in drafts]
    except _UNREADABLE:
        return []
