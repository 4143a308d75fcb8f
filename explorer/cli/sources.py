"""List where the playlists came from, and mark a source or remove it."""

from argparse import ArgumentParser, Namespace

import engine
from explorer.cli.output import print_json, print_table

_SAY = ("no", "yes")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--ordered", type=int, metavar="ID", help="its order is meant")
    parser.add_argument("--unordered", type=int, metavar="ID", help="its order is an accident")
    parser.add_argument("--own", type=int, metavar="ID", help="its playlists are yours")
    parser.add_argument("--public", type=int, metavar="ID", help="its playlists are not yours")
    parser.add_argument("--remove", type=int, metavar="ID", help="delete it and its playlists")


def run(arguments: Namespace) -> None:
    with engine.Library(arguments.library) as library:
        if arguments.remove is not None:
            engine.remove_source(library, arguments.remove)
        for source, ordered in ((arguments.ordered, True), (arguments.unordered, False)):
            if source is not None:
                library.set_ordered(source, ordered)
        for source, own in ((arguments.own, True), (arguments.public, False)):
            if source is not None:
                library.set_own(source, own)
        sources = library.sources()
    if arguments.json:
        print_json([vars(source) for source in sources])
    else:
        rows = ((s.id, s.playlists, _SAY[s.ordered], _SAY[s.own], s.name) for s in sources)
        print_table(("id", "playlists", "ordered", "yours", "name"), rows)
