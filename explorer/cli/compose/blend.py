"""Blend playlists into one that all their owners would like."""

from argparse import ArgumentParser, Namespace

from explorer.cli.compose import common
from explorer.cli.opening import opened_atlas


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("playlists", nargs="+", metavar="ID_OR_NAME", help="2 to 8")
    common.add_wishes(parser, 30)


def run(arguments: Namespace) -> None:
    from engine.compose.blending import blend

    with opened_atlas(arguments) as atlas:
        playlists = list(map(atlas.library.find, arguments.playlists))
        found = blend(atlas, playlists, arguments.n, common.wishes_of(atlas, arguments))
        common.deliver(atlas, arguments, " + ".join(each.label for each in playlists), found)
