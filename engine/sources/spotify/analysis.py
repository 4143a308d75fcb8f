"""The one door between what Spotify's API gave and the library that models learn from."""

from typing import TYPE_CHECKING

from engine.library.queries import known_service_ids
from engine.library.records import Source
from engine.library.store import Library
from engine.model import folders
from engine.model.checkpoints import delete_checkpoints
from engine.progress import Report, between
from engine.sources.spotify.store import Origin, Store

if TYPE_CHECKING:
    from engine.formats.collector import ParsedFile
    from engine.library.importer.write import ImportReport

_SOURCES: dict[Origin, str] = {
    "yours": "Spotify",
    "link": "Spotify links",
    "crawl": "Spotify crawl",
}
_LOCATION = "spotify:"


def admit(library: Library, store: Store, report: Report) -> "ImportReport":
    """Copies the fetched playlists into the library, where they update their earlier versions."""
    from engine.library.importer.files import import_found  # polars and Arrow are slow to import
    from engine.library.importer.write import ImportReport

    tally, filled = ImportReport(), [origin for origin in _SOURCES if store.counts()[origin]]
    if filled and store.account.analysed_since is None:
        store.update(analysed_since=library.next_revision)
    for number, origin in enumerate(filled):
        known = {source.id for source in library.sources()}
        part = between(report, number / len(filled), (number + 1) / len(filled))
        found = _listed(library, store, origin)
        imported = import_found(library, _SOURCES[origin], _LOCATION + origin, found, part)
        tally.playlists += imported.playlists
        tally.entries += imported.entries
        tally.updated += imported.updated
        tally.matched += imported.matched
        for source in sources_in(library):
            if source.id not in known:
                library.set_own(source.id, origin == "yours")
    return tally


def withdraw(library: Library, store: Store) -> list[int]:
    """Takes the playlists out again, with all that was learnt from them. Returns those models."""
    from engine.library.history.removal import erase_sources

    if (since := store.account.analysed_since) is None:
        return []
    models = [model.id for model in models_taught(library, store)]
    for model in models:
        folders.delete_model(library, model)
    erase_sources(library, _LOCATION)
    delete_checkpoints(library, since)
    store.update(analysed_since=None)
    return models


def models_taught(library: Library, store: Store) -> list[folders.ModelInfo]:
    since = store.account.analysed_since
    return [] if since is None else [m for m in folders.models(library) if m.revision >= since]


def sources_in(library: Library) -> list[Source]:
    return [source for source in library.sources() if source.location.startswith(_LOCATION)]


def _listed(library: Library, store: Store, origin: Origin) -> "ParsedFile":
    from engine.formats.listing import Listing

    # Under its own id, a playlist would replace its copy from a file, and take it along on leaving.
    from_files = known_service_ids(
        library,
        (f"spotify:{playlist.id}" for playlist in store.playlists()),
        (source.id for source in sources_in(library)),
    )
    taken, listing = {id.removeprefix("spotify:") for id in from_files}, Listing()
    for playlist, entries in store.contents(origin):
        listing.begin(
            playlist.name, playlist.id + " (API)" * (playlist.id in taken), playlist.owner
        )
        for entry in entries:
            listing.add(**entry)
    return listing.finish(ordered=True)
