"""Make a playlist that moves gradually from one playlist to another, or along a path on the map."""

from argparse import ArgumentParser, Namespace

from engine.errors import PlayscapeError
from explorer.cli.compose import common
from explorer.cli.opening import opened_atlas


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("playlists", nargs="*", metavar="ID_OR_NAME", help="from, and to")
    parser.add_argument(
        "--via", action="append", nargs=2, type=float, metavar=("X", "Y"),
        help="a waypoint on the map; give two or more, and no playlists",
    )  # fmt: skip
    common.add_wishes(parser, 20)


def run(arguments: Namespace) -> None:
    from engine.compose.bridging import bridge, follow

    if len(arguments.playlists) != (0 if arguments.via else 2):
        raise PlayscapeError("Give two playlists, or else waypoints with --via")
    with opened_atlas(arguments) as atlas:
        wishes = common.wishes_of(atlas, arguments)
        if arguments.via:
            name, found = "A path", follow(atlas, arguments.via, arguments.n, wishes)
        else:
            start, end = map(atlas.library.find, arguments.playlists)
            name = f"From {start.label} to {end.label}"
            found = bridge(atlas, start, end, arguments.n, wishes)
        common.deliver(atlas, arguments, name, found)
