"""Suggest music for your whole taste that is in none of your playlists."""

from argparse import ArgumentParser, Namespace

import engine
from explorer.cli.compose import common
from explorer.cli.opening import open_space


def add_arguments(parser: ArgumentParser) -> None:
    common.add_wishes(parser, 20)
    parser.add_argument(
        "--forget-rejections", action="store_true", help="--reject is remembered until this"
    )


def run(arguments: Namespace) -> None:
    with open_space(arguments) as space:
        notes = space.library.notes
        if arguments.forget_rejections:
            notes.forget_rejections()
        wishes = common.wishes_of(space, arguments)
        for track in wishes.rejected:
            notes.reject(track)
        common.deliver(space, arguments, "Discoveries", engine.discover(space, arguments.n, wishes))
