"""Make one playlist of two: the first gains the tracks that only the second has."""

from argparse import ArgumentParser, Namespace

import engine
from explorer.cli.output import one_line, playlist_fields, print_json
from explorer.wording import format_count


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("first", metavar="KEPT", help="the id or name of the playlist that stays")
    parser.add_argument("second", metavar="OTHER", help="the one that goes")


def run(arguments: Namespace) -> None:
    with engine.Library(arguments.library) as library:
        first, second = library.find(arguments.first), library.find(arguments.second)
        merged = engine.merge_playlists(library, first, second)
    if arguments.json:
        print_json(playlist_fields(merged))
    else:
        print(one_line(f"{merged.label} now has {format_count(merged.length, 'track')}."))
