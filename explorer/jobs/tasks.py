"""What jobs do. Each function runs in a child process, and takes and returns only JSON values."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

import engine
from engine.model import folders
from engine.progress import Progress, Report, between
from engine.settings import Settings
from explorer.wording import import_summary

if TYPE_CHECKING:
    from engine.library.intake import ImportReport


def import_files(folder: str, paths: list[str], report: Report) -> dict[str, Any]:
    with engine.Library(folder) as library:
        return reported(engine.import_files(library, paths, report))


def reported(imported: "ImportReport") -> dict[str, Any]:
    """What `Workflow.map_import` takes."""
    return {"summary": import_summary(imported), "has_failures": bool(imported.failed)}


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
    with engine.Library(folder) as library:
        engine.export_model(engine.open_model(library, model, follow=False), file)


def import_model(folder: str, file: str, report: Report) -> None:
    with engine.Library(folder) as library:
        engine.import_model(library, file, report)


def build_sample(folder: str, report: Report) -> None:
    from engine.library.importing import import_simulated
    from engine.sources import sample

    report(Progress("Making up playlists", 0))
    with engine.Library(folder) as library:
        if not library.revision:
            import_simulated(library, sample.NAME, sample.generate())
        if folders.current(library) is None:
            settings = Settings(name="Sample", device="cpu")
            engine.train(library, settings, between(report, 0.2, 1), previews=True)
