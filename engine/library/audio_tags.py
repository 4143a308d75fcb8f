"""The most distinctive audio tags of each analysed track, which encoders take as features.

Analysis writes them to `sound/heard.npy`: a row for each file, with its spelling and its tags.
"""

import sqlite3
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from engine.features import TAGS_PER_TRACK, AudioTags
from engine.files import replacing
from engine.library.schema import IN_LIST, json_list


def sound_folder(library_folder: Path) -> Path:
    return library_folder / "sound"


def save_audio_tags(library_folder: Path, tags_of: Mapping[int, NDArray[np.intp]]) -> None:
    """Replaces the stored tags. `tags_of` maps a spelling id to its tag indices."""
    rows = [[spelling, *tags] for spelling, tags in tags_of.items()]
    with replacing(_file(library_folder)) as stream:
        np.save(stream, np.array(rows, np.int64).reshape(-1, 1 + TAGS_PER_TRACK))


def audio_tags_mtime(library_folder: Path) -> int:
    """When the tags were saved, in nanoseconds, or 0 if nothing has been analysed."""
    file = _file(library_folder)
    return file.stat().st_mtime_ns if file.exists() else 0


def tags_by_file(db: sqlite3.Connection, library_folder: Path) -> NDArray[np.int64]:
    """(files, 2 + TAGS_PER_TRACK): the track, the spelling and the tags of each analysed file."""
    try:
        rows = np.load(_file(library_folder))
    except (OSError, ValueError, EOFError):  # The next analysis writes it again.
        return np.empty((0, 2 + TAGS_PER_TRACK), np.int64)
    # A source that is removed leaves its spellings blank.
    query = f"SELECT id, track FROM spelling WHERE path NOTNULL AND id {IN_LIST}"
    track_of = dict(db.execute(query, (json_list(rows[:, 0]),)))
    tracks = np.array([track_of.get(spelling) or 0 for spelling in rows[:, 0].tolist()], np.int64)
    return np.column_stack([tracks, rows])[tracks != 0]


def read_audio_tags(db: sqlite3.Connection, library_folder: Path) -> AudioTags:
    rows = tags_by_file(db, library_folder)
    tracks, first = np.unique(rows[:, 0], return_index=True)
    return AudioTags(tracks, rows[first, 2:])


def _file(library_folder: Path) -> Path:
    return sound_folder(library_folder) / "heard.npy"
