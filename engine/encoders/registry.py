"""Methods that turn a playlist into a vector. Each has a module with `fit` and `load`.

Every encoder saves the sorted feature keys that it knows as `keys.npy`. Arrays whose names end in
`table` have one row for each, which is what lets a model move to another library.
"""

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Protocol, cast

from engine.arrays import Vectors
from engine.errors import PlayscapeError
from engine.features.bags import Keys
from engine.features.corpus import Corpus
from engine.features.filters import filtered
from engine.presets import AVERAGES, SEQUENCES
from engine.progress import Report
from engine.settings import Settings


class Encoder(Protocol):
    @property
    def keys(self) -> Keys: ...

    def encode(self, corpus: Corpus) -> Vectors:
        """(playlists, dimensions). A row has length 1, or 0 if nothing in it was learnt."""


class Method(Protocol):
    def fit(
        self,
        corpus: Corpus,
        settings: Settings,
        folder: Path,
        report: Report,
        checkpoint: Path | None,
    ) -> list[str]:
        """Learns, saves into `folder`, and returns notes for the model.

        A reported preview holds some playlists' vectors.
        Long training keeps its state at `checkpoint`, and goes on from what it finds there.
        """

    def load(self, folder: Path) -> Encoder: ...


def method(name: str) -> Method:
    """`name` is one of `engine.settings.ENCODERS`."""
    module = "averages" if name in AVERAGES else "sequence.encoder" if name in SEQUENCES else name
    module += ".encoder" * (module == "contrastive")
    return cast(Method, import_module(f"engine.encoders.{module}"))


def unavailable(name: str) -> str | None:
    """Why this encoder cannot be trained here. Its trained models open all the same."""
    if name not in AVERAGES or find_spec("gensim"):
        return None
    return (
        f"The {name} encoder needs gensim, which is not installed: it has no build for Python 3.14."
        " Choose another encoder, or install Playscape with Python 3.11 to 3.13."
    )


def learn(
    corpus: Corpus, settings: Settings, folder: Path, report: Report, checkpoint: Path | None = None
) -> list[str]:
    """Filters the corpus and fits an encoder to it. Returns notes for the model."""
    if reason := unavailable(settings.encoder):
        raise PlayscapeError(reason)
    chosen, removals = filtered(corpus, settings)
    if not len(chosen):
        raise PlayscapeError(
            f"The filters leave nothing to train on. {' '.join(map(str, removals))}"
        )
    notes = method(settings.encoder).fit(chosen, settings, folder, report, checkpoint)
    return [*notes, *map(str, removals)]
