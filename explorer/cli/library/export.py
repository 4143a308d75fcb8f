"""Write a playlist as M3U8, XSPF, JSPF, text or CSV, by the ending of OUT."""

from argparse import ArgumentParser, Namespace

import engine
from explorer.cli.options import add_overwrite
from explorer.cli.output import print_json


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("playlist", metavar="ID_OR_NAME")
    parser.add_argument("out", metavar="OUT")
    add_overwrite(parser)


def run(arguments: Namespace) -> None:
    with engine.Library(arguments.library) as library:
        playlist = library.find(arguments.playlist)
        engine.export_playlist(playlist.label, library.tracks(playlist), arguments.out)
    if arguments.json:
        print_json({"file": arguments.out, "entries": playlist.length})
