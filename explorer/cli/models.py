"""List the library's models, and choose the current one."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict

import engine
from explorer.cli.output import print_json, print_table


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--use", type=int, metavar="ID", help="make this one current")


def run(arguments: Namespace) -> None:
    from engine.model.folders import current

    with engine.Library(arguments.library) as library:
        if arguments.use is not None:
            engine.use_model(library, arguments.use)
        models, chosen = engine.models(library), current(library)
    if arguments.json:
        print_json([asdict(model) | {"current": model.id == chosen} for model in models])
    else:
        rows = ((m.id, "*" * (m.id == chosen), m.playlists, m.created, m.name) for m in models)
        print_table(("id", "current", "playlists", "trained", "name"), rows)
