"""Suggest tracks for a playlist, for those in a file, for a few tracks, or for a title."""

import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from typing import TYPE_CHECKING

from engine.errors import PlayscapeError
from engine.library import Playlist
from explorer.cli.compose import common
from explorer.cli.opening import add_file_arguments, open_library_atlas
from explorer.cli.output import one_line, playlist_fields, print_json

if TYPE_CHECKING:
    from engine.atlas import Atlas
    from engine.compose import Seed


def add_arguments(parser: ArgumentParser) -> None:
    asked = add_file_arguments(parser, required=False)
    asked.add_argument("--track", action="append", metavar=common.TRACK, help="one or several")
    parser.add_argument("--title", metavar="TEXT", help="alone, or in place of the playlist's name")
    parser.add_argument("--plain", action="store_true", help="the raw ranking, with no variety")
    common.add_wishes(parser, 20)


def run(arguments: Namespace) -> None:
    from engine.compose import UnknownSeedError, extend

    documents = []
    with open_library_atlas(arguments) as atlas:
        wishes, seeds = common.wishes_of(atlas, arguments), _seeds(atlas, arguments)
        if len(seeds) > 1 and (arguments.save or arguments.out):
            raise PlayscapeError(f"--save and --out take one playlist, not {len(seeds):,}")
        for query, seed in seeds:
            seed, note = replace(seed, name=arguments.title or seed.name), {}
            try:
                found = extend(atlas, seed, arguments.n, wishes, plain=arguments.plain)
            except UnknownSeedError as error:
                # One such playlist must not cost the others in its file their answers.
                if arguments.file is None or arguments.save or arguments.out:
                    raise
                found, note = [], {"note": str(error)}
                print(one_line(str(error)), file=sys.stderr)
            if arguments.save is not None or arguments.out is not None:
                own = (
                    atlas.library.tracks(query) if query.id else seed.library_tracks(atlas.library)
                )
                new = [*wishes.kept, *(each.track for each in found)]
                common.keep(atlas, arguments, query.label, own + new)
                if missing := query.length - len(own):
                    print(f"Left out {missing:,} that the library lacks.", file=sys.stderr)
            if arguments.json:
                tracks = common.suggestion_fields(atlas.library, found)
                documents.append({"query": playlist_fields(query), "tracks": tracks} | note)
            else:
                print(one_line(f"For {query.label}"))
                common.print_suggestions(found, arguments.n)
    if arguments.json:
        print_json(documents)


def _seeds(atlas: "Atlas", arguments: Namespace) -> "list[tuple[Playlist, Seed]]":
    from engine.compose import Seed
    from engine.query import find_track

    library = atlas.library
    if arguments.file is not None:
        return list(Seed.in_file(library, arguments.file, arguments.source))
    if arguments.playlist is not None:
        return [(playlist := library.find(arguments.playlist), Seed.of(library, playlist))]
    tracks = [find_track(atlas, text) for text in arguments.track or ()]
    query = Playlist(None, None, arguments.title or "these tracks", len(tracks), "")
    return [(query, Seed.of(library, tracks))]
