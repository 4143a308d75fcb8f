"""Read playlist files, folders and zips into the library."""

from argparse import ArgumentParser, Namespace

import engine
from explorer.cli.output import one_line, print_json, progress_bar
from explorer.wording import import_summary


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH")


def run(arguments: Namespace) -> None:
    with engine.Library(arguments.library) as library, progress_bar() as report:
        imported = engine.import_files(library, arguments.paths, report)
    if arguments.json:
        skipped = [{"reason": why, "entries": count} for why, count in imported.skipped.items()]
        print_json(vars(imported) | {"skipped": skipped})
    else:
        print(*map(one_line, import_summary(imported)), sep="\n")
