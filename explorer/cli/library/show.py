"""Show one playlist's tracks."""

from argparse import ArgumentParser, Namespace

import engine
from explorer.cli.output import (
    described_tracks,
    one_line,
    playlist_fields,
    print_json,
    print_table,
)
from explorer.wording import format_count


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("playlist", metavar="ID_OR_NAME")


def run(arguments: Namespace) -> None:
    with engine.Library(arguments.library) as library:
        playlist = library.find(arguments.playlist)
        tracks = library.tracks(playlist)
        if arguments.json:
            return print_json(
                playlist_fields(playlist) | {"tracks": described_tracks(library, tracks)}
            )
    print(
        one_line(f"{playlist.label}: {format_count(len(tracks), 'track')} from {playlist.source}")
    )
    rows = ((position, t.artist_label, t.label) for position, t in enumerate(tracks, start=1))
    return print_table(("#", "artist", "title"), rows)
