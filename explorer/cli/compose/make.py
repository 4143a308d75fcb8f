"""Make a playlist of what is typical of a query, a region, a selection or a spot on the map."""

from argparse import ArgumentParser, Namespace

from explorer.cli.compose import common
from explorer.cli.opening import open_library_atlas


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_mutually_exclusive_group(required=True).add_argument
    add("query", nargs="?", metavar="QUERY", help="such as 'rainy genre:jazz'")
    add("--region", metavar="NAME")
    add("--selection", metavar="NAME", help="a saved one")
    add("--spot", nargs=2, type=float, metavar=("X", "Y"), help="as in the map's table")
    common.add_wishes(parser, 30)


def run(arguments: Namespace) -> None:
    from engine.compose import Voters, make

    with open_library_atlas(arguments) as atlas:
        if arguments.spot:
            name, voters = "A spot on the map", Voters.around(atlas, *arguments.spot)
        elif (name := arguments.region) is not None:
            voters = Voters.in_region(atlas, name)
        elif (name := arguments.selection) is not None:
            rows = atlas.rows_among(atlas.library.notes.selection(name))
            voters = Voters.among(atlas, atlas.ids[rows])
        else:
            voters = Voters.answering(atlas, name := arguments.query)
        found = make(atlas, voters, arguments.n, common.wishes_of(atlas, arguments))
        common.deliver(atlas, arguments, name, found)
