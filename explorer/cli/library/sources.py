"""List where the playlists came from, and mark a source or remove it."""

import sys
from argparse import ArgumentParser, Namespace

import engine
from explorer.cli.output import one_line, print_json, print_table
from explorer.wording import removal_summary

_NO_YES = ("no", "yes")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--ordered", type=int, metavar="ID", help="its order is meant")
    parser.add_argument("--unordered", type=int, metavar="ID", help="its order is an accident")
    parser.add_argument("--own", type=int, metavar="ID", help="its playlists are yours")
    parser.add_argument("--public", type=int, metavar="ID", help="its playlists are not yours")
    parser.add_argument("--remove", type=int, metavar="ID", help="delete it and its playlists")
    parser.add_argument("--dry-run", action="store_true", help="only say what --remove would take")


def run(arguments: Namespace) -> None:
    with engine.Library(arguments.library) as library:
        if arguments.remove is not None:
            lines = removal_summary(engine.plan_removal(library, arguments.remove))
            print(*map(one_line, lines), sep="\n", file=sys.stderr)
            if not arguments.dry_run:
                engine.remove_source(library, arguments.remove)
                print("Removed. `playscape undo` brings it back.", file=sys.stderr)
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
        rows = ((s.id, s.playlists, _NO_YES[s.ordered], _NO_YES[s.own], s.name) for s in sources)
        print_table(("id", "playlists", "ordered", "yours", "name"), rows)
