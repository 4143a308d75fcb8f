"""List the library's playlists."""

from argparse import ArgumentParser, Namespace
from itertools import islice

import engine
from explorer.cli.output import playlist_fields, print_json, print_table

_MAX_MATCHES = 200


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--search", metavar="TEXT", help=f"only the first {_MAX_MATCHES} that match"
    )
    parser.add_argument(
        "--sessions", action="store_true", help="list your listening sessions instead"
    )


def run(arguments: Namespace) -> None:
    with engine.Library(arguments.library) as library:
        sessions = set(library.sessions().tolist())
        limit = _MAX_MATCHES + len(sessions)
        found = library.search(arguments.search, limit) if arguments.search else library
        wanted = (each for each in found if (each.id in sessions) == arguments.sessions)
        playlists = islice(wanted, _MAX_MATCHES if arguments.search else None)
        if arguments.json:
            print_json([playlist_fields(playlist) for playlist in playlists])
        else:
            rows = ((p.id, p.length, p.source, p.label) for p in playlists)
            print_table(("id", "tracks", "source", "name"), rows)
