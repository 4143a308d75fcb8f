"""Sort a long playlist into coherent, named ones."""

from argparse import ArgumentParser, Namespace
from collections import Counter

import engine
from explorer.cli.opening import add_model_argument, open_space
from explorer.cli.output import described_tracks, print_json, print_table


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("playlist", metavar="ID_OR_NAME")
    parser.add_argument("-k", type=int, metavar="N", help="how many, if not by its length")
    parser.add_argument("--save", action="store_true", help="add them to the library")
    add_model_argument(parser)


def run(arguments: Namespace) -> None:
    with open_space(arguments) as space:
        library = space.library
        parts = engine.split(space, library.tracks(library.find(arguments.playlist)), arguments.k)
        if arguments.save:
            engine.save_playlists_together(library, [(part.name, part.tracks) for part in parts])
        if arguments.json:
            print_json(
                [{"name": p.name, "tracks": described_tracks(library, p.tracks)} for p in parts]
            )
        else:
            print_table(
                ("tracks", "name", "artists"), ((len(p.tracks), p.name, _artists(p)) for p in parts)
            )


def _artists(part: "engine.SplitPart") -> str:
    counts = Counter(filter(None, (track.artist_label for track in part.tracks)))
    return ", ".join(artist for artist, _ in counts.most_common(4))
