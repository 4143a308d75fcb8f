"""Trains the transition network, and keeps the latest one in `sound/transitions-1/`."""

import json
import shutil
import time
from dataclasses import asdict, dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from engine.audio.settings import TransitionSettings
from engine.errors import PlayscapeError
from engine.library import Library, sound_folder
from engine.progress import Progress, Report, ignore_progress
from engine.worker import Worker

FORMAT_VERSION = 1
_MIN_GAIN = 0.01
"""The LSTM's required lead over the blend, since the best of several epochs is optimistic."""


@dataclass(frozen=True)
class Transitions:
    folder: Path
    tracks: int
    errors: dict[str, float]
    """The validation error of each predictor: last, mean, blend and lstm."""

    @property
    def best(self) -> str:
        is_better = self.errors["lstm"] < (1 - _MIN_GAIN) * self.errors["blend"]
        return "lstm" if is_better else "blend"

    def gain(self, predictor: str) -> float:
        """The predictor's relative error reduction over the better of `last` and `mean`."""
        baseline = min(self.errors["last"], self.errors["mean"])
        return 1 - self.errors[predictor] / max(baseline, 1e-12)


def train_transitions(
    library: Library, settings: TransitionSettings | None = None, report: Report = ignore_progress
) -> Transitions:
    """Trains the LSTM on the library's music. The old one stays until the new one is saved."""
    options, root = asdict(settings or TransitionSettings()), _models_folder(library.folder)
    report(Progress("Reading your music", 0))
    root.mkdir(parents=True, exist_ok=True)
    try:
        with (
            FileLock(root / "lock", timeout=0),
            Worker("engine.audio.transitions.network_training:train") as job,
        ):
            # Each model gets a new folder, since workers cache a loaded network by its path.
            (folder := root / str(time.time_ns())).mkdir()
            results = job.call(
                report, library=str(library.folder), folder=str(folder), settings=options
            )
            (folder / "partial").write_text(json.dumps(results | {"settings": options}, indent=2))
            (folder / "partial").rename(folder / "model.json")
            for other in set(root.glob("[0-9]*")) - {folder}:
                shutil.rmtree(other, ignore_errors=True)
    except Timeout:
        raise PlayscapeError("Transitions are already being trained for this library") from None
    return Transitions(folder, **results)


def trained_transitions(library_folder: Path) -> Transitions | None:
    """The latest trained model, or None if there is none that can be read."""
    try:
        file = max(_models_folder(library_folder).glob("*/model.json"))
        saved = json.loads(file.read_text("utf-8"))
        return Transitions(file.parent, saved["tracks"], saved["errors"])
    except (OSError, ValueError, LookupError, TypeError):
        return None


def _models_folder(library_folder: Path) -> Path:
    return sound_folder(library_folder) / f"transitions-{FORMAT_VERSION}"
