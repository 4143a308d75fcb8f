"""Find the playlists nearest to one in the library, or to those in a file."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, Any

import engine
from engine.library import Playlist
from explorer.cli.opening import add_file_arguments, add_model_argument
from explorer.cli.output import one_line, playlist_fields, print_json, print_table, scored_fields
from explorer.wording import NO_NEIGHBOURS

if TYPE_CHECKING:
    from engine.model import Neighbour

_BARE_IDS = "If the file has bare track ids, say which source they belong to with --source."


def add_arguments(parser: ArgumentParser) -> None:
    add_file_arguments(parser)
    parser.add_argument("-k", type=int, default=10, metavar="N", help="how many (default: 10)")
    add_model_argument(parser)


def run(arguments: Namespace) -> None:
    with engine.Library(arguments.library) as library:
        model = engine.open_model(library, arguments.model)
        if arguments.file is not None:
            answers = model.neighbours_of_file(arguments.file, arguments.k, arguments.source)
            note = NO_NEIGHBOURS if arguments.source else f"{NO_NEIGHBOURS} {_BARE_IDS}"
        else:
            playlist = library.find(arguments.playlist)
            answers, note = [(playlist, model.neighbours(playlist, arguments.k))], NO_NEIGHBOURS
        documents = [_document(library, query, found, note) for query, found in answers]

    if arguments.json:
        print_json(documents)
        return
    for (query, found), document in zip(answers, documents, strict=True):
        print(one_line(f"Neighbours of {query.label}"))
        rows = (
            (_score(near.score), near.playlist.id, near.playlist.label, fields.get("reason", ""))
            for near, fields in zip(found, document["neighbours"], strict=True)
        )
        if found:
            print_table(("score", "id", "name", "why" if query.id else ""), rows)
        else:
            print(f"None. {note}")


def _score(score: float) -> str:
    return "<0.01" if score <= 0.005 else f"{score:.2f}"


def _document(
    library: "engine.Library", query: Playlist, found: "list[Neighbour]", note: str
) -> dict[str, Any]:
    records = list(map(scored_fields, found))
    if query.id is not None:
        reasons = engine.explain(library, query, [near.playlist for near in found])
        records = [
            fields | {"reason": str(reason)}
            for fields, reason in zip(records, reasons, strict=True)
        ]
    return {"query": playlist_fields(query), "neighbours": records} | (
        {} if found else {"note": note}
    )
