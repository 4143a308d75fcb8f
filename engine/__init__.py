"""Playscape's engine: playlists in, vectors, neighbours and a map out. It needs no display.

The names below are the public interface. Each is imported on first use, which keeps start-up short.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from engine.errors import PlayscapeError as PlayscapeError
    from engine.library.importing import import_files as import_files
    from engine.library.store import Library as Library
    from engine.model.folders import models as models
    from engine.model.folders import use_model as use_model
    from engine.model.model import open_model as open_model
    from engine.model.training import train as train
    from engine.query.reasons import explain as explain
    from engine.settings import Settings as Settings

_HOMES = {
    "Library": "library.store",
    "PlayscapeError": "errors",
    "Settings": "settings",
    "explain": "query.reasons",
    "import_files": "library.importing",
    "models": "model.folders",
    "open_model": "model.model",
    "train": "model.training",
    "use_model": "model.folders",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'engine' has no attribute {name!r}")
    return getattr(import_module(f"engine.{_HOMES[name]}"), name)
