"""Playscape's engine: playlists in, vectors, neighbours and a map out. It needs no display.

The names below are the public interface. Each is imported on first use, which keeps start-up short.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from engine.analysis.comparison import compare as compare
    from engine.analysis.dedup import near_duplicates as near_duplicates
    from engine.analysis.explanation import explain as explain
    from engine.analysis.summary import summarise as summarise
    from engine.analysis.tables import save_entries as save_entries
    from engine.analysis.tables import save_map as save_map
    from engine.analysis.tables import save_playlists as save_playlists
    from engine.analysis.trajectory import course_of as course_of
    from engine.analysis.trajectory import track_likeness as track_likeness
    from engine.atlas.opening import open_atlas as open_atlas
    from engine.atlas.review import clusters_of as clusters_of
    from engine.atlas.review import correct_genres as correct_genres
    from engine.audio.analysis.pipeline import analyse as analyse
    from engine.audio.sequencing import flow as flow
    from engine.audio.settings import FlowSettings as FlowSettings
    from engine.audio.settings import TransitionSettings as TransitionSettings
    from engine.audio.transitions.training import train_transitions as train_transitions
    from engine.compose.blending import blend as blend
    from engine.compose.bridging import bridge as bridge
    from engine.compose.bridging import follow as follow
    from engine.compose.extending import extend as extend
    from engine.compose.generating import generate as generate
    from engine.compose.making import Voters as Voters
    from engine.compose.making import make as make
    from engine.compose.ordering import order as order
    from engine.compose.seeds import Seed as Seed
    from engine.compose.tidying import tidy as tidy
    from engine.compose.wishes import Wishes as Wishes
    from engine.errors import PlayscapeError as PlayscapeError
    from engine.evaluation.bench import Bench as Bench
    from engine.evaluation.corpus_statistics import statistics as statistics
    from engine.library.exporting import export_playlist as export_playlist
    from engine.library.history import changes as changes
    from engine.library.history import redo as redo
    from engine.library.history import undo as undo
    from engine.library.history import versions as versions
    from engine.library.importer.files import import_files as import_files
    from engine.library.importer.files import import_text as import_text
    from engine.library.outputs import allow_overwrite as allow_overwrite
    from engine.library.removal import clear_history as clear_history
    from engine.library.removal import plan_removal as plan_removal
    from engine.library.removal import remove_source as remove_source
    from engine.library.saving import merge_playlists as merge_playlists
    from engine.library.saving import restore_version as restore_version
    from engine.library.saving import save_playlist as save_playlist
    from engine.library.store import Library as Library
    from engine.model.folders import delete_model as delete_model
    from engine.model.folders import models as models
    from engine.model.folders import rename_model as rename_model
    from engine.model.folders import use_model as use_model
    from engine.model.model import open_model as open_model
    from engine.model.playlist_coverage import coverage as coverage
    from engine.query.completion import complete as complete
    from engine.query.parser import QueryError as QueryError
    from engine.query.search import ask as ask
    from engine.settings import Settings as Settings
    from engine.sources.corpora import get_corpus as get_corpus
    from engine.sources.corpora import import_corpus as import_corpus
    from engine.sources.spotify.client import Spotify as Spotify
    from engine.training.exchange import export_model as export_model
    from engine.training.exchange import import_model as import_model
    from engine.training.pipeline import train as train

_HOMES = {
    "Bench": "evaluation.bench",
    "FlowSettings": "audio.settings",
    "Library": "library.store",
    "PlayscapeError": "errors",
    "QueryError": "query.parser",
    "Seed": "compose.seeds",
    "Settings": "settings",
    "Spotify": "sources.spotify.client",
    "TransitionSettings": "audio.settings",
    "Voters": "compose.making",
    "Wishes": "compose.wishes",
    "allow_overwrite": "library.outputs",
    "analyse": "audio.analysis.pipeline",
    "ask": "query.search",
    "blend": "compose.blending",
    "bridge": "compose.bridging",
    "changes": "library.history",
    "undo": "library.history",
    "redo": "library.history",
    "versions": "library.history",
    "clear_history": "library.removal",
    "plan_removal": "library.removal",
    "merge_playlists": "library.saving",
    "restore_version": "library.saving",
    "clusters_of": "atlas.review",
    "compare": "analysis.comparison",
    "complete": "query.completion",
    "correct_genres": "atlas.review",
    "course_of": "analysis.trajectory",
    "coverage": "model.playlist_coverage",
    "delete_model": "model.folders",
    "explain": "analysis.explanation",
    "export_model": "training.exchange",
    "export_playlist": "library.exporting",
    "extend": "compose.extending",
    "flow": "audio.sequencing",
    "follow": "compose.bridging",
    "generate": "compose.generating",
    "get_corpus": "sources.corpora",
    "import_corpus": "sources.corpora",
    "import_files": "library.importer.files",
    "import_model": "training.exchange",
    "import_text": "library.importer.files",
    "make": "compose.making",
    "models": "model.folders",
    "near_duplicates": "analysis.dedup",
    "open_atlas": "atlas.opening",
    "open_model": "model.model",
    "order": "compose.ordering",
    "remove_source": "library.removal",
    "rename_model": "model.folders",
    "save_entries": "analysis.tables",
    "save_map": "analysis.tables",
    "save_playlist": "library.saving",
    "save_playlists": "analysis.tables",
    "statistics": "evaluation.corpus_statistics",
    "summarise": "analysis.summary",
    "tidy": "compose.tidying",
    "track_likeness": "analysis.trajectory",
    "train": "training.pipeline",
    "train_transitions": "audio.transitions.training",
    "use_model": "model.folders",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'engine' has no attribute {name!r}")
    return getattr(import_module(f"engine.{_HOMES[name]}"), name)
