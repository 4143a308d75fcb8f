"""List the library's models, and choose, rename, delete, export or import one."""

import sys
from argparse import ArgumentParser, Namespace
from dataclasses import asdict

import engine
from engine.errors import PlayscapeError
from engine.library import allow_overwrite
from explorer.cli.options import add_overwrite
from explorer.cli.output import print_json, print_table, progress_bar


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--use", type=int, metavar="ID", help="make this one current")
    parser.add_argument("--rename", nargs=2, metavar=("ID", "NAME"))
    parser.add_argument("--delete", type=int, metavar="ID")
    parser.add_argument("--export", nargs=2, metavar=("ID", "FILE"), help="save it as a zip")
    parser.add_argument(
        "--import", dest="imported", metavar="FILE", help="map this library with it"
    )
    add_overwrite(parser)


def run(arguments: Namespace) -> None:
    from engine.model import current

    with engine.Library(arguments.library) as library:
        if arguments.imported:
            with progress_bar() as report:
                engine.import_model(library, arguments.imported, report)
        if arguments.rename:
            engine.rename_model(library, _model_id(arguments.rename[0]), arguments.rename[1])
        if arguments.export:
            from engine.training import EXPORT_REVEALS

            model = engine.open_model(library, _model_id(arguments.export[0]), follow=False)
            if arguments.overwrite:
                allow_overwrite(arguments.export[1])
            engine.export_model(model, arguments.export[1])
            print(EXPORT_REVEALS, file=sys.stderr)
        if arguments.delete is not None:
            engine.delete_model(library, arguments.delete)
        if arguments.use is not None:
            engine.use_model(library, arguments.use)
        models, current_id = engine.models(library), current(library)
    if arguments.json:
        print_json([asdict(model) | {"current": model.id == current_id} for model in models])
    else:
        rows = ((m.id, "*" * (m.id == current_id), m.playlists, m.created, m.name) for m in models)
        print_table(("id", "current", "playlists", "trained", "name"), rows)


def _model_id(text: str) -> int:
    if not text.isdecimal():
        raise PlayscapeError(f"This library has no model {text!r}")
    return int(text)
