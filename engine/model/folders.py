"""The folders of a library's models: listing, choosing, deleting, and publishing atomically."""

import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from filelock import FileLock, Timeout

from engine.errors import PlayscapeError
from engine.library import Library, checked_name
from engine.settings import Settings

FORMAT_VERSION = 2
READABLE_FORMATS = (1, 2)
"""Format 1 has the settings' old names, which `Settings.from_stored` migrates."""
SCORECARD = "scores.json"


@dataclass(frozen=True)
class ModelInfo:
    id: int
    name: str
    created: str
    playlists: int
    """How many it was trained on."""
    revision: int
    """The library's revision at that time."""
    settings: Settings
    notes: list[str] = field(default_factory=list)
    """What its filters left out, and anything else that a person should know of it."""
    imported: bool = False


def folder_of(library: Library, model: int) -> Path:
    return library.folder / "models" / str(model)


def models(library: Library) -> list[ModelInfo]:
    """The models that can be read, oldest first."""
    found = []
    for model in _numbers(library):
        with suppress(PlayscapeError):
            found.append(read_info(library, model))
    return found


def read_info(library: Library, model: int) -> ModelInfo:
    if model not in _numbers(library):
        raise PlayscapeError(f"This library has no model {model}")
    with reading(model):
        stored = json.loads((folder_of(library, model) / "model.json").read_text())
        if stored.pop("format") not in READABLE_FORMATS:
            raise PlayscapeError(
                f"Model {model} is from another version of Playscape. Train again."
            )
        settings = Settings.from_stored(stored["settings"])
        return ModelInfo(**stored | {"id": model, "settings": settings})


@contextmanager
def reading(model: int) -> Iterator[None]:
    """Turns a failure to read the model's files into a message that says it is damaged."""
    try:
        yield
    except (OSError, EOFError, ValueError, TypeError, KeyError, AttributeError) as error:
        raise PlayscapeError(f"Model {model} is damaged ({error}). Train again.") from error


def current(library: Library) -> int | None:
    """The model that was last trained or chosen."""
    numbers = _numbers(library)
    with suppress(OSError, ValueError):
        if (chosen := int((library.folder / "models" / "current").read_text())) in numbers:
            return chosen
    return max(numbers, default=None)


def use_model(library: Library, model: int) -> None:
    """Makes a model the current one."""
    read_info(library, model)
    with scratch(library) as folder:
        (folder / "current").write_text(str(model))
        (folder / "current").replace(library.folder / "models" / "current")


def rename_model(library: Library, model: int, name: str) -> None:
    info = replace(read_info(library, model), name=checked_name(name))
    with scratch(library) as folder:
        _write_info(folder, info).replace(folder_of(library, model) / "model.json")


def delete_model(library: Library, model: int) -> None:
    """Deletes a model, even a damaged one. Its number is not used again."""
    if model not in _numbers(library):
        raise PlayscapeError(f"This library has no model {model}")
    # This tombstone is what deletes it. On Windows, files that are in use go in a later sweep.
    (library.folder / "models" / f"deleted-{model}").touch()
    sweep(library.folder)


def _write_info(folder: Path, info: ModelInfo) -> Path:
    stored = {"format": FORMAT_VERSION, **asdict(info)}
    del stored["id"]
    (folder / "model.json").write_text(json.dumps(stored, indent=2))
    return folder / "model.json"


def publish(library: Library, built: Path, info: ModelInfo) -> int:
    """Moves a finished model into place, makes it current and returns its number."""
    _write_info(built, info)
    with FileLock(library.folder / "models" / "publish.lock"):
        model = max([0, *_numbers(library), *_deleted(library.folder)]) + 1
        built.rename(folder_of(library, model))
        use_model(library, model)
    return model


@contextmanager
def scratch(library: Library) -> Iterator[Path]:
    """A temporary folder on the same disk as the models. Its lock shows that it is in use."""
    parent = library.folder / "models" / "scratch"
    parent.mkdir(parents=True, exist_ok=True)
    with FileLock(parent / "sweep.lock"):
        folder = Path(tempfile.mkdtemp(dir=parent))
        lock = FileLock(folder / "lock")
        lock.acquire()
    try:
        yield folder
    finally:
        lock.release()
        sweep(library.folder)


def sweep(library: Path) -> None:
    """Clears away deleted models, and temporary folders whose job has ended or was killed."""
    for model in _deleted(library):
        shutil.rmtree(library / "models" / str(model), ignore_errors=True)
    parent = library / "models" / "scratch"
    if not parent.is_dir():
        return
    with suppress(OSError), FileLock(parent / "sweep.lock"):
        for folder in filter(Path.is_dir, parent.iterdir()):
            with suppress(Timeout):
                with FileLock(folder / "lock", timeout=0):
                    pass
                shutil.rmtree(folder, ignore_errors=True)


def _numbers(library: Library) -> list[int]:
    names = (folder.name for folder in library.folder.glob("models/*"))
    return sorted({int(name) for name in names if name.isdecimal()} - _deleted(library.folder))


def _deleted(library: Path) -> set[int]:
    marks = (mark.name.removeprefix("deleted-") for mark in library.glob("models/deleted-*"))
    return {int(mark) for mark in marks if mark.isdecimal()}
