"""Imports each analysed album as a playlist, which links its files to the library's tracks.

All analysed folders are one source, so moving music from one to another adds nothing. A folder
that is read by its metadata alone is a source of its own, until it is analysed.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import PurePath
from typing import Any
from uuid import UUID

import numpy as np
import polars as pl
from numpy.typing import NDArray

from engine.audio.collection import fit_whitening
from engine.audio.store import MusicFile, SoundStore
from engine.features import TAGS_PER_TRACK
from engine.formats import ParsedFile, PlaylistBuilder
from engine.library import (
    Library,
    import_parsed,
    remove_source,
    save_audio_tags,
    stored_spellings,
    sync_own_source,
    with_keys,
)

_SOURCE, _LOCATION = "Your music", "playscape:music"
_UNANALYSED = "playscape:tags:"
_MIN_ALBUM_FILES = 3
"""Fewer files with one album name are singles, and are grouped by folder."""
_DISC_FOLDER = re.compile(r"(?i)(?:cd|dis[ck])[\s_-]*\d+")
_GENERIC_NAME = re.compile(r"(?i)music|audio|songs|sounds?|(?:cd)?tracks|data|base|core|[\d.]+")


def forget_removed_source(library: Library, store: SoundStore) -> None:
    """If the user removed the source, forgets its files so they stay out. Sounds stay cached."""
    if all(source.location != _LOCATION for source in library.sources()):
        store.forget(file.path for file in store.files() if store.has_been_linked(file))


def store_albums(library: Library, store: SoundStore) -> int:
    """Syncs the albums and their audio tags to the library, and returns the number of albums."""
    files = store.files()
    albums, unidentified = _group_albums(files), _unidentified_paths(files)

    def measurements(file: MusicFile) -> dict[str, Any]:
        sound = store.sound(file.fingerprint)
        return {
            # The library treats a UUID as one track across all sources.
            "track_id": UUID(file.fingerprint) if file.path in unidentified else None,
            "duration_ms": round(1000 * float(sound.times[-1])),
            "tempo": file.metadata.tempo or sound.tempo,
            "energy": file.metadata.energy or sound.energy,
        }

    parsed = _as_parsed_file(albums, measurements)
    if albums:
        import_parsed(library, _SOURCE, _LOCATION, parsed)
    ids = stored_spellings(library, parsed)
    store.link(dict(zip(parsed.spellings["path"] if albums else (), ids, strict=True)))
    sync_own_source(library, _LOCATION, parsed, store.current_paths())
    save_audio_tags(library.folder, _distinctive_tags(store) if albums else {})
    return len(albums)


def store_unanalysed(library: Library, root: PurePath, seconds: dict[MusicFile, float]) -> int:
    """Syncs the albums of these files, which lie in `root`, and returns their number."""
    albums, location = _group_albums(list(seconds)), f"{_UNANALYSED}{root}"
    parsed = _as_parsed_file(
        albums, lambda file: {"duration_ms": round(1000 * seconds[file]) or None}
    )
    if albums:
        import_parsed(library, root.name or _SOURCE, location, parsed)
        sync_own_source(library, location, parsed, ())
    return len(albums)


def remove_unanalysed(library: Library, root: PurePath) -> None:
    """Removes the sources that `store_unanalysed` made of `root` and of folders in it."""
    for source in library.sources():
        before, _, folder = source.location.partition(_UNANALYSED)
        if not before and PurePath(folder).is_relative_to(root):
            remove_source(library, source.id)


def _distinctive_tags(store: SoundStore) -> dict[int, NDArray[np.intp]]:
    """Each spelling's top tag, then its highest z-scores: the next strongest vary too little."""
    whitening, top_tags = fit_whitening(store), {}
    for spelling, sound in store.sounds():
        scores = whitening(overall := sound.overall)
        scores[overall.argmax()] = np.inf
        top_tags[spelling] = np.argsort(-scores)[:TAGS_PER_TRACK]
    return top_tags


def _group_albums(files: list[MusicFile]) -> list[tuple[str, list[MusicFile]]]:
    artists = defaultdict(set)
    for file in files:
        artists[file.metadata.album, _folder(file)].add(file.metadata.artist)

    def album_key(file: MusicFile) -> tuple[object, ...]:
        """Many artists have a "Greatest Hits", and one compilation has many artists."""
        metadata, folder = file.metadata, _folder(file)
        only_artist = metadata.artist if len(artists[metadata.album, folder]) == 1 else None
        return metadata.album, metadata.album_artist or only_artist or folder

    sizes, groups = Counter(map(album_key, files)), defaultdict(list)
    for file in files:
        is_album = file.metadata.album and sizes[album_key(file)] >= _MIN_ALBUM_FILES
        groups[album_key(file) if is_album else (None, _folder(file))].append(file)
    return [(_name(album), album) for group in groups.values() for album in _split_editions(group)]


def _split_editions(files: list[MusicFile]) -> list[list[MusicFile]]:
    """Drops duplicate recordings, and splits by folder where track numbers collide."""
    first: dict[str, MusicFile] = {}
    for file in sorted(files, key=_sort_key):
        first.setdefault(file.fingerprint, file)
    numbered = (file for file in first.values() if file.metadata.number)
    slots = {(file.metadata.disc, file.metadata.number, _folder(file)) for file in numbered}
    collide, editions = len({slot[:2] for slot in slots}) < len(slots), defaultdict(list)
    for file in first.values():
        editions[collide and _folder(file)].append(file)
    return list(editions.values())


def _folder(file: MusicFile) -> PurePath:
    folder = PurePath(file.path).parent
    return folder.parent if _DISC_FOLDER.fullmatch(folder.name) else folder


def _name(files: list[MusicFile]) -> str:
    albums = {file.metadata.album for file in files}
    artists = {file.metadata.album_artist or file.metadata.artist for file in files}
    if len(albums) == 1 and None not in albums:
        return " – ".join(filter(None, (artists.pop() if len(artists) == 1 else None, *albums)))
    folders = _folder(files[0]).parts
    return next((part for part in reversed(folders) if not _GENERIC_NAME.fullmatch(part)), _SOURCE)


def _sort_key(file: MusicFile) -> tuple[int, PurePath, int, str]:
    """Natural order: track 2 comes before track 10, by metadata or by file name."""
    path = PurePath(re.sub(r"\d+", lambda digits: digits[0].zfill(8), file.path.casefold()))
    return file.metadata.disc, path.parent, file.metadata.number, path.name


def _title(file: MusicFile) -> str:
    return file.metadata.title or PurePath(file.path).stem


def _unidentified_paths(files: list[MusicFile]) -> set[str]:
    """The files whose metadata lacks a usable artist or title."""
    rows = [(file.path, file.metadata.artist, file.metadata.title, None) for file in files]
    columns = dict.fromkeys(("path", "artist", "title", "album"), pl.String)
    keyed = with_keys(pl.DataFrame(rows, columns, orient="row"))
    return set(keyed.filter(pl.any_horizontal(pl.col("artist_key", "title_key").is_null()))["path"])


def _as_parsed_file(
    albums: list[tuple[str, list[MusicFile]]], measurements: Callable[[MusicFile], dict[str, Any]]
) -> ParsedFile:
    listing = PlaylistBuilder()
    for name, files in albums:
        listing.begin(name)
        for file in files:
            metadata = file.metadata
            listing.add(
                artist=metadata.artist,
                title=_title(file),
                album=metadata.album,
                released=metadata.released,
                genre=metadata.genre,
                path=file.path,
                **{"tempo": metadata.tempo, "energy": metadata.energy} | measurements(file),
            )
    return listing.finish(ordered=True)
