"""Syncs a source with something outside the library, such as a folder of music."""

from collections.abc import Iterable

from engine.formats import ParsedFile
from engine.library.history import delete_playlists
from engine.library.identity import text_digests
from engine.library.importer.plan import ImportPlan
from engine.library.schema import IN_LIST, json_list, select_ids, transaction
from engine.library.store import Library


def stored_spellings(library: Library, parsed: ParsedFile) -> list[int]:
    """The library's id for each spelling of a file that has been imported."""
    digests = text_digests(parsed.spellings)
    query = f"SELECT digest, id FROM spelling WHERE digest {IN_LIST}"
    ids = dict(library.db.execute(query, (json_list(digests),)))
    return [ids[digest] for digest in digests.tolist()]


def sync_own_source(
    library: Library, location: str, parsed: ParsedFile, paths: Iterable[tuple[str, int]]
) -> None:
    """Deletes the playlists at `location` that `parsed` lacks, and marks that source as own.

    `paths` pairs each file's present path with its spelling, so saved playlists follow a move.
    """
    db = library.db
    with transaction(db):
        db.executemany("UPDATE spelling SET path = ?1 WHERE id = ?2 AND path != ?1", paths)
        db.execute("UPDATE source SET own = 1 WHERE own ISNULL AND location = ?", (location,))
        query = f"""SELECT id FROM playlist WHERE NOT digest {IN_LIST}
                    AND source IN (SELECT id FROM source WHERE location = ?)"""
        digests = ImportPlan(db, parsed, location).digests
        if len(ids := select_ids(db, query, json_list(digests), location)):
            delete_playlists(library, ids)
