"""Show how close playlists or saved selections are, what they share, and where they differ."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from string import ascii_uppercase as letters
from typing import TYPE_CHECKING, Any

import engine
from engine.library import Playlist
from explorer.cli.opening import add_model_argument, open_library_atlas
from explorer.cli.output import one_line, playlist_fields, print_json
from explorer.wording import format_count, overlap_summary, percent

if TYPE_CHECKING:
    from engine.analysis import Comparison, SummaryItem
    from engine.atlas import Atlas

_SELECTION_PREFIX = "in:"
_MAX_ITEMS = 8


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "first", metavar="A", help="an id, a name, or in:NAME for a saved selection"
    )
    parser.add_argument("others", nargs="+", metavar="B")
    add_model_argument(parser)


def run(arguments: Namespace) -> None:
    given = [arguments.first, *arguments.others]
    with open_library_atlas(arguments) as atlas:
        library = atlas.library
        sides: list[Any] = [
            library.notes.selection(text.removeprefix(_SELECTION_PREFIX).strip('"'))
            if text.startswith(_SELECTION_PREFIX)
            else library.find(text)
            for text in given
        ]
        comparison = engine.compare(atlas, *sides)
        names = [
            s.label if isinstance(s, Playlist) else text
            for s, text in zip(sides, given, strict=True)
        ]
        if arguments.json:
            print_json(_document(atlas, comparison, sides, names))
        else:
            print(*map(one_line, _lines(comparison, names)), sep="\n")


def _document(
    atlas: "Atlas", comparison: "Comparison", sides: list[Any], names: list[str]
) -> dict[str, Any]:
    def tracks(items: Sequence["SummaryItem"]) -> list[dict[str, str | None]]:
        return [{"artist": item.artist or None, "title": item.name} for item in items]

    side_fields = []
    for given, name, side in zip(sides, names, comparison.sides, strict=True):
        trajectory = engine.course_of(atlas, given) if isinstance(given, Playlist) else None
        side_fields.append({
            "name": name,
            "playlist": playlist_fields(given) if trajectory else None,
            "playlists": len(side.ids),
            "genres": {genre: round(share, 4) for genre, share in side.genres.items()},
            "distinctive_artists": [item.name for item in side.artists],
            "distinctive_tracks": tracks(side.tracks),
            "course": trajectory.genres if trajectory and trajectory.ordered else None,
        })  # fmt: skip
    return {
        "sides": side_fields,
        "likeness": [vars(pair) | {"verdict": str(pair)} for pair in comparison.likeness],
        "shared_tracks": tracks(comparison.shared_tracks),
        "shared_artists": [item.name for item in comparison.shared_artists],
        "shared_track_count": comparison.shared_track_count,
        "shared_artist_count": comparison.shared_artist_count,
        "sampled": comparison.sampled,
    }


def _lines(comparison: "Comparison", names: list[str]) -> list[str]:
    def item_lines(title: str, items: Sequence["SummaryItem"]) -> list[str]:
        shown = [" – ".join(filter(None, (item.artist, item.name))) for item in items[:_MAX_ITEMS]]
        return [f"  {title}: {'; '.join(shown)}{'; …' * (len(items) > _MAX_ITEMS)}"] * bool(items)

    lines = [
        f"{letters[pair.first]} and {letters[pair.second]}: {pair}" for pair in comparison.likeness
    ]
    lines += [
        overlap_summary(comparison),
        *item_lines("Artists", comparison.shared_artists),
        *item_lines("Tracks", comparison.shared_tracks),
    ]
    for letter, name, side in zip(letters, names, comparison.sides, strict=False):
        mix = ", ".join(f"{percent(share)} {genre}" for genre, share in side.genres.items())
        size = f" ({format_count(len(side.ids), 'playlist')})" * (len(side.ids) > 1)
        lines += ["", f"{letter}: {name}{size}", f"  Genres: {mix}"]
        lines += [
            *item_lines("Distinctive artists", side.artists),
            *item_lines("Distinctive tracks", side.tracks),
        ]
    return lines
