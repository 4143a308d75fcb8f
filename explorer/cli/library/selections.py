"""List the saved selections, and forget one."""

from argparse import ArgumentParser, Namespace

import engine
from explorer.cli.output import print_json, print_table


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--forget", metavar="NAME", help="its playlists stay in the library")


def run(arguments: Namespace) -> None:
    with engine.Library(arguments.library) as library:
        if arguments.forget is not None:
            library.notes.forget_selection(arguments.forget)
        saved = library.notes.selections()
    if arguments.json:
        print_json([{"name": name, "playlists": size} for name, size in saved.items()])
    else:
        print_table(("playlists", "name"), ((size, name) for name, size in saved.items()))
