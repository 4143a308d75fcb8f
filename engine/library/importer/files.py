"""Imports files into a library, or matches their tracks against it without storing them."""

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
from engine.features import Corpus
from engine.formats import (
    ENCODINGS,
    RARE_ENCODINGS,
    ColumnAssignment,
    InputFile,
    ParsedFile,
    Pasted,
    dashes,
    find_files,
    parse_file,
)
from engine.library.history import delete_source_rows, undoable
from engine.library.identity import dedup
from engine.library.importer import orientation
from engine.library.importer.downloads import update_from_newer_downloads
from engine.library.importer.histories import write_histories
from engine.library.importer.plan import ImportPlan
from engine.library.importer.write import ImportReport, ImportStart, note_replaced, write_playlists
from engine.library.metadata import store_artist_genres
from engine.library.records import Playlist
from engine.library.schema import MAX_OWN, select_ids, transaction
from engine.library.store import Library
from engine.progress import Report, ignore_progress, sub_report

FilePath = str | os.PathLike[str]
Inputs = FilePath | Iterable[FilePath] | Pasted

_HALF_ROWS = "rows that lack the artist or the genre"


def import_files(
    library: Library,
    paths: Inputs,
    report: Report = ignore_progress,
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
    _refuse_sample(library)
    summary, assigned = ImportReport(), ColumnAssignment(columns, header_line) if columns else None
    given = _as_list(paths)
    histories: dict[str, list[ParsedFile]] = {}
    with undoable(library, lambda: _describe(given, histories, summary)):
        start = ImportStart.now(library)
        for file, parsed, rest in _read_all(given, summary, report, assigned, encoding, keep_going):
            if parsed.history:
                histories.setdefault(parsed.history.service, []).append(parsed)
                continue
            if parsed.lists_genres:
                pairs = parsed.spellings.select("artist", "genre").drop_nulls()
                summary.artists += store_artist_genres(library.db, pairs)
                whole = parsed.without(
                    pl.any_horizontal(pl.col(pairs.columns).is_null()), _HALF_ROWS
                )
                summary.passed_over += (
                    Counter({_HALF_ROWS: whole.skipped.total()}) + parsed.passed_over
                )
                continue
            split = _with_artists(library, file, parsed, title_first, summary)
            plan = ImportPlan(
                library.db, split, file.location, _saved(file, parsed), start.revision
            )
            if encoding or title_first is not None:
                readings = _other_readings(
                    library, file, parsed, plan, assigned, encoding, title_first
                )
                note_replaced(summary, file.name, _drop_readings(library, readings, plan))
            write_playlists(library.db, plan, file.name, start, summary, rest)
            _note_missing_names(file, split, summary)
        update_from_newer_downloads(library.db, summary)
        if histories:
            write_histories(library, histories, start.revision, summary, sub_report(report, 1, 1))
    return summary


def import_text(
    library: Library, text: str, name: str, *, title_first: bool | None = None
) -> ImportReport:
    """Imports what a file could hold, such as lines of "Artist - Title"."""
    pasted = Pasted.of(text.encode(errors="replace"), name)
    return import_files(library, pasted, title_first=title_first, encoding="utf-8")


def import_parsed(
    library: Library, name: str, location: str, parsed: ParsedFile, report: Report = ignore_progress
) -> ImportReport:
    """Stores playlists that come from no file. `location` finds their source again later."""
    _refuse_sample(library)
    summary = ImportReport()
    with undoable(library, f"Import {name}"):
        start = ImportStart.now(library)
        plan = ImportPlan(library.db, parsed, location, None, start.revision)
        write_playlists(library.db, plan, name, start, summary, report)
    return summary


def import_simulated(library: Library, name: str, parsed: ParsedFile) -> None:
    with transaction(library.db):
        plan = ImportPlan(library.db, parsed, location="")
        write_playlists(
            library.db,
            plan,
            name,
            ImportStart.now(library),
            ImportReport(),
            ignore_progress,
            simulated=True,
        )


def read_file(
    library: Library, path: FilePath, source: int | None = None
) -> Iterator[tuple[list[Playlist], Corpus]]:
    """Yields each file's playlists and their corpus, with the library's track ids. Stores nothing.

    Bare ids count as those of `source`, or of the file itself if it was imported.
    """
    if source is not None and source not in {known.id for known in library.sources()}:
        raise PlayscapeError(f"No source has the id {source}")
    for file, parsed, _ in _read_all(_as_list(path), ImportReport(), ignore_progress):
        if parsed.lists_genres or parsed.history:
            if file.discovered:
                continue
            what = "is a listening history" if parsed.history else "lists artists' genres"
            raise BadFileError(str(file), f"it {what}, and holds no playlists")
        parsed = _with_artists(library, file, parsed, None, ImportReport())
        scope = source or ImportPlan(library.db, parsed, file.location, _saved(file, parsed)).source
        tracks, artists = dedup.find_tracks(
            library.db, parsed.spellings, scope, fuzzy=len(parsed.playlists) <= MAX_OWN
        )
        names = parsed.playlists["playlist_name"].fill_null("").to_list()
        headings = zip(parsed.playlists["playlist_id"], names, np.diff(parsed.offsets), strict=True)
        playlists = [Playlist(None, id, name, int(n), file.name) for id, name, n in headings]
        yield playlists, Corpus(names, parsed.offsets, parsed.entries, tracks, artists)


def _describe(
    given: list[FilePath | Pasted], services: Iterable[str], summary: ImportReport
) -> str:
    """A history is named by its service, since its file's name may hold the account's."""
    if names := " and ".join(services):
        return f"Import {names} listening history" + " and playlists" * bool(summary.playlists)
    name = given[0].name if isinstance(given[0], Pasted) else Path(given[0]).name
    return f"Import {name}" + f" and {len(given) - 1} more" * bool(given[1:])


def _refuse_sample(library: Library) -> None:
    if library.simulated:
        raise PlayscapeError("This is the simulated sample. Import into a library of your own.")


def _saved(file: InputFile, parsed: ParsedFile) -> int | None:
    """The time that orders a file's versions. A copy has a later time, but the same last edit."""
    if file.saved is None or parsed.last_edit is None or file.saved <= parsed.last_edit:
        return file.saved
    # A second for each hour keeps files with the same last day in the order of their own times.
    return parsed.last_edit + (file.saved - parsed.last_edit) // 3600


def _with_artists(
    library: Library,
    file: InputFile,
    parsed: ParsedFile,
    title_first: bool | None,
    summary: ImportReport,
) -> ParsedFile:
    """Splits "Artist - Title", in whichever orientation, and takes artists from folders."""
    if with_dash := parsed.spellings.select(dashes.has_artist_in_title().sum()).item():
        if title_first is None:
            title_first = orientation.is_title_first(library.db, parsed)
            if title_first is None and 2 * with_dash > len(parsed.spellings):
                summary.unsure.append(str(file))
            elif title_first:
                summary.reversed.append(str(file))
        parsed = parsed.with_spellings(
            dashes.split_titles(parsed.spellings, title_first=bool(title_first))
        )
    return orientation.with_artists_of_folders(library.db, parsed)


def _other_readings(
    library: Library,
    file: InputFile,
    parsed: ParsedFile,
    plan: ImportPlan,
    assigned: ColumnAssignment | None,
    encoding: str | None,
    title_first: bool | None,
) -> Iterator[ImportPlan]:
    """The file in both orientations, and in other encodings while it may be stored in one."""

    def orientations(decoded: ParsedFile) -> Iterator[ImportPlan]:
        has_two = decoded.spellings.select(dashes.has_artist_in_title().any()).item()
        for way in (False, True) if has_two else (False,):
            yield ImportPlan(
                library.db, _with_artists(library, file, decoded, way, ImportReport()), ""
            )

    if title_first is not None:
        yield from orientations(parsed)
    query = "SELECT 1 FROM source WHERE location = ? AND saved = ? AND digest != ?"
    for codec in (None, *ENCODINGS, *RARE_ENCODINGS, "latin-1") if encoding else ():
        if not library.db.execute(query, (plan.location, plan.saved, plan.digest)).fetchone():
            return
        try:
            decoded = parse_file(file, ignore_progress, assigned, codec)
        except BadFileError:
            continue
        yield from orientations(decoded)


def _drop_readings(library: Library, readings: Iterable[ImportPlan], plan: ImportPlan) -> list[str]:
    """Deletes the sources that are these readings of the file. Names the playlists it replaces."""
    query, dropped = "SELECT id FROM source WHERE digest = ? AND digest != ?", False
    for other in readings:
        for source in select_ids(library.db, query, other.digest, plan.digest).tolist():
            delete_source_rows(library, source)
            library.notes.expect_members(zip(other.digests, plan.digests, strict=False))
            dropped = True
    names = enumerate(plan.headings["name"]) if dropped else ()
    return [name for row, name in names if row not in plan.unchanged]


def _note_missing_names(file: InputFile, parsed: ParsedFile, summary: ImportReport) -> None:
    is_bare = pl.col("title").is_null() & pl.col("track_id").str.starts_with("youtube:")
    filled = {column.name for column in parsed.spellings if column.null_count() < len(column)}
    if "title" in filled and filled.isdisjoint(("artist", "track_id", "isrc")):
        summary.notes.append(
            f"{file.name} names no artists, so its tracks cannot match any others."
        )
    if parsed.spellings.select(is_bare.any()).item():
        summary.notes.append(
            f"{file.name} gives only video ids. Those that are also in the same Takeout's"
            ' "music library songs.csv" get their names when that is imported.'
        )


def _as_list(paths: Inputs) -> list[FilePath | Pasted]:
    return [paths] if isinstance(paths, str | os.PathLike | Pasted) else list(paths)


def _read_all(
    given: list[FilePath | Pasted],
    summary: ImportReport,
    report: Report,
    assigned: ColumnAssignment | None = None,
    encoding: str | None = None,
    keep_going: bool = False,
) -> Iterator[tuple[InputFile, ParsedFile, Report]]:
    """Yields each readable file, its content, and the progress callback for storing it."""
    files: list[InputFile] = []
    for path in given:
        try:
            # Path.expanduser raises for a name such as "~mix~.m3u".
            files += [path] if isinstance(path, Pasted) else find_files(Path(expanduser(path)))  # noqa: PTH111
        except BadFileError as error:
            if not keep_going:
                raise
            summary.failed.append(str(error))
    not_found = len(summary.failed)
    offsets = np.cumsum([0, *(file.size + 1 for file in files)])
    for number, file in enumerate(files):
        part = sub_report(report, *(offsets[number : number + 2] / offsets[-1]).tolist())
        try:
            parsed = parse_file(file, sub_report(part, 0, 0.5), assigned, encoding)
        except BadFileError as error:
            if not (file.discovered or keep_going):
                raise
            is_other = isinstance(error, OtherFileError) and file.discovered
            (summary.ignored if is_other else summary.failed).append(str(error))
            if isinstance(error, UnknownColumnsError):
                summary.tables.append(str(file))
            if isinstance(error, UnknownEncodingError):
                summary.encodings[str(file)] = None
        else:
            if parsed.encoding:
                summary.encodings[str(file)] = parsed.encoding
            yield file, parsed, sub_report(part, 0.5, 1)
    if len(summary.failed) + len(summary.ignored) == len(files) + not_found:
        paths, failed = ", ".join(map(str, given)), summary.failed
        raise PlayscapeError(failed[0] if failed else f"There are no playlist files in {paths}")
