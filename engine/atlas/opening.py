"""Opens a model's atlas, and builds whatever part of it is missing, damaged or out of date."""

import shutil
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.resources import files
from pathlib import Path

from engine import checksums
from engine.atlas.atlas import Atlas
from engine.errors import PlayscapeError
from engine.library import Library
from engine.model import Model, folders, open_model
from engine.progress import Report, ignore_progress


def open_atlas(
    library: Library, model: int | None = None, report: Report = ignore_progress
) -> Atlas:
    """For the current model, or the one with this id, and all that the library now holds."""
    with library.snapshot():
        opened = open_model(library, model).frozen()
        revision = library.notes.genre_revision
        folder = atlas_folder(opened, revision)
        with suppress(PlayscapeError):
            return _open(opened, folder, revision)

        from engine.atlas import building  # polars and the layout's compiler are slow to import

        def build_atlas(new: Path) -> None:
            building.build_atlas(opened, new, report)
            record_checksums(new)

        def add_newcomers(new: Path) -> None:
            building.add_newcomers(opened, folder, new)
            checksums.record(new)

        try:
            _open(opened.without_newcomers(), folder, revision)
        except PlayscapeError:
            _replace(library, folder, build_atlas)
        if opened.newcomers:
            _replace(library, folder / f"newcomers-{opened.revision}", add_newcomers)
        return _open(opened, folder, revision)


def saved_atlas(model: Model) -> Atlas | None:
    """The newest atlas that opens without building anything, however far behind it is."""
    if model.holds_removed:
        return None
    saved = (folder.name.removeprefix(_prefix(model)) for folder in model.folder.glob("atlas-*"))
    for revision in sorted(map(int, filter(str.isdecimal, saved)), reverse=True):
        for covered in (model, model.without_newcomers()):
            with suppress(PlayscapeError):
                return _open(covered, atlas_folder(model, revision), revision)
    return None


def atlas_folder(model: Model, genre_revision: int) -> Path:
    return model.folder / f"{_prefix(model)}{genre_revision}"


def record_checksums(atlas: Path) -> None:
    """Each part has its own, since the part for newcomers is replaced alone."""
    for part in _parts(atlas):
        checksums.record(part)


def _parts(atlas: Path) -> list[Path]:
    return [part for part in atlas.iterdir() if part.is_dir() and "newcomers" not in part.name]


def _open(model: Model, folder: Path, genre_revision: int) -> Atlas:
    with folders.reading(model.info.id):
        for_newcomers = [folder / f"newcomers-{model.revision}"] * bool(model.newcomers)
        for part in _parts(folder) + for_newcomers:
            checksums.verify(part)
    return Atlas(model, folder, genre_revision)


def _prefix(model: Model) -> str:
    """What outdates an atlas changes its name: Windows cannot replace a folder that is in use."""
    removed = model.info.playlists - len(model.trained_ids)
    return f"atlas-{_knowledge_version()}-" + f"less-{removed}-" * bool(removed)


@cache
def _knowledge_version() -> str:
    """A checksum of the built-in tables that an atlas's genres come from."""
    folder = files("playscape_assets") / "knowledge"
    tables = ("artists.tsv", "genres.tsv", "broad_genres.toml")
    return f"{zlib.crc32(b''.join((folder / name).read_bytes() for name in tables)):08x}"


def _replace(library: Library, folder: Path, build: Callable[[Path], None]) -> None:
    """Builds `name-7` aside, and puts it in the place of every other `name-…`."""
    with folders.scratch(library) as scratch:
        build(scratch / "new")
        for earlier in folder.parent.glob(folder.name.partition("-")[0] + "-*"):
            shutil.rmtree(earlier, ignore_errors=True)
        (scratch / "new").rename(folder)
