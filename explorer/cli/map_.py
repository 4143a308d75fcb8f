"""Save the map as a picture (.png), coordinates (.csv) or vectors (.npy)."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import engine
from explorer.cli.output import print_json
from explorer.theme import THEMES


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("out", type=Path, metavar="OUT")
    parser.add_argument("--theme", choices=THEMES, default="dark", help="for a picture")
    parser.add_argument("--model", type=int, metavar="ID", help="if not the current one")


def run(arguments: Namespace) -> None:
    from explorer.map.export import export_map

    with engine.Library(arguments.library) as library:
        model = engine.open_model(library, arguments.model)
        export_map(model, arguments.out, THEMES[arguments.theme])
        if arguments.json:
            print_json({"path": str(arguments.out), "playlists": len(model.ids)})
