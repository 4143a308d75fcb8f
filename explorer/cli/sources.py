"""List where the playlists came from, and mark whether a source's order means anything."""

from argparse import ArgumentParser, Namespace

import engine
from explorer.cli.output import print_json, print_table


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--ordered", type=int, metavar="ID", help="its order is meant")
    parser.add_argument("--unordered", type=int, metavar="ID", help="its order is an accident")


def run(arguments: Namespace) -> None:
    with engine.Library(arguments.library) as library:
        for source, ordered in ((arguments.ordered, True), (arguments.unordered, False)):
            if source is not None:
                library.set_ordered(source, ordered)
        sources = library.sources()
    if arguments.json:
        print_json([vars(source) for source in sources])
    else:
        rows = ((s.id, s.playlists, "yes" if s.ordered else "no", s.name) for s in sources)
        print_table(("id", "playlists", "ordered", "name"), rows)
