"""Point out a playlist's repeats and misfits, and whether it is really two."""

from argparse import ArgumentParser, Namespace

import engine
from engine.errors import PlayscapeError
from explorer.cli.compose import common
from explorer.cli.opening import open_library_atlas
from explorer.cli.output import one_line, playlist_fields, print_json, print_table, track_fields


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("playlist", metavar="ID_OR_NAME")
    parser.add_argument("--split", action="store_true", help="add its two parts to the library")
    common.add_keeping(parser)


def run(arguments: Namespace) -> None:
    from engine.compose import tidy

    with open_library_atlas(arguments) as atlas:
        playlist = atlas.library.find(arguments.playlist)
        tracks = atlas.library.tracks(playlist)
        found = tidy(atlas, tracks, playlist)
        remarks = found.remarks
        if arguments.split and not found.parts:
            raise PlayscapeError(f"{playlist.label!r} reads as one playlist, so it was not split")
        kept = [track for place, track in enumerate(tracks) if place not in remarks]
        common.keep(atlas, arguments, playlist.label, kept)
        saved = [
            engine.save_playlist(atlas.library, name, [tracks[place] for place in part.places])
            for name, part in found.named_parts(playlist.label).items()
            if arguments.split
        ]

    def entry(place: int, **more: object) -> dict[str, object]:
        return track_fields(tracks[place]) | {"position": place + 1} | more

    if arguments.json:
        print_json({
            "query": playlist_fields(playlist),
            "repeats": [entry(place, first=first + 1) for place, first in found.repeats.items()],
            "misfits": [entry(place, fit=round(fit, 6)) for place, fit in found.misfits.items()],
            "parts": [list(map(entry, part.places)) for part in found.parts],
            "unjudged": found.unjudged,
            "saved": list(map(playlist_fields, saved)),
        })  # fmt: skip
        return
    print(one_line(str(found)))
    if remarks:
        rows = (
            (n + 1, tracks[n].artist_label, tracks[n].label, remarks[n]) for n in sorted(remarks)
        )
        print_table(("track", "artist", "title", "why"), rows)
    for each in saved:
        print(one_line(f"Saved {each.label} as playlist {each.id}."))
