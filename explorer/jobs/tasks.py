"""Tasks on the library and its models. Each is a `calls.Task`, and runs in a child process.

The window imports this module too, so slow imports stay inside the functions.
"""

from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, Literal

import numpy as np

import engine
from engine.errors import PlayscapeError, UnknownColumnsError, UnknownEncodingError
from engine.library import MAX_OWN, Library, Track
from engine.model import folders
from engine.progress import Progress, Report, sub_report
from engine.settings import Settings
from explorer.jobs.results import ImportOptions, ImportResult, MissingOption, import_result

TableKind = Literal["playlists", "entries", "coordinates", "vectors"]


def import_files(
    library: Library, report: Report, paths: list[str], options: ImportOptions
) -> ImportResult | MissingOption:
    try:
        imported = engine.import_files(
            library, paths, report, keep_going=bool(paths[1:]), **options
        )
    except UnknownColumnsError:
        if "columns" in options:
            raise
        return MissingOption(missing="columns", path=paths[0])
    except UnknownEncodingError:
        return MissingOption(missing="encoding", path=paths[0])
    result = import_result(imported)
    result["ids"] = _place_on_map(library, report, imported.playlists + imported.sessions)
    result["namesakes"] = [(library.find(old).label, old, new) for old, new in imported.namesakes]
    result["options"] = options
    return result


def import_text(
    library: Library, report: Report, text: str, name: str, title_first: bool | None
) -> ImportResult:
    imported = engine.import_text(library, text, name, title_first=title_first)
    result = import_result(imported)
    result["ids"] = _place_on_map(library, report, imported.playlists + imported.sessions)
    # The paste dialog offers the order of artist and title, and there is no file to read again.
    result["unsure"], result["reversed"] = [], []
    return result


def _place_on_map(library: Library, report: Report, count: int) -> list[int]:
    """Maps a small import at once, which saves starting a second job. Returns its playlists."""
    from engine.model import pending_training

    if not 0 < count <= MAX_OWN:
        return []
    # The import is committed already, and the next job reports any error from the model.
    with suppress(PlayscapeError, OSError):
        if not pending_training(library):
            update_map(library, report)
    changed = library.ids(changed_after=library.revision - 1).tolist()
    return sorted(set(changed) - set(library.sessions().tolist()))


def remove_source(library: Library, report: Report, source: int) -> None:
    report(Progress("Removing playlists", 0))
    engine.remove_source(library, source)


def undo(library: Library, report: Report, redo: bool) -> None:
    report(Progress("Redoing" if redo else "Undoing", 0))
    (engine.redo if redo else engine.undo)(library)


def merge_playlists(library: Library, report: Report, pairs: list[list[int]]) -> None:
    report(Progress("Merging playlists", 0))
    for first, second in pairs:
        engine.merge_playlists(library, first, second)


def clear_history(library: Library, report: Report) -> None:
    report(Progress("Clearing the history", 0))
    engine.clear_history(library)


def train(library: Library, report: Report, settings: dict[str, Any]) -> None:
    engine.train(library, Settings(**settings), report, previews=True)


def update_map(library: Library, report: Report) -> None:
    report(Progress("Updating the map", 0))
    engine.open_atlas(library, report=report)


def map_selection(library: Library, report: Report, ids: list[int], into: str) -> None:
    from engine.atlas import building

    building.map_again(engine.open_atlas(library), np.unique(ids), Path(into), report)


def save_song_map(
    library: Library,
    report: Report,
    of: Literal["songs", "artists"],
    playlists: list[int] | None,
    tracks: list[dict[str, Any]] | None,
    into: str,
) -> None:
    """Uses the current atlas if it is ready, and never builds one."""
    from engine.atlas import saved_atlas
    from engine.songs import map_songs, open_songs

    atlas = None
    with suppress(PlayscapeError):
        atlas = saved_atlas(engine.open_model(library, follow=False))
    chosen = None if tracks is None else [Track(**fields) for fields in tracks]
    space = open_songs(library, atlas)
    map_songs(space, of, playlists=playlists, tracks=chosen, report=report).save(Path(into))


def find_duplicates(library: Library, report: Report) -> list[list[int]]:
    return [ids.tolist() for ids in engine.near_duplicates(engine.open_model(library), report)]


def save_table(
    library: Library,
    report: Report,
    file: str,
    kind: TableKind,
    ids: list[int],
    columns: dict[str, list[float]],
) -> None:
    report(Progress(f"Saving {Path(file).name}", 0))
    engine.allow_overwrite(file)  # The save dialog has asked.
    if kind == "entries":
        engine.save_entries(library, ids, file)
    elif kind == "playlists":
        engine.save_playlists(engine.open_atlas(library), ids, file, **columns)
    else:
        engine.save_map(engine.open_model(library), file, vectors=kind == "vectors")


def evaluate(library: Library, report: Report, models: list[int], coverage: float) -> None:
    report(Progress("Reading the library", 0))
    atlas = engine.open_atlas(library)
    bench = cache(lambda hold_out: engine.Bench(atlas, hold_out=hold_out, coverage=coverage))
    for number, id in enumerate(models):
        model = engine.open_model(library, id, follow=False)
        part = sub_report(report, number / len(models), (number + 1) / len(models))
        bench(not model.info.imported).score_model(model, part)


def describe_library(library: Library, report: Report) -> dict[str, Any]:
    """The fields of the engine's `Statistics`."""
    report(Progress("Counting tracks", 0))
    atlas = engine.open_atlas(library) if folders.current(library) else None
    return vars(engine.statistics(library, atlas))


def export_model(library: Library, report: Report, file: str, model: int) -> None:
    report(Progress(f"Saving {Path(file).name}", 0))
    engine.allow_overwrite(file)  # The save dialog has asked.
    engine.export_model(engine.open_model(library, model, follow=False), file)


def import_model(library: Library, report: Report, file: str) -> None:
    engine.import_model(library, file, report)


def build_sample(library: Library, report: Report) -> None:
    from engine.library import import_simulated
    from engine.sources import sample

    report(Progress("Making up playlists", 0))
    if not library.revision:
        import_simulated(library, sample.NAME, sample.generate())
    if folders.current(library) is None:
        settings = Settings(name="Sample", device="cpu")
        engine.train(library, settings, sub_report(report, 0.2, 1), previews=True)
