"""Brings files into a library, or reads them beside it."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from os.path import expanduser
from pathlib import Path

import numpy as np
import polars as pl

from engine.errors import (
    BadFileError,
    OtherFileError,
    PlayscapeError,
    UnknownColumnsError,
    UnknownEncodingError,
)
from engine.features.corpus import Corpus
from engine.formats import dashes
from engine.formats.collector import ParsedFile
from engine.formats.columns import Assignment
from engine.formats.inputs import InputFile, Pasted, find
from engine.formats.registry import read
from engine.library.history.removal import delete_source_rows
from engine.library.history.undo_redo import recorded
from engine.library.identity import dedup
from engine.library.importer import orientation
from engine.library.importer.downloads import update_from_newer_downloads
from engine.library.importer.plan import ImportPlan
from engine.library.importer.write import ImportReport, Since, write_playlists
from engine.library.metadata import store_artist_genres
from engine.library.records import Playlist
from engine.library.schema import MAX_OWN, numbers, transaction
from engine.library.store import Library
from engine.progress import Report, between, ignore

FilePath = str | os.PathLike[str]
Given = FilePath | Iterable[FilePath] | Pasted

_HALF_ROWS = "rows that lack the artist or the genre"


def import_files(
    library: Library,
    paths: Given,
    report: Report = ignore,
    *,
    columns: Mapping[str, int | str] | None = None,
    header_line: int | None = None,
    title_first: bool | None = None,
    encoding: str | None = None,
    keep_going: bool = False,
) -> ImportReport:
    """Imports files, folders and zips as one transaction.

    A bad file that was named fails the whole import, unless `keep_going`. One inside a folder or
    zip is reported in `failed`, unless nothing there can be read.
    """
    _refuse_the_sample(library)
    tally, assigned = ImportReport(), Assignment(columns, header_line) if columns else None
    given = _listed(paths)
    names = [path.name if isinstance(path, Pasted) else Path(path).name for path in given[:1]]
    with recorded(
        library, "Import " + " and ".join(names + [f"{len(given) - 1} more"] * bool(given[1:]))
    ):
        since = Since.now(library)
        for file, found, rest in _read_all(given, tally, report, assigned, encoding, keep_going):
            if found.lists_genres:
                pairs = found.spellings.select("artist", "genre").drop_nulls()
                tally.artists += store_artist_genres(library.db, pairs)
                whole = found.without(
                    pl.any_horizontal(pl.col(pairs.columns).is_null()), _HALF_ROWS
                )
                tally.passed_over += (
                    Counter({_HALF_ROWS: whole.skipped.total()}) + found.passed_over
                )
                continue
            if title_first is not None:
                _forget_other_reading(library, file, found, title_first)
            found = _with_artists(library, file, found, title_first, tally)
            plan = ImportPlan(library.db, found, file.location, file.saved, since.revision)
            if encoding:
                _forget_other_decoding(library, plan)
            write_playlists(library.db, plan, file.name, since, tally, rest)
            _note_gaps(file, found, tally)
        update_from_newer_downloads(library.db, tally)
    return tally


def import_text(
    library: Library, text: str, name: str, *, title_first: bool | None = None
) -> ImportReport:
    """Imports what a file could hold, such as lines of "Artist - Title"."""
    pasted = Pasted.of(text.encode(errors="replace"), name)
    return import_files(library, pasted, title_first=title_first, encoding="utf-8")


def import_found(
    library: Library, name: str, location: str, found: ParsedFile, report: Report = ignore
) -> ImportReport:
    """Stores playlists that come from no file. `location` finds their source again later."""
    _refuse_the_sample(library)
    tally = ImportReport()
    with recorded(library, f"Import {name}"):
        since = Since.now(library)
        plan = ImportPlan(library.db, found, location, None, since.revision)
        write_playlists(library.db, plan, name, since, tally, report)
    return tally


def import_simulated(library: Library, name: str, found: ParsedFile) -> None:
    with transaction(library.db):
        plan = ImportPlan(library.db, found, location="")
        write_playlists(
            library.db, plan, name, Since.now(library), ImportReport(), ignore, simulated=True
        )


def read_file(
    library: Library, path: FilePath, source: int | None = None
) -> Iterator[tuple[list[Playlist], Corpus]]:
    """The playlists of each file at `path`, in the library's terms, without storing them.

    Bare ids count as those of `source`, or of the file itself if it was imported.
    """
    if source is not None and source not in {known.id for known in library.sources()}:
        raise PlayscapeError(f"No source has the id {source}")
    for file, found, _ in _read_all(_listed(path), ImportReport(), ignore):
        if found.lists_genres:
            if file.discovered:
                continue
            raise BadFileError(str(file), "it lists artists' genres, and holds no playlists")
        found = _with_artists(library, file, found, None, ImportReport())
        scope = source or ImportPlan(library.db, found, file.location, file.saved).source
        tracks, artists = dedup.recognise(
            library.db, found.spellings, scope, loosely=len(found.playlists) <= MAX_OWN
        )
        names = found.playlists["playlist_name"].fill_null("").to_list()
        headings = zip(found.playlists["playlist_id"], names, np.diff(found.offsets), strict=True)
        playlists = [Playlist(None, id, name, int(n), file.name) for id, name, n in headings]
        yield playlists, Corpus(names, found.offsets, found.entries, tracks, artists)


def _refuse_the_sample(library: Library) -> None:
    if library.simulated:
        raise PlayscapeError("This is the simulated sample. Import into a library of your own.")


def _with_artists(
    library: Library,
    file: InputFile,
    found: ParsedFile,
    title_first: bool | None,
    tally: ImportReport,
) -> ParsedFile:
    if joined := found.spellings.select(dashes.holds_both().sum()).item():
        if title_first is None:
            title_first = orientation.is_title_first(library.db, found)
            if title_first is None and 2 * joined > len(found.spellings):
                tally.unsure.append(str(file))
            elif title_first:
                tally.reversed.append(str(file))
        found = found.respelt(dashes.split(found.spellings, title_first=bool(title_first)))
    return orientation.with_artists_of_folders(library.db, found)


def _forget_other_reading(
    library: Library, file: InputFile, found: ParsedFile, title_first: bool
) -> None:
    if found.spellings.select(dashes.holds_both().any()).item():
        other = _with_artists(library, file, found, not title_first, ImportReport())
        query = "SELECT id FROM source WHERE digest = ?"
        for source in numbers(library.db, query, ImportPlan(library.db, other, "").digest).tolist():
            delete_source_rows(library, source)


def _forget_other_decoding(library: Library, plan: ImportPlan) -> None:
    query = "SELECT id FROM source WHERE location = ? AND saved = ? AND digest != ?"
    same_file = numbers(library.db, query, plan.location, plan.saved, plan.digest)
    for source in same_file.tolist():
        delete_source_rows(library, source)


def _note_gaps(file: InputFile, found: ParsedFile, tally: ImportReport) -> None:
    is_bare = pl.col("title").is_null() & pl.col("track_id").str.starts_with("youtube:")
    said = {column.name for column in found.spellings if column.null_count() < len(column)}
    if "title" in said and said.isdisjoint(("artist", "track_id", "isrc")):
        tally.notes.append(f"{file.name} names no artists, so its tracks cannot match any others.")
    if found.spellings.select(is_bare.any()).item():
        tally.notes.append(
            f"{file.name} gives only video ids. Those that are also in the same Takeout's"
            ' "music library songs.csv" get their names when that is imported.'
        )


def _listed(paths: Given) -> list[FilePath | Pasted]:
    return [paths] if isinstance(paths, str | os.PathLike | Pasted) else list(paths)


def _read_all(
    given: list[FilePath | Pasted],
    tally: ImportReport,
    report: Report,
    assigned: Assignment | None = None,
    encoding: str | None = None,
    keep_going: bool = False,
) -> Iterator[tuple[InputFile, ParsedFile, Report]]:
    """Yields each readable file with a report for the rest of its share of the work."""
    files: list[InputFile] = []
    for path in given:
        try:
            # Path.expanduser raises for a name such as "~mix~.m3u".
            files += [path] if isinstance(path, Pasted) else find(Path(expanduser(path)))  # noqa: PTH111
        except BadFileError as error:
            if not keep_going:
                raise
            tally.failed.append(str(error))
    unfound = len(tally.failed)
    marks = np.cumsum([0, *(file.size + 1 for file in files)])
    for number, file in enumerate(files):
        part = between(report, *(marks[number : number + 2] / marks[-1]).tolist())
        try:
            found = read(file, between(part, 0, 0.5), assigned, encoding)
        except BadFileError as error:
            if not (file.discovered or keep_going):
                raise
            is_other = isinstance(error, OtherFileError) and file.discovered
            (tally.ignored if is_other else tally.failed).append(str(error))
            if isinstance(error, UnknownColumnsError):
                tally.tables.append(str(file))
            if isinstance(error, UnknownEncodingError):
                tally.encodings[str(file)] = None
        else:
            if found.encoding:
                tally.encodings[str(file)] = found.encoding
            yield file, found, between(part, 0.5, 1)
    if len(tally.failed) + len(tally.ignored) == len(files) + unfound:
        places, failed = ", ".join(map(str, given)), tally.failed
        raise PlayscapeError(failed[0] if failed else f"There are no playlist files in {places}")
