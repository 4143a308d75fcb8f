"""List your songs, or those of them that match a query."""

from argparse import ArgumentParser, Namespace

import engine
from explorer.cli.opening import open_space
from explorer.cli.output import described_tracks, print_json, print_table

_SORT_KEYS = ("artist", "title", "genre", "year", "tempo")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "query", nargs="?", default="", metavar="QUERY", help="such as 'genre:jazz year:<1970'"
    )
    parser.add_argument("--sort", choices=_SORT_KEYS, help="if not as they came")
    parser.add_argument("--artists", action="store_true", help="list their artists")
    parser.set_defaults(model=None)


def run(arguments: Namespace) -> None:
    with open_space(arguments, with_atlas=False) as space:
        songs = space.mine.take(engine.filter_songs(space.mine, arguments.query))
        songs = songs.by_artist() if arguments.artists else songs
        if arguments.sort:
            songs = songs.take(songs.table[arguments.sort].arg_sort(nulls_last=True).to_numpy())
        columns = ("artist", "songs", "genre") if arguments.artists else _SORT_KEYS
        if arguments.json and arguments.artists:
            print_json(songs.table.select(columns).to_dicts())
        elif arguments.json:
            print_json(described_tracks(space.library, space.tracks(songs)))
        else:
            print_table(
                columns, (list(map(_cell, row)) for row in songs.table.select(columns).rows())
            )


def _cell(value: object) -> object:
    return round(value) if isinstance(value, float) else value or ""
