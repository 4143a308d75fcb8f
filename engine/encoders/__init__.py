"""Methods that turn a playlist into a vector. Each has a module with `fit` and `load`."""

from importlib import import_module
from pathlib import Path
from typing import Protocol, cast

from engine.arrays import Vectors
from engine.library.corpus import Corpus
from engine.progress import Report
from engine.settings import Settings


class Encoder(Protocol):
    def encode(self, corpus: Corpus) -> Vectors:
        """(playlists, dimensions). A row has length 1, or 0 if nothing in it was learnt."""


class Method(Protocol):
    def fit(self, corpus: Corpus, settings: Settings, folder: Path, report: Report) -> None:
        """Learns, and saves into `folder`. A reported preview holds some playlists' vectors."""

    def load(self, folder: Path) -> Encoder: ...


def method(name: str) -> Method:
    """`name` is one of `engine.settings.ENCODERS`."""
    return cast(Method, import_module(f"{__name__}.{name}"))
