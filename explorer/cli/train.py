"""Build a model of the library, and make it the current one."""

from argparse import ArgumentParser, Namespace

import engine
from engine.settings import ADVANCED, ENCODERS, FILTERS, OPTIONS, Settings
from explorer.cli.output import one_line, print_json, progress_bar
from explorer.wording import cost_of, counted


def add_arguments(parser: ArgumentParser) -> None:
    meaning = "What is left out takes the preset's value."
    groups = {
        group: parser.add_argument_group(group.lower(), meaning) for group in (ADVANCED, FILTERS)
    }
    for name, option in OPTIONS.items():
        default = getattr(Settings(), name)
        only = f" For {', '.join(option.encoders)}." * (len(option.encoders) < len(ENCODERS))
        groups.get(option.group, parser).add_argument(
            f"--{name.replace('_', '-')}",
            type=option.type,
            choices=option.choices,
            default=default,
            metavar="N" if option.limits else None,
            help=option.meaning + only + f" Default: {default}" * bool(default),
        )
    parser.add_argument("--estimate", action="store_true", help="only say what it would take")


def run(arguments: Namespace) -> None:
    from engine.estimating import Size, estimate

    settings = Settings(**{name: getattr(arguments, name) for name in OPTIONS})
    with engine.Library(arguments.library) as library:
        if arguments.estimate:
            cost = estimate(Size.of(library), settings)
            return (
                print_json(vars(cost) | {"refusal": cost.refusal})
                if arguments.json
                else print(cost_of(cost))
            )
        with progress_bar() as report:
            info = engine.train(library, settings, report).info
    if arguments.json:
        return print_json(
            {"model": info.id, "name": info.name, "playlists": info.playlists, "notes": info.notes}
        )
    made = f"Model {info.id} ({info.name}) maps {counted(info.playlists, 'playlist')}."
    return print(*map(one_line, [made, *info.notes]), sep="\n")
