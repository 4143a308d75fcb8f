"""List the clusters of tracks with their genres, and correct them."""

from argparse import ArgumentParser, Namespace

import engine
from engine.errors import PlayscapeError
from explorer.cli.opening import add_model_argument, atlas_of, open_library_atlas
from explorer.cli.output import print_json, print_table


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--set", choices=("default", "thesis"), help="the genres to use")
    parser.add_argument(
        "--correct", nargs=2, action="append", default=[], metavar=("CLUSTER", "GENRE"),
        help="an empty GENRE brings the suggestion back",
    )  # fmt: skip
    add_model_argument(parser)


def run(arguments: Namespace) -> None:
    with open_library_atlas(arguments) as atlas:
        if bad := [number for number, _ in arguments.correct if not number.isdecimal()]:
            raise PlayscapeError(f"There is no cluster {bad[0]!r}")
        if arguments.correct or arguments.set not in (None, atlas.genre_set):
            genres = {int(number): genre or None for number, genre in arguments.correct}
            engine.correct_genres(atlas, genres, arguments.set)
            atlas = atlas_of(atlas.library, arguments.model)
        clusters = engine.clusters_of(atlas)
    if arguments.json:
        print_json([vars(cluster) | {"genre": cluster.genre} for cluster in clusters])
    else:
        rows = (
            (c.number, c.tracks, c.genre + " (yours)" * bool(c.corrected), ", ".join(c.artists))
            for c in clusters
        )
        print_table(("cluster", "tracks", "genre", "most played"), rows)
