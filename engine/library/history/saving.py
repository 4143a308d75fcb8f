"""Stores the playlists that the user makes in the app, merges or restores."""

from collections.abc import Sequence

import numpy as np

from engine.errors import PlayscapeError
from engine.formats import TRACK_COLUMNS
from engine.hashing import digest
from engine.library.history.removal import delete_playlists
from engine.library.history.undo_redo import undoable, versions
from engine.library.notes import checked_name
from engine.library.records import Playlist, Track, is_built_in
from engine.library.store import Library, id_of

_SOURCE, _LOCATION = "Made in Playscape", "playscape:made"


def save_playlist(
    library: Library, name: str, tracks: Sequence[Track], replacing: int | Playlist | None = None
) -> Playlist:
    """Stores this library's tracks, or built-in songs, as a new playlist or over `replacing`.

    A playlist that is saved over leaves its source, so that no later import undoes the work.
    """
    name = _checked(name, tracks)
    old = None if replacing is None else library.find(id_of(replacing))
    with undoable(library, f"Save over “{old.label}”" if old else f"Save “{name}”"):
        return _write(library, name, tracks, old)


def save_playlists_together(
    library: Library, playlists: Sequence[tuple[str, Sequence[Track]]]
) -> list[Playlist]:
    """Stores each name and its tracks as a new playlist. One undo takes them all back."""
    checked = [(_checked(name, tracks), tracks) for name, tracks in playlists]
    with undoable(library, f"Save {len(checked):,} playlists"):
        return [_write(library, name, tracks, None) for name, tracks in checked]


def merge_playlists(library: Library, first: int | Playlist, second: int | Playlist) -> Playlist:
    """Appends to `first` the tracks that only `second` has, and deletes `second`."""
    kept, other = library.playlists([id_of(first), id_of(second)])
    if kept == other:
        raise PlayscapeError("A playlist cannot be merged with itself")
    with undoable(library, f"Merge “{other.label}” into “{kept.label}”"):
        tracks = library.tracks(kept)
        present = {track.id or track.spelling for track in tracks}
        tracks += [t for t in library.tracks(other) if (t.id or t.spelling) not in present]
        delete_playlists(library, np.array([other.id]))
        library.notes.merge_member(id_of(other), id_of(kept))
        return _write(library, kept.name, tracks, kept)


def restore_version(library: Library, playlist: int | Playlist, number: int) -> Playlist:
    """Saves one of its `versions` over the playlist. What that replaces becomes a version too."""
    now, earlier = library.find(id_of(playlist)), versions(library, playlist)[:-1]
    if not 1 <= number <= len(earlier):
        raise PlayscapeError(f"{now.label!r} has no earlier version {number}")
    with undoable(library, f"Restore version {number} of “{now.label}”"):
        return _write(library, earlier[number - 1].name, earlier[number - 1].tracks, now)


def _checked(name: str, tracks: Sequence[Track]) -> str:
    name = checked_name(name)
    if not tracks:
        raise PlayscapeError("A playlist needs at least one track")
    if unknown := next((t for t in tracks if not (t.spelling or is_built_in(t))), None):
        cause = "is not in the library. Import it or analyse its folder, or export the playlist"
        raise PlayscapeError(f"{unknown.label!r} {cause}")
    return name


def _spellings(library: Library, tracks: Sequence[Track]) -> list[int]:
    """The spelling of each track. A built-in song is stored as one first."""
    names = list(dict.fromkeys((t.artist, t.title) for t in tracks if not t.spelling))
    ids = {}
    if names:
        import polars as pl  # slow to import

        from engine.library.identity import store_spellings, text_digests

        new = pl.DataFrame(names, ["artist", "title"], orient="row")
        new = pl.concat(
            [pl.DataFrame(schema=dict.fromkeys(TRACK_COLUMNS, pl.String)), new], how="diagonal"
        )
        chunks = list(store_spellings(library.db, new, text_digests(new), _source(library)))
        ids = dict(zip(names, np.concatenate(chunks).tolist(), strict=True))
    return [track.spelling or ids[track.artist, track.title] for track in tracks]


def _write(library: Library, name: str, tracks: Sequence[Track], old: Playlist | None) -> Playlist:
    db, spellings = library.db, np.array(_spellings(library, tracks), "<i4").tobytes()
    row = {
        "id": old and old.id,
        "source": _source(library),
        "name": name,
        "length": len(tracks),
        "digest": digest(name.encode() + spellings),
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
    db.execute("DELETE FROM also_in WHERE playlist = ?", (id,))
    # REPLACE would delete the old row without a trigger, and so without the history knowing.
    db.execute(
        "INSERT INTO entries VALUES (?1, ?2) ON CONFLICT DO UPDATE SET spellings = ?2",
        (id, spellings),
    )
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
