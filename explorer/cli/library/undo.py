"""Take back the last change to the library: an import, a removal, a save or a merge."""

from argparse import ArgumentParser, Namespace

import engine
from explorer.cli.library.history import change_fields
from explorer.cli.output import one_line, print_json


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--redo", action="store_true", help="make the last undone change again")


def run(arguments: Namespace) -> None:
    with engine.Library(arguments.library) as library:
        change = (engine.redo if arguments.redo else engine.undo)(library)
    if arguments.json:
        print_json(change_fields(change) | {"undone": not arguments.redo})
    else:
        print(one_line(f"{'Redid' if arguments.redo else 'Undid'}: {change.description}"))
