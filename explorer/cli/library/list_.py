"""List the library's playlists."""

from argparse import ArgumentParser, Namespace

import engine
from explorer.cli.output import playlist_fields, print_json, print_table


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--search", metavar="TEXT", help="only the first 200 that match")


def run(arguments: Namespace) -> None:
    with engine.Library(arguments.library) as library:
        playlists = library.search(arguments.search) if arguments.search else iter(library)
        if arguments.json:
            print_json([playlist_fields(playlist) for playlist in playlists])
        else:
            rows = ((p.id, p.length, p.source, p.label) for p in playlists)
            print_table(("id", "tracks", "source", "name"), rows)
