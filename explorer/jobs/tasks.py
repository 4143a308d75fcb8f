"""What jobs do. Each function runs in a child process, and takes and returns only JSON values."""

from typing import Any

import engine
from engine.model import folders
from engine.progress import Progress, Report, between
from engine.settings import Settings
from explorer.wording import import_summary


def import_files(folder: str, paths: list[str], report: Report) -> dict[str, Any]:
    with engine.Library(folder) as library:
        imported = engine.import_files(library, paths, report)
    return {"summary": import_summary(imported), "has_failures": bool(imported.failed)}


def train(folder: str, settings: dict[str, Any], report: Report) -> None:
    with engine.Library(folder) as library:
        engine.train(library, Settings(**settings), report, previews=True)


def place_newcomers(folder: str, report: Report) -> int:
    report(Progress("Placing the new playlists", 0))
    with engine.Library(folder) as library:
        return engine.open_model(library).newcomers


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
