"""What the commands that make a playlist have in common."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from typing import TYPE_CHECKING

import engine
from engine.compose import DEFAULT_WISHES, Suggestion, Wishes
from engine.library import Track
from explorer.cli.opening import add_model_argument
from explorer.cli.options import add_overwrite
from explorer.cli.output import described_tracks, one_line, print_json, print_table
from explorer.wording import format_count

if TYPE_CHECKING:
    from engine.atlas import Atlas

TRACK = '"ARTIST - TITLE"'


def add_wishes(parser: ArgumentParser, count: int) -> None:
    add = parser.add_argument
    add("-n", type=int, default=count, metavar="N", help=f"how many tracks (default: {count})")
    add("--adventure", type=float, default=DEFAULT_WISHES.adventure, metavar="A",
        help=f"from 0, familiar, to 1 (default: {DEFAULT_WISHES.adventure})")  # fmt: skip
    add("--per-artist", type=int, default=DEFAULT_WISHES.per_artist, metavar="N",
        help=f"the most tracks by one artist (default: {DEFAULT_WISHES.per_artist})")  # fmt: skip
    add("--owned", action="store_true", help="only music that you own")
    add("--new-to-me", action="store_true", help="only music that is in none of your playlists")
    add("--keep", action="append", default=[], metavar=TRACK, help="lean toward this track")
    add("--reject", action="append", default=[], metavar=TRACK, help="and away from this one")
    add_keeping(parser)


def add_keeping(parser: ArgumentParser) -> None:
    parser.add_argument("--save", metavar="NAME", help="add the result to the library")
    parser.add_argument("--out", metavar="F", help="write the result as a playlist file")
    add_overwrite(parser)
    add_model_argument(parser)


def wishes_of(atlas: "Atlas | engine.SongSpace", arguments: Namespace) -> Wishes:
    kept, rejected = (
        [_find(atlas, text) for text in texts] for texts in (arguments.keep, arguments.reject)
    )
    options = arguments.adventure, arguments.per_artist, arguments.owned
    return Wishes(*options, kept, rejected, new_to_me=arguments.new_to_me)


def _find(atlas: "Atlas | engine.SongSpace", text: str) -> Track:
    from engine.query import find_track

    if not isinstance(atlas, engine.Atlas):
        return engine.find_song(atlas, text)
    try:
        return find_track(atlas, text)
    except engine.PlayscapeError:
        return engine.find_song(engine.open_songs(atlas.library, atlas), text)


def keep(
    atlas: "Atlas | engine.SongSpace", arguments: Namespace, name: str, tracks: Sequence[Track]
) -> None:
    if arguments.out is not None:
        engine.export_playlist(arguments.save or name, tracks, arguments.out)
    if arguments.save is not None:
        saved = engine.save_playlist(atlas.library, arguments.save, tracks)
        print(one_line(f"Saved {saved.label} as playlist {saved.id}."), file=sys.stderr)


def deliver(
    atlas: "Atlas | engine.SongSpace", arguments: Namespace, name: str, found: list[Suggestion]
) -> None:
    keep(atlas, arguments, name, [each.track for each in found])
    show(atlas.library, arguments, found, arguments.n)


def show(
    library: "engine.Library", arguments: Namespace, found: list[Suggestion], wanted: int
) -> None:
    if arguments.json:
        print_json(suggestion_fields(library, found))
    else:
        print_suggestions(found, wanted)


def suggestion_fields(
    library: "engine.Library", found: list[Suggestion]
) -> list[dict[str, object]]:
    tracks = described_tracks(library, [each.track for each in found])
    return [
        track | {"score": round(each.score, 6), "reason": each.reason}
        for track, each in zip(tracks, found, strict=True)
    ]


def print_suggestions(found: list[Suggestion], wanted: int) -> None:
    if found:
        rows = ((each.track.artist_label, each.track.label, each.reason) for each in found)
        print_table(("artist", "title", "why"), rows)
    if len(found) < wanted:
        print(
            f"Found {format_count(len(found), 'track')} of the {wanted} asked for.", file=sys.stderr
        )
