"""List the groups of playlists that have nearly the same tracks."""

from argparse import ArgumentParser, Namespace

import engine
from explorer.cli.opening import add_model_argument
from explorer.cli.output import playlist_fields, print_json, print_table, progress_bar


def add_arguments(parser: ArgumentParser) -> None:
    add_model_argument(parser)


def run(arguments: Namespace) -> None:
    with engine.Library(arguments.library) as library:
        with progress_bar() as report:
            group_ids = engine.near_duplicates(engine.open_model(library, arguments.model), report)
        groups = map(library.playlists, group_ids)
        if arguments.json:
            print_json([list(map(playlist_fields, group)) for group in groups])
        else:
            rows = (
                (n, p.id, p.length, p.label) for n, group in enumerate(groups, 1) for p in group
            )
            print_table(("group", "id", "tracks", "name"), rows)
