"""Brings files into a library, or reads them beside it."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from engine.errors import BadFileError, PlayscapeError
from engine.formats.collector import Playlists
from engine.formats.files import InputFile, find
from engine.formats.reading import read
from engine.library import identity
from engine.library.arrival import Arrival
from engine.library.corpus import Corpus
from engine.library.descriptions import store_artist_genres
from engine.library.intake import ImportReport, take_in
from engine.library.records import Playlist
from engine.library.schema import transaction
from engine.library.store import Library
from engine.progress import Report, between, ignore

FilePath = str | os.PathLike[str]


def import_files(
    library: Library, paths: FilePath | Iterable[FilePath], report: Report = ignore
) -> ImportReport:
    """Imports files, folders and zips as one transaction.

    A bad file that was named fails the whole import. One inside a folder or zip is reported in
    `failed`, unless nothing there can be read.
    """
    if library.simulated:
        raise PlayscapeError("This is the simulated sample. Import into a library of your own.")
    tally = ImportReport()
    with transaction(library.db):
        revision = library.revision + 1
        for file, found, rest in _read_all(paths, tally.failed, report):
            if found.lists_genres:
                pairs = found.spellings.select("artist", "genre").drop_nulls()
                tally.artists += store_artist_genres(library.db, pairs)
            else:
                arrival = Arrival(library.db, found, file.location)
                take_in(library.db, arrival, file.name, revision, tally, rest)
    return tally


def import_simulated(library: Library, name: str, found: Playlists) -> None:
    with transaction(library.db):
        arrival = Arrival(library.db, found, location="")
        take_in(library.db, arrival, name, 1, ImportReport(), ignore, simulated=True)


def read_file(
    library: Library, path: FilePath, source: int | None = None
) -> Iterator[tuple[list[Playlist], Corpus]]:
    """The playlists of each file at `path`, in the library's terms, without storing them.

    Bare ids count as those of `source`, or of the file itself if it was imported.
    """
    if source is not None and source not in {known.id for known in library.sources()}:
        raise PlayscapeError(f"No source has the id {source}")
    for file, found, _ in _read_all(path, [], ignore):
        if found.lists_genres:
            if file.discovered:
                continue
            raise BadFileError(str(file), "it lists artists' genres, and holds no playlists")
        scope = source or Arrival(library.db, found, file.location).source
        tracks, artists = identity.recognise(library.db, found.spellings, scope)
        names = found.playlists["playlist_name"].fill_null("").to_list()
        headings = zip(found.playlists["playlist_id"], names, np.diff(found.offsets), strict=True)
        playlists = [Playlist(None, id, name, int(n), file.name) for id, name, n in headings]
        yield playlists, Corpus(names, found.offsets, found.entries, tracks, artists)


def _read_all(
    paths: FilePath | Iterable[FilePath], failed: list[str], report: Report
) -> Iterator[tuple[InputFile, Playlists, Report]]:
    """Yields each readable file with a report for the rest of its share of the work."""
    given = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    files = [file for path in given for file in find(Path(path).expanduser())]
    marks = np.cumsum([0, *(file.size + 1 for file in files)])
    for number, file in enumerate(files):
        part = between(report, *(marks[number : number + 2] / marks[-1]).tolist())
        try:
            found = read(file, between(part, 0, 0.5))
        except BadFileError as error:
            if not file.discovered:
                raise
            failed.append(str(error))
        else:
            yield file, found, between(part, 0.5, 1)
    if len(failed) == len(files):
        places = ", ".join(map(str, given))
        raise PlayscapeError(failed[0] if failed else f"There are no playlist files in {places}")
