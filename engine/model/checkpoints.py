"""Where a long training keeps its state, so that it can resume after a stop."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from pathlib import Path

from filelock import FileLock, Timeout

from engine.hashing import digest
from engine.library import Library
from engine.settings import RENAMED, Settings


def checkpoint_of(library: Library, settings: Settings) -> Path:
    """The folder's name is the library's revision, and a digest of the settings that matter."""
    values = asdict(replace(settings, name="", device="auto")) | {"layout_steps": 0}
    # The digest is of the settings as 0.2.0 named them, so that its checkpoints are still found.
    old_names = {new: old for old, new in RENAMED.items()}
    learning = {old_names.get(key, key): value for key, value in values.items() if key != "workers"}
    name = f"{library.revision}-{digest(json.dumps(learning).encode()) % 2**48:x}"
    return library.folder / "models" / "checkpoints" / name


@contextmanager
def checkpointing(library: Library, settings: Settings) -> Iterator[Path | None]:
    """Locks and yields the folder, and deletes it on success. None if it is locked elsewhere."""
    folder = checkpoint_of(library, settings)
    folder.parent.mkdir(parents=True, exist_ok=True)
    # One from before the library last changed can never be used.
    for other in filter(Path.is_dir, folder.parent.iterdir()):
        if not other.name.startswith(f"{library.revision}-"):
            with suppress(Timeout), _lock(other):
                shutil.rmtree(other, ignore_errors=True)
    try:
        held = _lock(folder).acquire()
    except Timeout:
        yield None
        return
    with held:
        yield folder
        shutil.rmtree(folder, ignore_errors=True)


def delete_checkpoints(library: Library, since: int) -> None:
    """Deletes the checkpoints of trainings on the library at revision `since` or later."""
    for folder in filter(Path.is_dir, list(library.folder.glob("models/checkpoints/*"))):
        if int(folder.name.partition("-")[0]) >= since:
            shutil.rmtree(folder, ignore_errors=True)


def _lock(folder: Path) -> FileLock:
    return FileLock(folder.with_suffix(".lock"), timeout=0)
