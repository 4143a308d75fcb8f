"""The only route by which fetched playlists enter and leave the library that models train on."""

from typing import TYPE_CHECKING

from engine.library import Library, Source, known_service_ids
from engine.model import delete_checkpoints, folders
from engine.progress import Report, sub_report
from engine.sources.spotify.store import Origin, SpotifyStore

if TYPE_CHECKING:
    from engine.formats import ParsedFile
    from engine.library import ImportReport

_SOURCES: dict[Origin, str] = {
    "yours": "Spotify",
    "link": "Spotify links",
    "crawl": "Spotify crawl",
}
_LOCATION = "spotify:"


def import_playlists(library: Library, store: SpotifyStore, report: Report) -> "ImportReport":
    """Copies the fetched playlists into the library, where they update their earlier versions."""
    from engine.library import (
        ImportReport,
        import_parsed,  # polars and Arrow are slow to import
    )

    result, origins = ImportReport(), [origin for origin in _SOURCES if store.counts()[origin]]
    if origins and store.account.analysed_since is None:
        store.update(analysed_since=library.next_revision)
    for number, origin in enumerate(origins):
        known = {source.id for source in library.sources()}
        part = sub_report(report, number / len(origins), (number + 1) / len(origins))
        parsed = _as_parsed_file(library, store, origin)
        imported = import_parsed(library, _SOURCES[origin], _LOCATION + origin, parsed, part)
        result.playlists += imported.playlists
        result.entries += imported.entries
        result.updated += imported.updated
        result.matched += imported.matched
        for source in _spotify_sources(library):
            if source.id not in known:
                library.set_own(source.id, origin == "yours")
    return result


def remove_playlists(library: Library, store: SpotifyStore) -> list[int]:
    """Erases them, with the models and checkpoints trained on them. Returns those models' ids."""
    from engine.library import erase_sources

    if (since := store.account.analysed_since) is None:
        return []
    models = [model.id for model in dependent_models(library, store)]
    for model in models:
        folders.delete_model(library, model)
    erase_sources(library, _LOCATION)
    delete_checkpoints(library, since)
    store.update(analysed_since=None)
    return models


def dependent_models(library: Library, store: SpotifyStore) -> list[folders.ModelInfo]:
    """The models trained since the library first held fetched playlists."""
    since = store.account.analysed_since
    return [] if since is None else [m for m in folders.models(library) if m.revision >= since]


def _spotify_sources(library: Library) -> list[Source]:
    return [source for source in library.sources() if source.location.startswith(_LOCATION)]


def _as_parsed_file(library: Library, store: SpotifyStore, origin: Origin) -> "ParsedFile":
    from engine.formats import PlaylistBuilder

    # Under the same id, a playlist would replace its copy from a file, and removal would lose both.
    from_files = known_service_ids(
        library,
        (f"spotify:{playlist.id}" for playlist in store.playlists()),
        (source.id for source in _spotify_sources(library)),
    )
    ids_in_files, listing = {id.removeprefix("spotify:") for id in from_files}, PlaylistBuilder()
    for playlist, entries in store.contents(origin):
        listing.begin(
            playlist.name, playlist.id + " (API)" * (playlist.id in ids_in_files), playlist.owner
        )
        for entry in entries:
            listing.add(**entry)
    return listing.finish(ordered=True)
