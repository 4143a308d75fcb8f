"""Opens a model's atlas, and draws up whatever part of it is missing or out of date."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from engine.atlas.atlas import Atlas
from engine.errors import PlayscapeError
from engine.library.schema import snapshot
from engine.library.store import Library
from engine.model import folders
from engine.model.model import Model, open_model
from engine.progress import Report, ignore


def open_atlas(library: Library, model: int | None = None, report: Report = ignore) -> Atlas:
    """For the current model, or the one with this id, and all that the library now holds."""
    with snapshot(library.db):
        opened = open_model(library, model).frozen()
        revision = library.notes.genre_revision
        folder = folder_of(opened, revision)
        with suppress(PlayscapeError):
            return Atlas(opened, folder, revision)

        from engine.atlas import building  # polars and the layout's compiler are slow to import

        try:
            Atlas(opened.without_newcomers(), folder, revision)
        except PlayscapeError:
            _replace(library, folder, lambda new: building.draw_up(opened, new, report))
        if len(opened.shelves) > 1:
            part = folder / f"newcomers-{opened.revision}"
            _replace(library, part, lambda new: building.add_newcomers(opened, folder, new))
        return Atlas(opened, folder, revision)


def saved_atlas(model: Model) -> Atlas | None:
    """The newest that can be opened at once, however far behind it is."""
    if model.holds_removed:
        return None
    saved = (folder.name.removeprefix(_prefix(model)) for folder in model.folder.glob("atlas-*"))
    for revision in sorted(map(int, filter(str.isdecimal, saved)), reverse=True):
        for covered in (model, model.without_newcomers()):
            with suppress(PlayscapeError):
                return Atlas(covered, folder_of(model, revision), revision)
    return None


def folder_of(model: Model, genre_revision: int) -> Path:
    return model.folder / f"{_prefix(model)}{genre_revision}"


def _prefix(model: Model) -> str:
    """A removal changes the name, since Windows cannot replace a folder that is in use."""
    removed = model.info.playlists - len(model.shelves[0].ids)
    return f"atlas-less-{removed}-" if removed else "atlas-"


def _replace(library: Library, folder: Path, build: Callable[[Path], None]) -> None:
    """Builds `name-7` aside, and puts it in the place of every other `name-…`."""
    with folders.scratch(library) as scratch:
        build(scratch / "new")
        for earlier in folder.parent.glob(folder.name.partition("-")[0] + "-*"):
            shutil.rmtree(earlier, ignore_errors=True)
        (scratch / "new").rename(folder)
