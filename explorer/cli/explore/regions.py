"""List the map's regions, and rename one."""

from argparse import ArgumentParser, Namespace

from engine.errors import PlayscapeError
from explorer.cli.opening import add_model_argument, open_library_atlas
from explorer.cli.output import print_json, print_table


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--rename", nargs=2, metavar=("NAME", "NEW"), help="an empty NEW undoes it")
    add_model_argument(parser)


def run(arguments: Namespace) -> None:
    with open_library_atlas(arguments) as atlas:
        if arguments.rename:
            name, new = arguments.rename
            if (region := atlas.sheet.region_called(name)) is None:
                raise PlayscapeError(f"No region is called {name!r}")
            atlas.sheet.rename(region, new)
        regions = atlas.sheet.regions
    if arguments.json:
        shown = ("name", "level", "playlists", "x", "y")
        print_json([{field: getattr(region, field) for field in shown} for region in regions])
    else:
        rows = ((r.level, r.playlists, r.name, r.artists) for r in regions)
        print_table(("level", "playlists", "name", "typical artists"), rows)
