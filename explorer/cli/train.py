"""Build a model of the library, and make it the current one."""

from argparse import ArgumentParser, Namespace

import engine
from engine.settings import OPTIONS, Settings
from explorer.cli.output import one_line, print_json, progress_bar
from explorer.wording import counted


def add_arguments(parser: ArgumentParser) -> None:
    advanced = parser.add_argument_group("advanced", "A number left at 0 takes the preset's value.")
    for name, option in OPTIONS.items():
        default = getattr(Settings(), name)
        (advanced if option.limits else parser).add_argument(
            f"--{name.replace('_', '-')}",
            type=option.type,
            choices=option.choices,
            default=default,
            metavar="N" if option.limits else None,
            help=f"{option.meaning} Default: {default}" if default else option.meaning,
        )


def run(arguments: Namespace) -> None:
    settings = Settings(**{name: getattr(arguments, name) for name in OPTIONS})
    with engine.Library(arguments.library) as library, progress_bar() as report:
        info = engine.train(library, settings, report).info
    if arguments.json:
        print_json({"model": info.id, "name": info.name, "playlists": info.playlists})
    else:
        print(
            one_line(f"Model {info.id} ({info.name}) maps {counted(info.playlists, 'playlist')}.")
        )
