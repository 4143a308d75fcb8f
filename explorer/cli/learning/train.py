"""Build a model of the library, and make it the current one."""

from argparse import ArgumentParser, Namespace

import engine
from engine.audio import TransitionSettings
from engine.encoders import ENCODERS
from engine.errors import PlayscapeError
from engine.settings import ADVANCED, FILTERS, OPTIONS, Settings, applies_to
from explorer.cli.options import add_option
from explorer.cli.output import one_line, print_json, progress_bar
from explorer.wording import cost_summary, format_count, training_summary


def add_arguments(parser: ArgumentParser) -> None:
    meaning = "What is left out takes the preset's value."
    groups = {
        group: parser.add_argument_group(group.lower(), meaning) for group in (ADVANCED, FILTERS)
    }
    for name, option in OPTIONS.items():
        default = getattr(Settings(), name)
        readers = [encoder for encoder in ENCODERS if applies_to(encoder, name)]
        only = f" For {', '.join(readers)}." * (len(readers) < len(ENCODERS))
        add_option(groups.get(option.group, parser), name, option, default, note=only)
    parser.add_argument("--estimate", action="store_true", help="only say what it would take")
    sound = parser.add_argument_group(
        "transitions", "These also take --device, --epochs, --patience and --seed."
    )
    sound.add_argument(
        "--transitions", action="store_true", help="train the network for `flow`, and not a map"
    )
    for name, option in TransitionSettings.options().items():
        if name not in OPTIONS:
            add_option(sound, name, option, getattr(TransitionSettings(), name))


def run(arguments: Namespace) -> None:
    from engine.training import LibrarySize, estimate

    if arguments.transitions:
        return _train_transitions(arguments)
    settings = Settings(**{name: getattr(arguments, name) for name in OPTIONS})
    with engine.Library(arguments.library) as library:
        if arguments.estimate:
            cost = estimate(LibrarySize.of(library), settings)
            if arguments.json:
                return print_json(vars(cost))
            return print(cost_summary(cost) + cost.gpu_note)
        with progress_bar() as report:
            info = engine.train(library, settings, report).info
    if arguments.json:
        return print_json(
            {"model": info.id, "name": info.name, "playlists": info.playlists, "notes": info.notes}
        )
    made = f"Model {info.id} ({info.name}) maps {format_count(info.playlists, 'playlist')}."
    return print(*map(one_line, [made, *info.notes]), sep="\n")


def _train_transitions(arguments: Namespace) -> None:
    from engine.audio import train_transitions

    if arguments.estimate:
        raise PlayscapeError("--estimate is for maps, and does not go with --transitions")
    given = {name: getattr(arguments, name) for name in TransitionSettings.options()}
    settings = TransitionSettings(**{name: v for name, v in given.items() if v is not None})
    with engine.Library(arguments.library) as library, progress_bar() as report:
        trained = train_transitions(library, settings, report)
    if arguments.json:
        return print_json(
            {"tracks": trained.tracks, "errors": trained.errors, "best": trained.best}
        )
    return print(*training_summary(trained), sep="\n")
