"""Have a vae model write a new playlist, around one playlist or from one to another."""

from argparse import ArgumentParser, Namespace

from explorer.cli.compose import common
from explorer.cli.opening import open_library_atlas


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("start", metavar="ID_OR_NAME")
    parser.add_argument("end", nargs="?", metavar="TO", help="a second playlist")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="each gives another draw")
    common.add_wishes(parser, 30)


def run(arguments: Namespace) -> None:
    from engine.compose import generate

    with open_library_atlas(arguments) as atlas:
        start = atlas.library.find(arguments.start)
        end = None if arguments.end is None else atlas.library.find(arguments.end)
        wishes = common.wishes_of(atlas, arguments)
        found = generate(atlas, start, end, arguments.n, wishes, seed=arguments.seed)
        name = f"From {start.label} to {end.label}" if end else f"Around {start.label}"
        common.deliver(atlas, arguments, name, found)
