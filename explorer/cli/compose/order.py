"""Order a playlist for smooth transitions. The playlist itself stays as it is."""

import sys
from argparse import ArgumentParser, Namespace

from engine.compose import ARC_MEASURES, ARCS
from engine.errors import PlayscapeError
from explorer.cli.compose import common
from explorer.cli.opening import open_library_atlas
from explorer.cli.output import print_json, print_table, track_fields


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("playlist", metavar="ID_OR_NAME")
    for end in ("first", "last"):
        parser.add_argument(f"--{end}", type=int, metavar="N", help=f"its track N goes {end}")
    parser.add_argument("--arc", choices=ARCS, help="the shape of the tempo or the energy")
    parser.add_argument("--by", choices=ARC_MEASURES, default="tempo", help="default: tempo")
    parser.add_argument("--allow-runs", action="store_true", help="an artist may follow itself")
    common.add_keeping(parser)


def run(arguments: Namespace) -> None:
    from engine.compose import order

    ends = [
        (n, place) for n, place in ((arguments.first, 0), (arguments.last, -1)) if n is not None
    ]
    pins = {number - 1: place for number, place in ends}
    if len(pins) < len(ends) or min(pins, default=0) < 0:
        raise PlayscapeError("--first and --last take two different tracks, counted from 1")
    with open_library_atlas(arguments) as atlas:
        playlist = atlas.library.find(arguments.playlist)
        found = order(
            atlas, atlas.library.tracks(playlist), pins=pins, arc=arguments.arc, by=arguments.by,
            artists_apart=not arguments.allow_runs,
        )  # fmt: skip
        common.keep(atlas, arguments, playlist.label, found.tracks)
    print(found, file=sys.stderr)
    rows = zip(found.tracks, found.places, found.steps, found.levels, strict=True)
    if arguments.json:
        return print_json([
            track_fields(track) | {"was": place + 1, "step": round(step, 6), "level": level}
            for track, place, step, level in rows
        ])  # fmt: skip
    return print_table(
        ("was", "step", arguments.by * bool(arguments.arc), "artist", "title"),
        (
            (place + 1, f"{step:.2f}", f"{level:.3g}" if level else "", t.artist_label, t.label)
            for t, place, step, level in rows
        ),
    )
