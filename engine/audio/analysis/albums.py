"""Makes a playlist of each album of analysed music, which links its files to the library's tracks.

All analysed folders are one source, so moving music from one to another adds nothing.
"""

import re
from collections import Counter, defaultdict
from pathlib import PurePath
from uuid import UUID

import numpy as np
import polars as pl
from numpy.typing import NDArray

from engine.audio.collection import whitening_of
from engine.audio.store import MusicFile, SoundStore
from engine.features.bags import TAGS_PER_TRACK
from engine.formats.collector import ParsedFile
from engine.formats.listing import Listing
from engine.library.audio_tags import save_audio_tags
from engine.library.identity.normalisation import with_keys
from engine.library.importer.files import import_found
from engine.library.importer.syncing import stored_spellings, sync_own_source
from engine.library.store import Library

_SOURCE, _LOCATION = "Your music", "playscape:music"
_FEWEST = 3
"""Fewer files with one album's label are singles, and go with the others in their folder."""
_DISC = re.compile(r"(?i)(?:cd|dis[ck])[\s_-]*\d+")
_SAYS_NOTHING = re.compile(r"(?i)music|audio|songs|sounds?|(?:cd)?tracks|data|base|core|[\d.]+")


def forget_if_removed(library: Library, store: SoundStore) -> None:
    """A person who removed the source does not want its folders back. Their sounds are kept."""
    if all(source.location != _LOCATION for source in library.sources()):
        store.forget(file.path for file in store.files() if store.has_been_linked(file))


def store_albums(library: Library, store: SoundStore) -> int:
    """Returns how many there are."""
    files = store.files()
    albums = _albums(files)
    found = _listed(albums, store, _unnamed(files))
    if albums:
        import_found(library, _SOURCE, _LOCATION, found)
    ids = stored_spellings(library, found)
    store.link(dict(zip(found.spellings["path"] if albums else (), ids, strict=True)))
    sync_own_source(library, _LOCATION, found, store.places())
    save_audio_tags(library.folder, _telling_tags(store) if albums else {})
    return len(albums)


def _telling_tags(store: SoundStore) -> dict[int, NDArray[np.intp]]:
    """The strongest, and those that are unusually strong. The next are much the same in all."""
    whitening, telling = whitening_of(store), {}
    for spelling, sound in store.sounds():
        scores = whitening(overall := sound.overall)
        scores[overall.argmax()] = np.inf
        telling[spelling] = np.argsort(-scores)[:TAGS_PER_TRACK]
    return telling


def _albums(files: list[MusicFile]) -> list[tuple[str, list[MusicFile]]]:
    artists = defaultdict(set)
    for file in files:
        artists[file.labels.album, _folder(file)].add(file.labels.artist)

    def labelled(file: MusicFile) -> tuple[object, ...]:
        """Many artists have a "Greatest Hits", and one compilation has many artists."""
        labels, folder = file.labels, _folder(file)
        only_artist = labels.artist if len(artists[labels.album, folder]) == 1 else None
        return labels.album, labels.album_artist or only_artist or folder

    sizes, groups = Counter(map(labelled, files)), defaultdict(list)
    for file in files:
        is_album = file.labels.album and sizes[labelled(file)] >= _FEWEST
        groups[labelled(file) if is_album else (None, _folder(file))].append(file)
    return [(_name(album), album) for group in groups.values() for album in _editions(group)]


def _editions(files: list[MusicFile]) -> list[list[MusicFile]]:
    """Each recording once. Folders whose track numbers collide are albums of their own."""
    first: dict[str, MusicFile] = {}
    for file in sorted(files, key=_place):
        first.setdefault(file.fingerprint, file)
    taken = {
        (f.labels.disc, f.labels.number, _folder(f)) for f in first.values() if f.labels.number
    }
    collide, editions = len({place[:2] for place in taken}) < len(taken), defaultdict(list)
    for file in first.values():
        editions[collide and _folder(file)].append(file)
    return list(editions.values())


def _folder(file: MusicFile) -> PurePath:
    folder = PurePath(file.path).parent
    return folder.parent if _DISC.fullmatch(folder.name) else folder


def _name(files: list[MusicFile]) -> str:
    albums = {file.labels.album for file in files}
    artists = {file.labels.album_artist or file.labels.artist for file in files}
    if len(albums) == 1 and None not in albums:
        return " – ".join(filter(None, (artists.pop() if len(artists) == 1 else None, *albums)))
    folders = _folder(files[0]).parts
    return next((part for part in reversed(folders) if not _SAYS_NOTHING.fullmatch(part)), _SOURCE)


def _place(file: MusicFile) -> tuple[int, PurePath, int, str]:
    """Track 2 comes before track 10, whether its label or its file's name says so."""
    path = PurePath(re.sub(r"\d+", lambda digits: digits[0].zfill(8), file.path.casefold()))
    return file.labels.disc, path.parent, file.labels.number, path.name


def _title(file: MusicFile) -> str:
    return file.labels.title or PurePath(file.path).stem


def _unnamed(files: list[MusicFile]) -> set[str]:
    """The paths of those whose labels do not say which song they are."""
    rows = [(file.path, file.labels.artist, file.labels.title, None) for file in files]
    columns = dict.fromkeys(("path", "artist", "title", "album"), pl.String)
    keyed = with_keys(pl.DataFrame(rows, columns, orient="row"))
    return set(keyed.filter(pl.any_horizontal(pl.col("artist_key", "title_key").is_null()))["path"])


def _listed(
    albums: list[tuple[str, list[MusicFile]]], store: SoundStore, unnamed: set[str]
) -> ParsedFile:
    listing = Listing()
    for name, files in albums:
        listing.begin(name)
        for file in files:
            labels, sound = file.labels, store.sound(file.fingerprint)
            listing.add(
                artist=labels.artist,
                title=_title(file),
                # The library takes a UUID for one track wherever it comes.
                track_id=UUID(file.fingerprint) if file.path in unnamed else None,
                album=labels.album,
                released=labels.released,
                genre=labels.genre,
                path=file.path,
                duration_ms=round(1000 * float(sound.times[-1])),
                tempo=labels.tempo or sound.tempo,
                energy=labels.energy or sound.energy,
            )
    return listing.finish(ordered=True)
