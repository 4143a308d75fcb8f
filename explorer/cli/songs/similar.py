"""Find the artists that are like an artist, or the songs that are like a song."""

from argparse import ArgumentParser, Namespace

import engine
from explorer.cli.compose import common
from explorer.cli.opening import add_model_argument, open_space
from explorer.cli.output import print_json, print_table


def add_arguments(parser: ArgumentParser) -> None:
    subject = parser.add_mutually_exclusive_group(required=True)
    subject.add_argument("--artist", metavar="NAME")
    subject.add_argument("--track", metavar=common.TRACK)
    parser.add_argument("-k", type=int, default=10, metavar="N", help="how many (default: 10)")
    add_model_argument(parser)


def run(arguments: Namespace) -> None:
    with open_space(arguments) as space:
        if arguments.track is not None:
            songs = engine.similar_songs(
                space, engine.find_song(space, arguments.track), arguments.k
            )
            return common.show(space.library, arguments, songs, arguments.k)
        artists = engine.similar_artists(space, arguments.artist, arguments.k)
    if arguments.json:
        return print_json([vars(each) | {"score": round(each.score, 6)} for each in artists])
    return print_table(("artist", "why"), ((each.artist, each.reason) for each in artists))
