"""Trains the transition network, and keeps the latest one in `sound/transitions-1/`."""

import json
import shutil
import time
from dataclasses import asdict, dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from engine.audio.settings import TransitionSettings
from engine.errors import PlayscapeError
from engine.library.audio_tags import sound_folder
from engine.library.store import Library
from engine.progress import Progress, Report, ignore
from engine.worker import Worker

FORMAT_VERSION = 1
_MIN_GAIN = 0.01
"""The best of several passes looks a little better than it is."""


@dataclass(frozen=True)
class Transitions:
    folder: Path
    tracks: int
    errors: dict[str, float]
    """In predicting the next segment of held-out tracks: last, mean, blend and lstm."""

    @property
    def best(self) -> str:
        is_better = self.errors["lstm"] < (1 - _MIN_GAIN) * self.errors["blend"]
        return "lstm" if is_better else "blend"

    def gain(self, predictor: str) -> float:
        """How much less error it has than the better of the two simple baselines."""
        return 1 - self.errors[predictor] / max(
            min(self.errors["last"], self.errors["mean"]), 1e-12
        )


def train_transitions(
    library: Library, settings: TransitionSettings | None = None, report: Report = ignore
) -> Transitions:
    """The earlier network stays until the new one is whole."""
    chosen, home = asdict(settings or TransitionSettings()), _home(library.folder)
    report(Progress("Reading your music", 0))
    home.mkdir(parents=True, exist_ok=True)
    try:
        with (
            FileLock(home / "lock", timeout=0),
            Worker("engine.audio.transitions.network_training:train") as job,
        ):
            # Each has a new name, so a worker that holds the earlier one never mistakes them.
            (folder := home / str(time.time_ns())).mkdir()
            found = job.call(
                report, library=str(library.folder), folder=str(folder), settings=chosen
            )
            (folder / "partial").write_text(json.dumps(found | {"settings": chosen}, indent=2))
            (folder / "partial").rename(folder / "model.json")
            for other in set(home.glob("[0-9]*")) - {folder}:
                shutil.rmtree(other, ignore_errors=True)
    except Timeout:
        raise PlayscapeError("Transitions are already being trained for this library") from None
    return Transitions(folder, **found)


def trained_transitions(library_folder: Path) -> Transitions | None:
    """None if there is no network, or none that can be read."""
    try:
        file = max(_home(library_folder).glob("*/model.json"))
        about = json.loads(file.read_text("utf-8"))
        return Transitions(file.parent, about["tracks"], about["errors"])
    except (OSError, ValueError, LookupError, TypeError):
        return None


def _home(library_folder: Path) -> Path:
    return sound_folder(library_folder) / f"transitions-{FORMAT_VERSION}"
