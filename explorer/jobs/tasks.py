"""What jobs do. Each function runs in a child process, and takes and returns only JSON values."""

from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

import engine
from engine.errors import PlayscapeError, UnknownColumnsError, UnknownEncodingError
from engine.library.schema import MAX_OWN
from engine.model import folders
from engine.progress import Progress, Report, between
from engine.settings import Settings
from explorer.wording.library import import_summary

if TYPE_CHECKING:
    from engine.library.importer.write import ImportReport
    from engine.library.store import Library


def import_files(folder: str, paths: list[str], report: Report, **hints: Any) -> dict[str, Any]:
    with engine.Library(folder) as library:
        try:
            imported = engine.import_files(
                library, paths, report, keep_going=bool(paths[1:]), **hints
            )
        except UnknownColumnsError:
            if "columns" in hints:
                raise
            return {"table": paths[0]}
        except UnknownEncodingError:
            return {"undecoded": paths[0]}
        return (
            reported(imported)
            | _placed(library, imported, report)
            | _namesakes(library, imported)
            | {"hints": hints}
        )


def import_text(
    folder: str, text: str, name: str, title_first: bool | None, report: Report
) -> dict[str, Any]:
    with engine.Library(folder) as library:
        imported = engine.import_text(library, text, name, title_first=title_first)
        # Its dialog has the choice of order, and there is no file to read again.
        return (
            reported(imported) | _placed(library, imported, report) | {"unsure": [], "reversed": []}
        )


def reported(imported: "ImportReport") -> dict[str, Any]:
    """What `Workflow.map_import` takes."""
    return {
        "summary": import_summary(imported),
        "details": import_summary(imported, in_full=True),
        "has_failures": bool(imported.failed),
        "needs_reading": bool(
            imported.failed
            or imported.encodings
            or imported.unsure
            or imported.notes
            or imported.namesakes
        ),
        "unsure": imported.unsure,
        "reversed": imported.reversed,
        "tables": imported.tables,
        "ids": [],
        "namesakes": [],
        "encodings": imported.encodings,
        "hints": {},
    }


def _namesakes(library: "Library", imported: "ImportReport") -> dict[str, Any]:
    return {"namesakes": [(library.find(pair[0]).label, *pair) for pair in imported.namesakes]}


def _placed(library: "Library", imported: "ImportReport", report: Report) -> dict[str, Any]:
    """A person's few playlists go on the map now, which spares starting a second job."""
    from engine.model.model import pending_training

    if not 0 < imported.playlists <= MAX_OWN:
        return {}
    # The import stands whatever happens here, and the next job reports any fault of the model's.
    with suppress(PlayscapeError, OSError):
        if not pending_training(library):
            update_map(str(library.folder), report)
    return {"ids": library.ids(changed_after=library.revision - 1).tolist()}


def remove_source(folder: str, source: int, report: Report) -> None:
    report(Progress("Removing playlists", 0))
    with engine.Library(folder) as library:
        engine.remove_source(library, source)


def undo(folder: str, redo: bool, report: Report) -> None:
    report(Progress("Redoing" if redo else "Undoing", 0))
    with engine.Library(folder) as library:
        (engine.redo if redo else engine.undo)(library)


def merge_playlists(folder: str, pairs: list[list[int]], report: Report) -> None:
    report(Progress("Merging playlists", 0))
    with engine.Library(folder) as library:
        for first, second in pairs:
            engine.merge_playlists(library, first, second)


def clear_history(folder: str, report: Report) -> None:
    report(Progress("Clearing the history", 0))
    with engine.Library(folder) as library:
        engine.clear_history(library)


def train(folder: str, settings: dict[str, Any], report: Report) -> None:
    with engine.Library(folder) as library:
        engine.train(library, Settings(**settings), report, previews=True)


def update_map(folder: str, report: Report) -> None:
    report(Progress("Updating the map", 0))
    with engine.Library(folder) as library:
        engine.open_atlas(library, report=report)


def map_again(folder: str, ids: list[int], into: str, report: Report) -> None:
    from engine.atlas import building

    with engine.Library(folder) as library:
        building.map_again(engine.open_atlas(library), np.unique(ids), Path(into), report)


def find_duplicates(folder: str, report: Report) -> list[list[int]]:
    with engine.Library(folder) as library:
        return [ids.tolist() for ids in engine.near_duplicates(engine.open_model(library), report)]


def save_table(
    folder: str,
    kind: str,
    ids: list[int],
    columns: dict[str, list[float]],
    file: str,
    report: Report,
) -> None:
    report(Progress(f"Saving {Path(file).name}", 0))
    engine.allow_overwrite(file)  # The save dialog has asked.
    with engine.Library(folder) as library:
        if kind == "entries":
            engine.save_entries(library, ids, file)
        elif kind == "playlists":
            engine.save_playlists(engine.open_atlas(library), ids, file, **columns)
        else:
            engine.save_map(engine.open_model(library), file, vectors=kind == "vectors")


def evaluate(folder: str, models: list[int], coverage: float, report: Report) -> None:
    report(Progress("Reading the library", 0))
    with engine.Library(folder) as library:
        atlas = engine.open_atlas(library)
        bench = cache(lambda hold_out: engine.Bench(atlas, hold_out=hold_out, coverage=coverage))
        for number, id in enumerate(models):
            model = engine.open_model(library, id, follow=False)
            part = between(report, number / len(models), (number + 1) / len(models))
            bench(not model.info.imported).score_model(model, part)


def describe_library(folder: str, report: Report) -> dict[str, Any]:
    report(Progress("Counting tracks", 0))
    with engine.Library(folder) as library:
        atlas = engine.open_atlas(library) if folders.current(library) else None
        return vars(engine.statistics(library, atlas))


def export_model(folder: str, model: int, file: str, report: Report) -> None:
    report(Progress(f"Saving {Path(file).name}", 0))
    engine.allow_overwrite(file)  # The save dialog has asked.
    with engine.Library(folder) as library:
        engine.export_model(engine.open_model(library, model, follow=False), file)


def import_model(folder: str, file: str, report: Report) -> None:
    with engine.Library(folder) as library:
        engine.import_model(library, file, report)


def build_sample(folder: str, report: Report) -> None:
    from engine.library.importer.files import import_simulated
    from engine.sources import sample

    report(Progress("Making up playlists", 0))
    with engine.Library(folder) as library:
        if not library.revision:
            import_simulated(library, sample.NAME, sample.generate())
        if folders.current(library) is None:
            settings = Settings(name="Sample", device="cpu")
            engine.train(library, settings, between(report, 0.2, 1), previews=True)
