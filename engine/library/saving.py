"""Stores the playlists that a person makes in the app."""

from collections.abc import Sequence

import numpy as np

from engine.errors import PlayscapeError
from engine.library.digest import digest
from engine.library.notes import checked_name
from engine.library.records import Playlist, Track
from engine.library.schema import transaction
from engine.library.store import Library, id_of

_SOURCE, _LOCATION = "Made in Playscape", "playscape:made"


def save_playlist(
    library: Library, name: str, tracks: Sequence[Track], replacing: int | Playlist | None = None
) -> Playlist:
    """The tracks must be this library's.

    A playlist that is saved over leaves its source, so that no later import undoes the work.
    """
    name, db = checked_name(name), library.db
    spellings = np.array([track.spelling or 0 for track in tracks], "<i4")
    if not len(spellings):
        raise PlayscapeError("A playlist needs at least one track")
    if stranger := next((track for track in tracks if not track.spelling), None):
        cause = "is not in the library. Import it or analyse its folder, or export the playlist"
        raise PlayscapeError(f"{stranger.label!r} {cause}")
    with transaction(db):
        row = {
            "id": None if replacing is None else library.find(id_of(replacing)).id,
            "source": _source(library),
            "name": name,
            "length": len(spellings),
            "digest": digest(name.encode() + spellings.tobytes()),
            "revision": library.next_revision,
        }
        [[id]] = db.execute(
            """INSERT INTO playlist (id, source, name, length, digest, revision)
               VALUES (:id, :source, :name, :length, :digest, :revision)
               ON CONFLICT (id) DO UPDATE SET source = :source, name = :name, length = :length,
                   digest = :digest, revision = :revision, source_id = NULL, service_id = NULL
               RETURNING id""",
            row,
        )
        db.execute("INSERT OR REPLACE INTO entries VALUES (?, ?)", (id, spellings.tobytes()))
        db.execute("INSERT OR REPLACE INTO playlist_words (rowid, name) VALUES (?, ?)", (id, name))
    return library.find(id)


def _source(library: Library) -> int:
    known = library.db.execute("SELECT id FROM source WHERE location = ?", (_LOCATION,)).fetchone()
    [source] = (
        known
        or library.db.execute(
            """INSERT INTO source (name, location, digest, ordered, simulated, own)
               VALUES (?, ?, 0, 1, 0, 1) RETURNING id""",
            (_SOURCE, _LOCATION),
        ).fetchone()
    )
    return int(source)
